import json
import signal
import time

import pytest

from tailtower.config.folders import config_path, write_private
from tailtower.demo.claude_log import ClaudeLog
from tailtower.demo.dsh_log import DshLog
from tests.support.server import Served, run
from tests.support.tower import append, claude_path, claude_prompt

pytestmark = pytest.mark.server


def said(text):
    return lambda update: update["type"] == "event" and update["event"].get("text") == text


def test_the_list_has_every_session_in_order(home):
    for number in range(300):
        append(claude_path(home, f"old{number}"), claude_prompt("old", at=1000 + number))
    append(claude_path(home, "empty"), {"type": "mode"})
    waiting, working = ClaudeLog(home, "/w", at=time.time() - 900), DshLog(home, "/w", at=time.time() - 600)
    ready = ClaudeLog(home, "/w")
    for log in (waiting, working, ready):
        log.prompt("go")
    waiting.fail(402)
    ready.delegate("Look", "Look around")[1].end()
    ready.end()
    with Served() as server:
        assert len(server.sessions()) == 305
        listing = server.get("/api/sessions")
        page = server.get("/api/sessions", limit=2, offset=2)
    assert [one["id"] for one in listing["sessions"][:4]] == [waiting.id, working.id, ready.id, "claude:old299"]
    assert (len(listing["sessions"]), listing["total"], listing["indexing"]) == (303, 303, None)
    assert ([one["id"] for one in page["sessions"]], page["total"]) == ([ready.id, "claude:old299"], 303)


def test_events_come_in_pages_and_clipped_ones_whole_on_request(home):
    log = ClaudeLog(home, "/w")
    log.prompt("go")
    log.result(log.run("make"), "line\n" * 5000)
    log.end()
    with Served() as server:
        events = server.events(log.id)
        page = server.get(f"/api/sessions/{log.id}/events", limit=2, before=events[-1]["seq"])
        (result,) = (event for event in events if event["clipped"])
        whole = server.get(f"/api/sessions/{log.id}/events/{result['seq']}")
    assert page == {"events": events[-3:-1], "more": True}
    assert all({"id", "seq", "kind", "time"} <= event.keys() for event in events)
    assert (len(result["output"]) < 2100, whole["output"]) == (True, "line\n" * 5000)


def test_bad_requests_name_their_cause(home):
    for name in ("ab1", "ab2"):
        append(claude_path(home, name), claude_prompt("hi"))
    with Served() as server:
        for path, code, cause in [
            ("/api/sessions?limit=-1", 400, "limit"),
            ("/api/sessions/ab1/events?before=x", 400, "before"),
            ("/api/sessions/zz", 404, "no session"),
            ("/api/sessions/ab", 400, "matches 2 sessions"),
            ("/api/sessions/ab1/events/99", 404, "no event"),
            (f"/api/sessions/ab1/jobs/e{'9' * 5000}x/output", 404, "no output"),
            *(
                (f"/api/{route}host=cloud", 404, "machine named 'cloud'")
                for route in ("sessions?", "digest?", "usage?", "search?q=hi&", "search/scan?q=hi&")
            ),
        ]:
            answer = server.client.get(path)
            assert (answer.status_code, cause in answer.json()["error"]) == (code, True), path
        for body, code in [
            (b"{", 400),
            (b"[" * 9999, 400),
            (b'{"nickname":"%b"}' % (b"x" * 81), 400),
            (b" " * 2**21, 413),
        ]:
            answer = server.client.post(
                "/api/sessions/ab1/nickname", content=body, headers={"content-type": "application/json"}
            )
            assert answer.status_code == code


def test_a_nickname_lasts_and_is_shared_with_the_command_line(home):
    append(claude_path(home), claude_prompt("hi"))
    with Served() as server:
        assert (
            server.client.post("/api/sessions/s1/nickname", json={"nickname": " Cart  fix "}).json()["title"]
            == "Cart fix"
        )
        assert json.loads(run("status", "cart fix", "--json").stdout)["id"] == "claude:s1"
        run("rename", "s1", "结账")
        server.wait_for(nickname="结账")
    with Served() as server:
        assert server.get("/api/sessions/结账")["id"] == "claude:s1"
        assert server.client.post("/api/sessions/s1/nickname", json={"nickname": None}).json()["title"] == "hi"


@pytest.mark.parametrize("notifications", ["true", "false"])
@pytest.mark.parametrize("log_type", [ClaudeLog, DshLog])
def test_a_session_is_followed_from_before_its_folder_exists(home, log_type, notifications):
    log = log_type(home, "/w")
    with Served(env={"TAILTOWER_WATCH_NOTIFICATIONS": notifications}) as server, server.stream(log.id) as stream:
        assert stream.next() == {"type": "hello", "resumed": False}
        log.prompt("go")
        stream.until(lambda update: update["type"] == "session" and update["session"]["state"] == "working")
        log.end("All done.")
        stream.until(said("All done."))
        log.path.unlink()
        assert stream.until(lambda update: update["type"] == "gone")[-1]["session"] == log.id


