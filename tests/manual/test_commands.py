"""The reference has every command, flag, choice and default, and each command that any page shows parses."""

import re
import shlex
from functools import cache
from itertools import takewhile

import pytest
from cyclopts import CoercionError, CycloptsError, MissingArgumentError

from tailtower.cli import parser
from tailtower.config.keys import ConfigError, resolve
from tailtower.config.values import from_text
from tests.manual.pages import PAGES, blocks, rows, section, spans, spans_in

REFERENCE = "docs/commands.md"
FLAG = re.compile(r"(?<![\w-])--?[a-z][a-z-]*")
PLACEHOLDER = re.compile(r"[A-Z][A-Z:@_]*(…|\.\.\.)?|…")
EVERYWHERE = {"--help", "--version"}
app = cache(parser)


def leaves(parent, path=()):
    for name in parent:
        if not name.startswith("-") and parent[name].show:
            if parent[name].default_command:
                yield " ".join((*path, name))
            yield from leaves(parent[name], (*path, name))


@cache
def arguments():
    def of(command):
        found = app().parse_commands(command)[1][-1].assemble_argument_collection()
        return [argument for argument in found if not argument.children]

    return {command: of(command) for command in leaves(app())}


def flags(argument):
    return {name for name in argument.names if name[0] == "-"} - set(argument.negatives)


def flags_of(*commands):
    return {flag for command in commands for argument in arguments()[command] for flag in flags(argument)}


@cache
def entries():
    """Each command that the reference lists, with the span that names it and its row."""
    found = []
    for row in rows(REFERENCE, "Command"):
        for span in spans_in(row.cells["Command"]):
            *group, last = takewhile(re.compile(r"[a-z][a-z|-]*").fullmatch, span.split())
            found += [(" ".join((*group, name)), span, row) for name in last.split("|")]
    return found


def said_of(command):
    """Its rows, and whatever their sections say outside the rows of commands."""
    own = [row for name, _, row in entries() if name == command]
    shared = [re.sub(r"(?m)^\| `[a-z].*", "", section(REFERENCE, row.section)) for row in own]
    return " ".join([*(row.text for row in own), *shared])


def test_the_reference_lists_the_commands_that_exist():
    assert {name for name, _, _ in entries()} == set(arguments())


def test_each_flag_choice_and_default_stands_with_its_command():
    missing = []
    for command, taken in arguments().items():
        words = set(re.findall(r"[\w-]+", said_of(command)))
        for argument in taken:
            default = argument.field_info.default
            wanted = flags(argument) | set(argument.get_choices() or ())
            wanted |= {str(default)} if default and type(default) in (int, str) else set()
            missing += [(command, word) for word in sorted(wanted - words)]
    assert missing == []


def test_the_reference_has_no_stale_flag():
    known = flags_of(*arguments()) | EVERYWHERE
    assert {flag for span in spans(REFERENCE) for flag in FLAG.findall(span)} - known == set()
    for command, span, row in entries():
        assert set(FLAG.findall(span)) <= flags_of(command), span
        beside = [name for name, _, other in entries() if other.section == row.section]
        bare = [span for span in spans_in(row.text) if span[0] == "-"]
        assert set(FLAG.findall(" ".join(bare))) <= flags_of(*beside), command


def fault(line, whole=True):
    """Why tailtower would refuse the words after its name. Those that are not `whole` may leave arguments out."""
    words = list(takewhile(lambda word: word not in ("|", "<", ">", "&&"), shlex.split(line, comments=True)))
    if not words or (words[0][0] == "-" and words[0] not in EVERYWHERE):
        words.insert(0, "serve")
    try:
        app().parse_args(words, exit_on_error=False, print_error=False)
        match words:
            case ["config", "set", key, value] if not PLACEHOLDER.fullmatch(key):
                from_text(value, resolve(tuple(key.split(".")))[0])
    except (CycloptsError, ConfigError) as error:
        stands_for_a_value = isinstance(error, CoercionError) and PLACEHOLDER.fullmatch(error.token.value)
        if not stands_for_a_value and (whole or not isinstance(error, MissingArgumentError)):
            return str(error)
    # A command that takes free text would read a misspelt flag as more of it.
    command = " ".join(app().parse_commands(words)[0])
    known = flags_of(command) if command in arguments() else set()
    return next((word for word in words if FLAG.fullmatch(word) and word not in known | EVERYWHERE), None)


def shown(page):
    for language, text in blocks(page):
        if language in ("", "sh"):
            for line in re.findall(r"(?m)(?:^|\$ |\| |uv run (?:--extra \w+ )?)tailtower((?: .*)?)$", text):
                yield line, True
    groups = tuple({f"{name.split()[0]} " for name in arguments() if " " in name})
    for span in spans(page):
        # A span with choices or optional parts is a synopsis, and not a command.
        if span.removeprefix("uv run ").startswith(("tailtower ", *groups)) and not re.search(r"[\[|]", span):
            yield span.removeprefix("uv run ").removeprefix("tailtower "), False


def test_every_command_shown_parses():
    lines = [(page, *command) for page in PAGES for command in shown(page)]
    assert len(lines) > 200
    assert [(page, line, found) for page, line, whole in lines if (found := fault(line, whole))] == []


@pytest.mark.parametrize(
    "line",
    ["yearly", "usage yearly", "search a --last", "config x", "--port high", "send", "config set server.prot 1"],
)
def test_a_wrong_command_is_noticed(line):
    assert fault(line)


def test_help_lists_the_commands_in_sections(capsys):
    app().help_print([])
    order = ["Serving", "demo", "Looking", "search", "Acting", "approve", "Setting up", "doctor"]
    assert re.findall(rf"(?m)^\W+({'|'.join(order)}) ", capsys.readouterr().out) == order
