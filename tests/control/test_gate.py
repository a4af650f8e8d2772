"""The gate, the desk and the audit log, with a driver that only notes what reaches it."""

import asyncio
import sqlite3

import pytest

from tailtower.config.folders import data_dir
from tailtower.config.schema import Config, Control
from tailtower.control import workspaces
from tailtower.control.gate import Gate
from tailtower.demo.claude_log import ClaudeLog
from tailtower.model.actions import Answer, Approve, End, Picked, Reject, Send, Start
from tailtower.model.audit import Actor
from tailtower.model.errors import BadRequestError, ForbiddenError, ObstacleError, TailtowerError
from tailtower.model.plain import exact
from tailtower.model.requests import Option, Question, Request
from tailtower.store.audit import Audit
from tailtower.store.durable import FILE_NAME, MIGRATIONS
from tailtower.tower.tower import Tower
from tailtower.workspace.refs import Refs
from tests import needs

ACTOR = Actor("api", "tester")
COLOUR = Question("Which colour?", [Option("Red"), Option("Blue")], free=False)


class Scene:
    def __init__(self, home, log):
        self.id, self.decisions = log.id, []
        self.tower = Tower(Config())
        self.gate = Gate(self.tower, lambda: Config(control=Control(workspaces=(str(home / "work"),))), serving=True)

    def ask(self, replaces=None, **details):
        async def decide(decision):
            await asyncio.sleep(0)
            self.decisions.append(decision)

        return self.gate.desk.open(Request(**{"session": self.id, "channel": "hook", **details}), decide, replaces)

    async def outcome(self, action):
        try:
            return (await self.gate.perform(action, ACTOR)).outcome
        except ObstacleError as error:
            return error.obstacle

    def audited(self):
        return [
            (one.action, one.session, one.outcome) for one in Audit(self.tower.records.durable).newest(None, None, 0)
        ]


@pytest.fixture
def play(home):
    log = ClaudeLog(home, "/w")
    log.prompt("Go")

    async def run(scenario):
        scene = Scene(home, log)
        try:
            await scene.tower.settle()
            await scenario(scene)
        finally:
            await scene.gate.aclose()
            await scene.tower.close()

    return lambda scenario: asyncio.run(run(scenario))


def test_two_clicks_make_one_decision_and_a_late_one_answers_nothing(play):
    @play
    async def _(scene):
        first = scene.ask(command="make deploy")
        session = await scene.tower.get(scene.id)
        assert (session.state, session.attention.request) == ("needs_you", first)

        clicks = [kind(session=scene.id, request=first) for kind in (Approve, Approve, Reject)]
        assert await asyncio.gather(*map(scene.outcome, clicks)) == ["done", "request_gone", "request_gone"]
        assert (await scene.tower.get(scene.id)).attention is None

        scene.ask(command="make deploy")
        assert await scene.outcome(clicks[0]) == "request_gone"
        assert scene.decisions == clicks[:1]


def test_a_changed_request_shows_what_it_was_and_needs_a_new_approval(play):
    @play
    async def _(scene):
        old = scene.ask(command="ls")
        new = scene.ask(old, command="rm -r .")
        assert await scene.outcome(Approve(session=scene.id, request=old)) == "request_changed"
        assert (await scene.gate.request(new)).previous.command == "ls"
        assert scene.decisions == []


def test_a_request_with_only_a_title_can_be_rejected_and_not_approved(play):
    @play
    async def _(scene):
        request = scene.ask(title="Something harmless", approvable=True)
        assert await scene.outcome(Approve(session=scene.id, request=request)) == "no_details"
        assert await scene.outcome(Reject(session=scene.id, request=request)) == "done"


def test_a_request_is_decided_only_in_its_own_sessions_name(play):
    @play
    async def _(scene):
        request = scene.ask(session="claude:another", command="ls")
        assert await scene.outcome(Approve(session=scene.id, request=request)) == "request_gone"


