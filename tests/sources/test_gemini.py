"""Gemini CLI's logs: what the recordings do not hold."""

import json
import os
import random
import sys
import time
from datetime import UTC, datetime

import pytest

from tailtower.model import events as e
from tailtower.sources.launch import option
from tests.rig.processes import Family
from tests.support.tower import RECORDINGS, Opened, append, events_of, install, session_of
from tests.tower.test_pieces import check

CHATS = ".gemini/tmp/shop/chats"
OLDER = "0c79418a-b49d-4147-ab90-130e3037d391"
USED = {"input": 100, "output": 5, "cached": 60, "thoughts": 2}


def stamp(at=1_700_000_000):
    return datetime.fromtimestamp(at, UTC).isoformat()


def header(name="s1", at=1_700_000_000):
    return {"sessionId": name, "startTime": stamp(at)}


def user(name, text, at=1_700_000_000):
    return {"id": name, "type": "user", "timestamp": stamp(at), "content": [{"text": text}]}


def reply(name, text="Done.", **more):
    return {"id": name, "type": "gemini", "timestamp": stamp(), "content": text, "model": "m", "tokens": USED, **more}


def shell(status, **response):
    result = [{"functionResponse": {"id": "c", "response": response}}]
    return [{"id": "c", "name": "run_shell_command", "args": {"command": "make"}, "status": status, "result": result}]


def note(kind, text):
    return {"id": text, "type": kind, "timestamp": stamp(), "content": text}


HISTORY = [
    header(),
    user("u1", "Build"),
    reply("r1", "Building.", tokens=None),
    reply("r1", "Building."),
    reply("r1", "Building.", toolCalls=shell("scheduled")),
    note("info", "Request cancelled."),
    reply("r1", "Building.", toolCalls=shell("cancelled", error="[Operation Cancelled] Reason: User cancelled")),
    {"id": "stock", "type": "gemini", "content": [{"text": "[The previous response was interrupted]"}]},
    user("u2", "Again"),
    {"$rewindTo": "u2"},
    note("error", '[API Error: {"error":{"code":400,"message":"API key not valid: hunter2"}}]'),
    user("u3", "Once more"),
    reply("r2", "", toolCalls=shell("success", output="Output: Exit Code: 9\nfine\nProcess Group PGID: 1")),
    reply("r1", "Building.", toolCalls=shell("cancelled")),
    {"$set": {"sessionId": "s1"}},
    user("snapshot", "Here it is: <state_snapshot>So far.</state_snapshot>"),
    user("copy1", "Once more"),
    {"id": "copy2", "type": "gemini", "content": [{"text": "Building."}]},
    {"$patch": {"removeIds": ["u1", "u3", "snapshot"]}},
    reply("r3"),
    {"$set": {"summary": "A build"}},
]


def test_upserts_rewinds_and_copies_neither_erase_nor_double(home, monkeypatch):
    data = b"".join(json.dumps(record).encode() + b"\n" for record in HISTORY)
    session = check(home / CHATS / "session-1.jsonl", data, random.Random(3), monkeypatch)
    assert (session.turns, session.tool_calls, session.tool_failures, session.title) == (3, 2, 1, "A build")
    assert (session.tokens, session.unknown, session.unreadable) == (e.Tokens(120, 21, 180), 0, 0)
    with Opened() as tower:
        assert [end.reason for end in tower.events("s1", e.TurnEnd)] == ["interrupted", "failed", "completed"]
        assert [words.text for words in tower.events("s1", e.Reply)] == ["Building.", "Done."]
        assert [(one.outcome, one.exit_code) for one in tower.events("s1", e.Result)] == [
            ("cancelled", None),
            ("ok", 0),
        ]
        assert [(one.fault, one.status) for one in tower.events("s1", e.Problem)] == [("sign_in", 400)]
        assert "hunter2" not in repr(tower.events("s1"))


@pytest.mark.parametrize(("later", "state"), [(0, "working"), (2, "interrupted")])
def test_a_subagent_does_not_outlive_its_parents_turn(home, later, state):
    began = time.time() - 10
    append(home / CHATS / "session-1.jsonl", header(), user("u1", "Delegate", began), user("u2", "Go", began + later))
    append(home / CHATS / "s1/child.jsonl", header("child", began + 1), user("u", "Look", began + 1))
    assert (session_of("child").parent_native_id, session_of("child").state) == ("s1", state)