def test_a_stream_resumes_with_no_gap_or_repeat_or_answers_reset(home):
    log, other = ClaudeLog(home, "/w"), ClaudeLog(home, "/w")
    log.prompt("one")
    with Served() as server:
        known = server.events(log.id)
        with server.stream(log.id) as first:
            first.next()
            log.end("two")
            updates = first.until(said("two"))
        other.prompt("not followed")
        log.prompt("three")
        server.wait_for(id=log.id, turns=2)
        with server.stream(log.id, after=first.last_id) as second:
            assert second.next() == {"type": "hello", "resumed": True}
            updates += second.until(said("three"))
        assert known + [update["event"] for update in updates if update["type"] == "event"] == server.events(log.id)
    with Served() as server, server.stream(log.id, after=second.last_id) as third:
        assert [third.next()["type"], third.next()["type"]] == ["hello", "reset"]


def test_huge_numbers_and_other_sessions_bursts_do_not_break_a_stream(home):
    log, others = ClaudeLog(home, "/w"), [ClaudeLog(home, "/w") for _ in range(4)]
    with Served() as server, server.stream(log.id) as stream:
        stream.next()
        for one in (log, *others):
            one.prompt("go")
            server.wait_for(id=one.id)
        server.process.send_signal(signal.SIGSTOP)
        for other in others:
            other.end("word " * 600_000)
        log.call("Lookup", {"id": 2**70})
        server.process.send_signal(signal.SIGCONT)
        assert stream.until(lambda update: update.get("event", {}).get("input"))[-1]["event"]["input"] == {"id": 2**70}


def test_a_lock_taken_on_a_finished_session_is_noticed(home):
    with DshLog(home, "/w", at=time.time() - 7200) as log:
        log.prompt("go")
        log.attach().close()
        with Served() as server:
            server.wait_for(state="crashed")
            log.end()
            server.wait_for(state="finished")
            log.attach()
            server.wait_for(state="ready", certainty="sure")


def test_a_log_that_moves_is_never_gone(home):
    log = ClaudeLog(home, "/w")
    log.prompt("go")
    with Served(env={"TAILTOWER_WATCH_NOTIFICATIONS": "false"}) as server:
        server.sessions()
        with server.stream(log.id) as stream:
            stream.next()
            (home / ".claude/projects/moved").mkdir()
            log.path = log.path.rename(home / ".claude/projects/moved" / log.path.name)
            server.client.get(f"/api/sessions/{log.id}/events")  # Makes it look at the old path.
            log.end("Moved.")
            updates = stream.until(lambda update: update["type"] == "session" and update["session"]["state"] == "ready")
    assert "gone" not in [update["type"] for update in updates]


def test_a_restart_announces_nothing_old(home):
    old, new = ClaudeLog(home, "/w"), ClaudeLog(home, "/w")
    old.prompt("go")
    old.fail(402)
    run("sessions")
    with Served() as server, server.stream(old.id, new.id) as stream:
        stream.next()
        new.prompt("fresh")
        assert old.id not in json.dumps(stream.until(lambda update: update["type"] == "session"))


def test_a_rewritten_log_resets_its_subscribers(home):
    append(claude_path(home), claude_prompt("one"), claude_prompt("two"))
    with Served() as server:
        server.sessions()
        with server.stream("s1") as stream:
            stream.next()
            claude_path(home).write_bytes(b"")
            assert stream.until(lambda update: update["type"] == "reset")[-1]["session"] == "claude:s1"


def test_a_folder_added_to_the_config_is_read_without_a_restart(tmp_path):
    append(claude_path(tmp_path / "wsl"), claude_prompt("hi"))
    with Served() as server:
        assert server.sessions() == []
        write_private(config_path(), f"[sources.claude]\nfolders = ['{tmp_path}/wsl/.claude']\n".encode())
        server.wait_for(id="claude:s1")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_jobs_output_is_followed_live(home, encoding):
    with ClaudeLog(home, "/w").attach() as log:
        log.prompt("go")
        _, path = log.start_job("make", "Build")
        with (
            Served() as server,
            server.stream(log.id) as stream,
            path.open("w", encoding=encoding, buffering=1) as output,
        ):
            output.write("[1/2] 编译\nhalf-a-wor")
            update = stream.until(lambda update: update["type"] == "job_output" and update["output"]["text"])[-1]
            assert update["output"]["text"] == "[1/2] 编译\n"
            output.write("d\n")
            stream.until(lambda update: update["type"] == "job_output" and "half-a-word" in update["output"]["text"])
            assert server.get(f"/api/sessions/{log.id}/jobs/{update['job']}/output")["text"].endswith("word\n")


def test_seen_marks_and_the_hiding_of_old_sessions_are_shared(home):
    for name, days in (("new", 0.5), ("old", 2)):
        append(claude_path(home, name), claude_prompt("hi", at=time.time() - days * 86400))
    with Served() as server:
        assert [session["unseen"] for session in server.sessions()] == [True, True]
        assert len(server.get("/api/digest")["entries"]) == 1
        assert server.client.post("/api/seen", json={"sessions": ["new"]}).status_code == 200
        assert server.get("/api/digest")["entries"] == []
        assert server.client.post("/api/board", json={"hide_after": "2d"}).status_code == 400
        assert server.client.post("/api/board", json={"hide_after": "1d"}).status_code == 200
        assert server.get("/api/info")["hide_after"] == "1d"
        assert server.get("/api/sessions", active_since=time.time() - 86400)["total"] == 1
    assert [(one["id"], one["unseen"]) for one in json.loads(run("sessions", "--json").stdout)] == [
        ("claude:new", False)
    ]