@pytest.mark.parametrize("answers", [[], [Picked()], [Picked((2,))], [Picked((0, 1))], [Picked(text="Green")]])
def test_a_wrong_answer_leaves_the_question_open(play, answers):
    @play
    async def _(scene):
        request = scene.ask(kind="question", questions=(COLOUR,))
        for wrong in (
            Answer(session=scene.id, request=request, answers=answers),
            Approve(session=scene.id, request=request),
        ):
            with pytest.raises(BadRequestError):
                await scene.outcome(wrong)
        assert await scene.outcome(Answer(session=scene.id, request=request, answers=[Picked((1,))])) == "done"


@pytest.mark.parametrize(
    ("typed", "picked"),
    [
        ("2", Picked((1,))),
        (" 1, 2", Picked((0, 1))),
        ("1，2", Picked((0, 1))),
        ("2 cats", Picked(text="2 cats")),
        ("0", Picked(text="0")),
    ],
)
def test_a_typed_answer_is_numbers_or_words(typed, picked):
    assert Picked.from_typed(typed, COLOUR) == picked


def test_each_action_leaves_one_entry_without_its_text(play, home):
    @play
    async def _(scene):
        await scene.outcome(Send(session=scene.id[7:15], text="walrus"))
        await scene.gate.reveal(request := scene.ask(command="walrus"), ACTOR)
        await scene.outcome(Reject(session=scene.id, request=request, reason="walrus"))
        for refused in (End(session="walrus"), Start(workspace="/", text="walrus")):
            with pytest.raises(TailtowerError):
                await scene.outcome(refused)
        assert scene.audited() == [
            ("send", scene.id, "unsure_process"),
            ("reveal", scene.id, "done"),
            ("reject", scene.id, "done"),
            ("end", None, "refused"),
            ("start", None, "refused"),
        ]

    assert [path for path in data_dir().rglob("*") if path.is_file() and b"walrus" in path.read_bytes()] == []


def test_nothing_is_done_that_cannot_be_audited(play):
    @play
    async def _(scene):
        request = scene.ask(command="ls")
        scene.tower.records.durable.execute("PRAGMA query_only = ON")
        with pytest.raises(TailtowerError, match="audit log"):
            await scene.outcome(Approve(session=scene.id, request=request))
        assert scene.decisions == []


def test_a_database_of_format_one_keeps_its_data(play):
    data_dir().mkdir(parents=True)
    database = sqlite3.connect(data_dir() / FILE_NAME, isolation_level=None)
    for statement in (*MIGRATIONS[0], "INSERT INTO nicknames VALUES ('claude:x', 'kept')", "PRAGMA user_version = 1"):
        database.execute(statement)
    database.close()

    @play
    async def _(scene):
        assert scene.audited() == []
        assert scene.tower.records.durable.execute("SELECT nickname FROM nicknames").fetchall() == [("kept",)]


@needs.unix
def test_a_workspace_must_really_lie_in_an_allowed_folder(home):
    for name in ("work/shop", "work-old", "private"):
        (home / name).mkdir(parents=True)
    (home / "work/link").symlink_to(home / "private")
    allowed, refs = ["~/work", "."], Refs("x")
    [listed] = workspaces.listed(allowed, refs)
    for inside in ("~/work/shop", f"{home}/work/shop/", f"{listed.ref}/shop"):
        assert workspaces.admit(inside, allowed, refs) == home / "work/shop"
    for outside in ("~/work-old", "~/work/link", "~/work/../private", f"{listed.ref}/..", f"{listed.ref}//etc", "/"):
        with pytest.raises(ForbiddenError):
            workspaces.admit(outside, allowed, refs)
    for unusable in ("", "shop", "~/work/none", "~/work/\0", "~nobody-at-all/x"):
        with pytest.raises(BadRequestError):
            workspaces.admit(unusable, allowed, refs)
    with pytest.raises(ForbiddenError):
        workspaces.admit("~/work", [], refs)


def test_nothing_of_a_command_hides():
    assert exact("ls\r\x1b[2K\u202e\u200b\u3164\u00a0商店 é\n\tx") == (
        "ls⟨U+000D⟩⟨U+001B⟩[2K⟨U+202E⟩⟨U+200B⟩⟨U+3164⟩⟨U+00A0⟩商店 é\n\tx"
    )