@pytest.mark.parametrize(("after", "reason"), [([], "failed"), ([note("info", "Request cancelled.")], "interrupted")])
def test_a_prompt_that_is_taken_back_ends_its_turn(home, after, reason):
    append(home / CHATS / "session-1.jsonl", header(), user("u1", "Go"), {"$patch": {"removeIds": ["u1"]}}, *after)
    assert [end.reason for end in events_of("s1", e.TurnEnd)] == [reason]


def test_a_recording_in_pieces(home, monkeypatch):
    (log,) = RECORDINGS.glob("gemini/basic/**/*.jsonl")
    assert check(home / CHATS / log.name, log.read_bytes(), random.Random(1), monkeypatch).tool_calls == 6


def test_a_document_is_followed_through_rewrites_and_into_its_twin(home):
    install("gemini/older-format", home)
    (path,) = (home / CHATS).iterdir()
    whole = json.loads(path.read_bytes())
    messages = whole["messages"]
    with Opened() as tower:
        finished, events = tower.session(OLDER), tower.events(OLDER)

        path.write_text(json.dumps(whole)[:900])
        assert tower.look().session(OLDER).tokens == finished.tokens

        path.write_text(json.dumps(whole | {"messages": [messages[0], messages[1] | {"toolCalls": []}]}))
        assert (tower.look().session(OLDER).turns, tower.session(OLDER).tool_calls) == (1, 0)
        for length in (3, len(messages)):
            path.write_text("\ufeff" + json.dumps(whole | {"messages": messages[:length]}), "utf-8")
            tower.look()
        assert (tower.session(OLDER).tokens, tower.events(OLDER)) == (finished.tokens, events)

        append(path.with_suffix(".jsonl"), header(OLDER), *messages, user("new", "More"), reply("newer"))
        path.touch()
        (twin,) = tower.look().sessions()
        assert (twin.turns, twin.tokens.input) == (3, finished.tokens.input + 40)


@pytest.mark.parametrize("arguments", [{}, {"sessionId": "a-browser"}])
def test_a_document_with_sorted_keys_keeps_its_id(home, arguments):
    messages = [reply("r", toolCalls=[{"name": "browse", "args": arguments}]), user("u", "Go on. " * 1000)]
    append(home / CHATS / "session-1.json", json.dumps(header() | {"messages": messages}, sort_keys=True).encode())
    assert session_of("gemini:s1").tool_calls == 1


def test_a_document_that_stays_broken_shows_as_unreadable(home):
    append(path := home / CHATS / "session-1.json", b'{"sessionId": "s1", "messages": [')
    os.utime(path, (0, 0))
    assert session_of("s1").unreadable == 1


def test_the_folder_comes_from_the_project_list_under_a_moved_home(tmp_path, monkeypatch):
    monkeypatch.setenv("GEMINI_CLI_HOME", str(tmp_path))
    append(tmp_path / CHATS / "session-1.jsonl", header(), user("u", "Hi"), {"$novel": 1})
    append(tmp_path / ".gemini/projects.json", {"projects": {"/work/shop": "shop"}})
    assert (session_of("s1").cwd, session_of("s1").unknown) == ("/work/shop", 1)


@pytest.mark.skipif(sys.platform == "win32", reason="the stand-in needs a Unix system")
def test_a_process_holds_one_session_and_does_not_inherit_its_neighbours(home, tmp_path):
    append(home / CHATS / "../.project_root", os.fsencode(tmp_path.resolve()))
    append(tmp_path / "gemini", b"import time; time.sleep(60)")
    family = Family()

    def begin(name, *flags):
        child = family.start([sys.executable, "gemini", *flags], cwd=tmp_path)
        log(name)
        return child

    def log(name):
        append(home / CHATS / f"session-{name}.jsonl", header(name, time.time()), user("u", "Go", time.time()))

    try:
        first = begin("a", "--approval-mode=auto_edit")
        with Opened() as tower:
            a = tower.session("gemini:a")
            assert (a.pid, a.certainty, a.permission_tier, a.waits_visible) == (first.pid, "probable", "edits", False)
            second = begin("b", "--session-id", "b")
            assert (tower.look().session("gemini:b").pid, tower.session("gemini:a").pid) == (second.pid, first.pid)
            second.kill()
            second.wait()
            assert tower.look().tower.signals.by_id["gemini:b"].alive is False
            log("cleared")
            assert tower.look().session("cleared").pid == first.pid
            assert tower.tower.signals.by_id["gemini:a"].alive is False
    finally:
        family.close()


def test_options_end_at_two_dashes():
    assert [option(["x", "--a=1", "-b", "2", "--", "-c"], name) for name in ("--a", "-b", "-c")] == ["1", "2", None]
