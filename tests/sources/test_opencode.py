"""What OpenCode's rows and its own log mean, where the recordings do not show it."""

import time
from datetime import UTC, datetime

import pytest

from benchmarks.logs.opencode import DATABASE, Database, tool
from tailtower.model import events as e
from tailtower.sources.processes import Process, ProcessList
from tests.support.tower import Opened, append, events_of, install, session_of

ID = "opencode:ses_1"
DONE = {"type": "text", "text": "Done."}


@pytest.fixture
def rows(home):
    database = Database(home)
    database.now = int(time.time() - 5) * 1000
    database.session("ses_1", "New session - 2027-01-02T06:49:38.461Z")
    database.connection.isolation_level = None
    yield database
    database.connection.close()


def log(rows, run, *messages):
    stamp = datetime.fromtimestamp(rows.now / 1000, UTC).isoformat()
    lines = [f"timestamp={stamp} level=INFO run={run} message={message}\n".encode() for message in messages]
    append(rows.path.parent / "log/opencode.log", *lines)


def running(monkeypatch, *processes):
    def read(self):
        return [one for one in processes if self._matches(one.command)]

    monkeypatch.setattr(ProcessList, "read", read)


def test_each_result_has_its_outcome_and_changes(rows):
    patched = [
        {"filePath": "/w/a", "type": "move", "movePath": "/w/b", "patch": "--- a\n+++ b\n@@ -1 +1 @@\n-x\n+y\n"},
        {"filePath": "/w/c", "type": "delete"},
    ]
    stopped = "\n\n<shell_metadata>\n{}\n</shell_metadata>".format
    rows.prompt("ses_1", "Go")
    rows.reply(
        "ses_1",
        tool("apply_patch", {"patchText": "*** Begin Patch\n*** Update File: /w/a"}, metadata={"files": patched}),
        tool("write", {"filePath": "new.py", "content": "x"}, metadata={"exists": False}),
        tool("edit", {"filePath": "/w/d"}, "error", error="Could not find oldString"),
        tool("bash", {"command": "a"}, output=stopped("shell tool terminated command"), metadata={"exit": None}),
        tool("bash", {"command": "b"}, output=stopped("User aborted the command"), metadata={"exit": None}),
        tool("bash", {"command": "c"}, "error", error="The user has specified a rule which prevents you"),
        tool("invalid", {"tool": "nonsense"}),
    )
    results = events_of(ID, e.Result)
    assert [one.outcome for one in results] == ["ok", "ok", "failed", "failed", "cancelled", "rejected", "failed"]
    changes = [(one.path, one.op, one.added) for one in results[0].changes]
    assert changes == [("/w/a", "delete", 0), ("/w/b", "edit", 1), ("/w/c", "delete", 0)]
    session = session_of(ID)
    assert (session.files_edited, session.title, session.state) == (["/home/dev/shop/new.py", "/w/b"], "Go", "working")


def test_an_automatic_compaction_is_part_of_its_turn(rows):
    rows.prompt(
        "ses_1", {"type": "text", "text": "Attached", "synthetic": True}, "Go", {"type": "file", "mime": "image/png"}
    )
    rows.reply("ses_1", tool("bash", {"command": "ls"}))
    rows.prompt("ses_1", {"type": "compaction", "auto": True})
    rows.reply("ses_1", DONE, summary=True, agent="compaction")
    rows.prompt("ses_1", {"type": "text", "text": "Continue", "synthetic": True})
    rows.reply("ses_1", DONE, agent="plan")
    session = session_of(ID)
    assert (session.turns, session.state, session.tokens.output, session.permission_tier) == (1, "ready", 30, "plan")
    prompts = [(one.text, one.author, one.images) for one in events_of(ID, e.Prompt)]
    assert prompts == [("Go", "person", 1), ("Continue", "system", 0)]
    assert [len(events_of(ID, kind)) for kind in (e.TurnStart, e.TurnEnd, e.Compaction, e.Reply)] == [1, 1, 1, 1]


def test_a_fork_counts_only_its_own_work(rows):
    rows.session("ses_2", "Work (fork #1)", created=rows.now + 1000)
    rows.prompt("ses_2", "Copied")
    rows.reply("ses_2", tool("bash", {"command": "ls"}), output=500)
    rows.reply("ses_2", tool("bash", {"command": "ls"}, "running"), ended=False)
    fork = session_of("opencode:ses_2")
    assert (fork.turns, fork.tool_calls, fork.tokens.total, fork.state) == (0, 0, 0, "finished")
    rows.now += 1000
    rows.prompt("ses_2", "Own")
    rows.reply("ses_2", DONE)
    fork = session_of("opencode:ses_2")
    assert (fork.turns, fork.tool_calls, fork.tokens.output, fork.parent) == (1, 0, 10, None)


