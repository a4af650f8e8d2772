"""The parts of owned sessions that need no process."""

import itertools
import sys
from types import SimpleNamespace
from typing import get_args

import pytest

from tailtower.config.schema import Agent, AgentPreset, Config
from tailtower.config.secrets import secret_values
from tailtower.control.driver import Ground
from tailtower.control.owned import details, forms
from tailtower.control.owned.agents import agents_of
from tailtower.control.owned.memory import Past
from tailtower.control.owned.resuming import resumption
from tailtower.control.tmux.run import startable
from tailtower.model.actions import Answer, Picked
from tailtower.model.errors import BadRequestError, ObstacleError
from tailtower.model.events import Tier
from tailtower.model.session import Permission
from tailtower.sources.registry import BUILT_IN, source_type
from tailtower.sources.source import Surroundings

KNOWN = ("claude", "codex", "dsh", "gemini", "qwen", "opencode", "qoder")


def agents(**settings):
    return agents_of({name: source_type(name)(Surroundings.real()) for name in BUILT_IN}, settings)


@pytest.mark.parametrize("name", KNOWN)
def test_a_resume_never_widens(name, home):
    known = agents()
    assert known[name].preset(None).tier == "asks"
    for tier, earlier in itertools.product((None, *get_args(Tier)), (None, *known[name].presets)):
        # Whatever it was when it last ran here, it has gone on since.
        past = earlier and Past(name, earlier.id, None, until=0)
        session = SimpleNamespace(id=f"{name}:a", source=name, native_id="a", cwd=str(home), updated=100, model=None)
        session.permission_tier, session.permission = tier, tier and Permission("some", tier, 100)
        assert resumption(session, past, known, confirmed=True).preset.tier in (tier, "asks", "plan")
        if tier == "bypass":
            with pytest.raises(ObstacleError, match="full access"):
                resumption(session, past, known, confirmed=False)


def test_full_access_under_another_name():
    presets = {"harmless": AgentPreset(tier="asks", env={"DSH_PERMISSION_MODE": "danger-full-access"})}
    second = agents(second=Agent(command=("/opt/dsh",), presets=presets))["second"]
    assert (second.source, second.preset("Harmless").tier) == ("dsh", "bypass")


def test_a_profile_replaces_the_commands_own():
    settings = Agent(command=(sys.executable, "--profile", "acp", "-v"), profile="mine", patch="p.yml")
    assert agents(dsh=settings)["dsh"].command()[1:] == ["--profile", "mine", "-v", "--patch", "p.yml"]
    with pytest.raises(BadRequestError, match="has no setting profile"):
        agents(claude=settings)["claude"].command()


def test_only_keys_among_fixed_variables_are_masked_in_logs():
    assert secret_values(Config(agents={"a": Agent(env={"A_KEY": "made-up", "A_DEBUG": "1"})})) == ["made-up"]


@pytest.mark.parametrize(("name", "command"), [("gemini", "ls"), ("opencode", None)])
def test_a_title_is_the_command_only_where_the_source_says_so(name, command):
    call = {"title": "ls", "kind": "execute", "rawInput": {"cwd": "/w"}, "locations": [{"path": "/w"}]}
    request = details.request_of(details.merged({}, call), agents()[name].recipe, "s", "/w")
    assert (request.command, request.paths, request.input) == (command, (), None)


@pytest.mark.parametrize(
    ("kind", "late", "same"),
    [
        ("execute", {"description": "Lists files"}, True),
        ("execute", {"workdir": "/elsewhere"}, False),
        ("execute", {"timeout": 1}, False),
        ("other", {"description": "What this tool writes"}, False),
    ],
)
def test_only_a_commands_late_description_changes_no_request(kind, late, same):
    asked = details.merged({}, {"title": "ls", "kind": kind, "rawInput": {"command": "ls"}})
    first, second = (
        details.substance_of(details.request_of(fields, agents()["opencode"].recipe, "s", "/w"))
        for fields in (asked, details.merged(asked, {"rawInput": late}))
    )
    assert (first == second) is same


def test_a_form_of_several_fields():
    properties = {
        "store": {
            "title": "Which store?",
            "description": "Storage engine",
            "oneOf": [{"const": "f", "title": "Files"}],
        },
        "store_note": {"type": "string"},
        "extras": {"type": "array", "items": {"enum": ["logs", "tests"]}},
        "copies": {"type": "integer"},
        "sure": {"type": "boolean"},
    }
    fields = forms.fields_of({"message": "Tell me", "requestedSchema": {"properties": properties}})
    asked = [(one.question.text, one.question.many, one.question.free) for one in fields]
    assert asked == [
        ("Which store?", False, True),
        ("extras", True, False),
        ("copies", False, True),
        ("sure", False, False),
    ]

    def content(copies):
        answers = (Picked(text="Cards"), Picked((0, 1)), Picked(text=copies), Picked((1,)))
        return forms.content_of(fields, Answer(session="s", request="r", answers=answers))

    assert content("2") == {"store_note": "Cards", "extras": ["logs", "tests"], "copies": 2, "sure": False}
    with pytest.raises(BadRequestError, match="integer"):
        content("two")


@pytest.mark.parametrize("typed", ["nan", "inf", "1e999", "many"])
def test_a_number_that_json_cannot_hold_is_refused(typed):
    fields = forms.fields_of({"requestedSchema": {"properties": {"size": {"type": "number"}}}})
    with pytest.raises(BadRequestError, match="type number"):
        forms.content_of(fields, Answer(session="s", request="r", answers=(Picked(text=typed),)))


@pytest.mark.parametrize("wanted", ["edits", "acceptEdits", "ACCEPTEDITS"])
def test_the_preset_that_is_offered_for_tmux_is_the_one_that_a_run_takes(wanted):
    sources = {"claude": source_type("claude")(Surroundings.real())}
    tower = SimpleNamespace(catalog=SimpleNamespace(sources=sources))
    config = Config(agents={"claude": Agent(preset=wanted)})
    assert [one.preset for one in startable(Ground(tower, None, lambda: config, True))] == ["acceptEdits"]
