"""Qwen Code's logs and registry: what the recordings do not hold."""

import json
import os
import random
import sys
from datetime import UTC, datetime
from pathlib import Path

import pytest

from tailtower.model import events as e
from tailtower.processes.births import start_ticks
from tests.rig.processes import Family
from tests.support.tower import RECORDINGS, Opened, append, events_of, session_of
from tests.tower.test_pieces import check

PROJECT = ".qwen/projects/-w"
LOG = f"{PROJECT}/chats/s1.jsonl"
USED = {"promptTokenCount": 100, "cachedContentTokenCount": 60, "candidatesTokenCount": 5, "totalTokenCount": 107}
COUNTS = {"input_token_count": 100, "cached_content_token_count": 60, "total_token_count": 107}


def line(kind, *parts, **more):
    return {"type": kind, "timestamp": "2023-11-14T22:13:20Z", "cwd": "/w", "message": {"parts": parts}, **more}


def prompt(text="Go", **more):
    return line("user", {"text": text}, **more)


def answer(part=None):
    return line("assistant", part or {"text": "Done."}, usageMetadata=USED)


def told(name="api_response", prompt_id="s1########0", **more):
    event = {"event.name": f"qwen-code.{name}", "prompt_id": prompt_id, **COUNTS, **more}
    return line("system", subtype="ui_telemetry", systemPayload={"uiEvent": event})


def run(name):
    return answer({"functionCall": {"id": name, "name": "run_shell_command", "args": {"command": "make"}}})


def result(name, kind="tool_result", **response):
    return line(kind, {"functionResponse": {"id": name, "response": response}})


def just_now(record):
    return record | {"timestamp": datetime.now(UTC).isoformat()}


def test_a_fork_counts_its_own_requests_alone(home, monkeypatch):
    copied = [one | {"forkedFrom": {"sessionId": "s0"}} for one in (prompt(), told(), run("c0"), told(), answer())]
    ended = "<task-notification>\n<task-id>bg_1</task-id>\n<status>failed</status>\n<exit-code>2</exit-code>"
    own = [
        prompt(),
        told("api_error", status_code=429, error_message="slow down, hunter2"),
        told(),
        run("c1"),
        told(prompt_id="s1#child#0", subagent_id="child"),
        told("api_error", prompt_id="s1#child#1", subagent_id="child"),
        result("c1", output="Background shell started.\nid: bg_1\npid: 7\noutput file: /o"),
        prompt("Hurry", subtype="mid_turn_user_message"),
        told(prompt_id="compress-1"),
        line("assistant", {"text": "I was about to"}),
        prompt(ended, subtype="notification"),
        told(subagent_id="child"),
        answer(),
    ]
    data = b"".join(json.dumps(record).encode() + b"\n" for record in copied + own)
    session = check(home / LOG, data, random.Random(1), monkeypatch)
    assert (session.turns, session.tool_calls, session.tokens) == (1, 1, e.Tokens(120, 21, 180))
    with Opened() as tower:
        assert [end.reason for end in tower.events("s1", e.TurnEnd)] == ["completed", "interrupted", "completed"]
        assert [(job.status, job.exit_code) for job in tower.events("s1", e.Job)] == [("failed", 2)]
        assert "hunter2" not in repr(tower.events("s1"))


def test_a_recording_in_pieces(home, monkeypatch):
    (log,) = RECORDINGS.glob("qwen/basic/**/*.jsonl")
    assert check(home / LOG, log.read_bytes(), random.Random(1), monkeypatch).tool_calls == 7


@pytest.mark.parametrize("late_telemetry", [[], [told()]])
def test_an_older_log_counts_each_reply_once(home, late_telemetry):
    failed = result("c", "user", output="Output: no\nExit Code: 2\nSignal: (none)")
    append(home / LOG, prompt(), run("c"), *late_telemetry, failed, answer(), *late_telemetry)
    session = session_of("s1")
    assert (session.turns, session.tool_failures, session.tokens) == (1, 1, e.Tokens(80, 14, 120))


def test_an_account_route_is_not_priced(tmp_path, monkeypatch):
    monkeypatch.setenv("QWEN_RUNTIME_DIR", str(tmp_path))
    append(tmp_path / "projects/-w/chats/archive/s1.jsonl", prompt(), told(auth_type="qwen-oauth"), answer())
    assert [usage.metered for usage in events_of("s1", e.Usage)] == [False]


def test_a_subagents_meta_file_gives_its_mode_and_its_end(home):
    append(home / LOG, prompt())
    append(home / PROJECT / "subagents/s1/agent-a1.jsonl", just_now(prompt()))
    append(home / PROJECT / "subagents/s1/agent-a1.meta.json", {"status": "cancelled", "resolvedApprovalMode": "plan"})
    child = session_of("a1")
    assert (child.parent_native_id, child.state, child.permission_tier) == ("s1", "interrupted", "plan")


@pytest.mark.skipif(sys.platform != "linux", reason="the entry is Linux's")
@pytest.mark.parametrize(
    ("changed", "settings", "state", "tier"),
    [
        ({}, {}, "working", "reviewer"),
        ({}, {"tools": {"approvalMode": "yolo"}}, "working", None),
        ({"pid": 2**31 - 1}, {}, "crashed", None),
        ({"pid": 2**31 - 1, "pidNs": 1}, {}, "working", None),
    ],
)
def test_the_registry(home, changed, settings, state, tier):
    family = Family()
    try:
        pid = family.start(["sleep", "60"]).pid
        boot = Path("/proc/sys/kernel/random/boot_id").read_text().strip()
        entry = {"pid": pid, "procStart": f"{boot}:{start_ticks(pid)}", "pidNs": os.stat("/proc/self/ns/pid").st_ino}
        append(home / f".qwen/sessions/{pid}-0123abcd.json", entry | {"sessionId": "s1", "ipcToken": "hush"} | changed)
        append(home / ".qwen/settings.json", settings)
        append(home / LOG, just_now(prompt()))
        with Opened() as tower:
            session = tower.look().session("s1")
            assert (session.state, session.permission_tier, session.waits_visible) == (state, tier, False)
            assert "hush" not in repr((session, vars(tower.tower.catalog.sources["qwen"]._registry._files)))
    finally:
        family.close()


@pytest.mark.skipif(sys.platform == "win32", reason="the stand-in needs a Unix system")
def test_a_run_without_a_screen_is_found_in_the_process_list(home, tmp_path):
    append(tmp_path / "qwen", b"import time; time.sleep(60)")
    family = Family()
    try:
        child = family.start([sys.executable, "qwen", "-y", "Go"], cwd=tmp_path)
        append(home / LOG, just_now(prompt(cwd=str(tmp_path.resolve()))))
        with Opened() as tower:
            session = tower.look().session("s1")
        assert (session.pid, session.certainty, session.permission_tier) == (child.pid, "probable", "bypass")
    finally:
        family.close()
