import dataclasses
import random

import pytest

from tailtower.cli import parser
from tailtower.cli.quick import arguments_for
from tailtower.cli.server_flags import ServerFlags
from tailtower.cli.status import status
from tailtower.cli.usage import usage

WORDS = {
    "serve": "--port 0 8787 --port=80 --no-open --no-stream-mode --redact off --allow-control --public-url --replace",
    "status": "--format {line} --escape tmux --stdin --host --json --redact stream 12 --format=a=b",
    "usage": "daily blocks --since 7d --until=2026-01-01 --agent --split model --json --csv --redact off",
}
ODD = ["", "-", "--", "-p", "-1", "70000", "null", "1e3", "0x10", "OFF", "--json=false", "--no-open=1", "--allow", "-h"]
COMMANDS = {"serve": ServerFlags, "status": status, "usage": usage}


@pytest.mark.parametrize("name", WORDS)
def test_what_is_read_without_the_parser_is_what_the_parser_reads(name):
    rng, app, read = random.Random(1), parser([name]), set()
    for _ in range(3000):
        words = tuple(rng.choices(WORDS[name].split() * 2 + ODD, k=rng.randrange(4)))
        if words in read or (quick := arguments_for(COMMANDS[name], words)) is None:
            continue
        read.add(words)
        _, real, _ = app.parse_args([name, *words], exit_on_error=False, print_error=False)
        real.apply_defaults()
        quick.apply_defaults()
        assert quick.arguments == (dataclasses.asdict(real.arguments["flags"]) if name == "serve" else real.arguments)
    assert len(read) > 50


@pytest.mark.parametrize("words", [["yearly"], ["--help"], ["daily", "model"], ["--since"], ["--js"], ["--csv"] * 2])
def test_a_mistake_is_left_to_the_real_parser(words):
    assert arguments_for(usage, words) is None
