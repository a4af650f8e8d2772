"""All that docs/other-tools.md names as tailtower's exists. In its tables, that is all but the first column."""

import re
from importlib import import_module
from pathlib import Path

import pytest
from cyclopts import App

import tailtower
from tailtower.cli import COMMANDS
from tailtower.config.keys import children, resolve
from tailtower.config.schema import Config
from tailtower.model.errors import TailtowerError
from tests.needs import ROOT

pytestmark = pytest.mark.slow


def ours():
    text = (ROOT / "docs/other-tools.md").read_text("utf-8")
    spans = re.findall(r"`([^`\n]+)`", re.sub(r"(?m)^\|[^|]*\|", "", text))
    return spans + re.findall(r"(?m)^    (tailtower .*?)(?: +#.*)?$", text)


def command_faults(words):
    module, _, function = COMMANDS[words[0]].partition(":")
    app = App(result_action="return_value")
    app.command(getattr(import_module(f"tailtower.cli.{module}"), function), name=words[0])
    _, apps, rest = app.parse_commands(words)
    if not apps[-1].default_command:
        return rest
    arguments = apps[-1].assemble_argument_collection()
    flags = {name for argument in arguments for name in argument.names}
    choices = {choice for argument in arguments for choice in argument.get_choices() or ()}
    return [
        word
        for word in rest
        if word not in flags | choices and (word[0] == "-" or (choices and word == rest[0] and word.islower()))
    ]


def faults(span, source=""):
    first, *rest = span.split()
    if first == "tailtower":
        words = rest if rest and rest[0][0] != "-" else ["serve", *rest]
        words = [word for word in words if word not in ("--help", "--version")]
        return command_faults(words) if words[0] in COMMANDS else [words[0]]
    if first.startswith("-"):
        return [f"{first} stands without its command"]
    if re.fullmatch(r"[A-Z]+(_[A-Z]+)+", first) and first not in source:
        return [first]
    if "." in first and first.partition(".")[0] in children(Config):
        try:
            resolve(tuple(first.replace("chat.NAME", "chat.slack").split(".")))
        except TailtowerError:
            return [first]
    return []


def test_every_command_flag_key_and_variable_exists():
    source = "".join(path.read_text("utf-8") for path in Path(tailtower.__file__).parent.rglob("*.py"))
    assert len(spans := ours()) > 100
    assert [(span, found) for span in spans if (found := faults(span, source))] == []


@pytest.mark.parametrize(
    "span",
    ["tailtower weekly", "tailtower usage weekly", "tailtower usage --last", "tailtower config x", "chat.NAME.x"],
)
def test_a_made_up_name_is_noticed(span):
    assert faults(span)