def test_reasoning_is_not_added_twice_for_an_older_version(rows):
    rows.prompt("ses_1", "Go")
    rows.reply("ses_1", DONE, tokens={"total": 30, "input": 10, "output": 20, "reasoning": 5})
    assert session_of(ID).tokens.output == 20


@pytest.mark.parametrize(
    ("name", "data", "fault"),
    [
        ("APIError", {"statusCode": 429, "responseBody": "insufficient_quota"}, "quota"),
        ("APIError", {"statusCode": 503}, "server"),
        ("ProviderAuthError", {}, "sign_in"),
    ],
)
def test_a_provider_error_keeps_none_of_its_text(rows, name, data, fault):
    rows.prompt("ses_1", "Go")
    rows.reply("ses_1", error={"name": name, "data": {"message": "Provider text", **data}})
    assert [problem.fault for problem in events_of(ID, e.Problem)] == [fault]
    assert "Provider text" not in repr(events_of(ID))


def test_odd_rows_are_counted_and_passed_over(rows):
    broken = rows.prompt("ses_1", "Lost")
    rows.prompt("ses_1", "Cut \ud83d")
    rows.reply("ses_1", {"type": "novel"}, {"type": "text", "time": 3}, DONE)
    rows.connection.execute("UPDATE message SET data = x'ff7b' WHERE id = ?", (broken,))
    session = session_of(ID)
    assert (session.unreadable, session.unknown, session.last_prompt, session.state) == (2, 1, "Cut \ufffd", "ready")


def test_variables_move_the_database(home, monkeypatch):
    install("opencode/acp", home)
    (home / DATABASE).rename(home / "own.sqlite")
    monkeypatch.setenv("OPENCODE_DB", str(home / "own.sqlite"))
    with Opened() as tower:
        assert [session.tool_calls for session in tower.sessions()] == [1]


def test_a_run_stays_with_its_own_process(rows, monkeypatch):
    older = Process(11, rows.now / 1000 - 20, "/home/dev/shop", 1, ("opencode",))
    own = Process(12, rows.now / 1000 - 1, "/home/dev/shop", 1, ("/bin/opencode", "run", "Go"))
    running(monkeypatch, older, own)
    rows.prompt("ses_1", "Go")
    rows.reply("ses_1", tool("bash", {"command": "make"}, "running", metadata={"output": ""}), ended=False)
    allowed = "evaluated permission=bash pattern=make action.permission=* action.action=allow action.pattern=*"
    log(rows, "b", "process session.id=ses_1", allowed)
    with Opened() as tower:
        session = tower.look().session(ID)
        assert (session.pid, session.state, session.permission_tier) == (12, "working", "bypass")
        running(monkeypatch, older)
        tower.look()
        assert tower.tower.signals.by_id[ID].alive is False


def test_an_ask_of_an_earlier_step_is_no_wait(rows, monkeypatch):
    running(monkeypatch, Process(12, rows.now / 1000 - 1, "/home/dev/shop", 1, ("opencode",)))
    rows.prompt("ses_1", "Go")
    log(rows, "b", "process session.id=ses_1", "asking id=per_1 permission=edit patterns=a")
    rows.reply("ses_1", tool("write", {"filePath": "b"}, "running"), ended=False)
    assert session_of(ID).state == "working"
    log(rows, "b", "asking id=per_2 permission=edit patterns=b")
    assert session_of(ID).attention.detail == "/home/dev/shop/b"


@pytest.mark.parametrize(
    ("change", "unreadable"),
    [
        ("session SET time_updated = 'x', time_created = 'x', permission = 5", 0),
        ("session SET time_updated = 1e308", 0),
        ("part SET time_created = 'x'", 0),
        ("message SET time_created = 'x' WHERE data LIKE '%assistant%'", 1),
        ("event SET seq = 'x' || seq, type = 'message.removed.1'", 0),
    ],
)
def test_a_column_of_another_type_costs_its_row_at_most(rows, change, unreadable):
    rows.prompt("ses_1", "Go")
    rows.reply("ses_1", DONE)
    rows.connection.execute(f"UPDATE {change}")
    with Opened() as tower:
        assert [prompt.text for prompt in tower.events(ID, e.Prompt)] == ["Go"]
        assert tower.session(ID).unreadable == unreadable
