"""States, from logs and from real processes and locks."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tailtower.demo.claude_log import ClaudeLog
from tailtower.demo.dsh_log import DshLog
from tailtower.processes import births
from tailtower.tower import board
from tests.support.server import wait_until
from tests.support.tower import RECORDINGS, Opened, append, claude_line, session_of

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
both = pytest.mark.parametrize("log_type", [ClaudeLog, DshLog])
MINUTE, HOUR = 60, 3600


@pytest.fixture
def sleeper():
    with subprocess.Popen(["sleep", "60"]) as process:
        yield process
        process.kill()


def begun(log_type, home, ago=5):
    log = log_type(home, "/w", at=time.time() - ago)
    log.prompt("go")
    return log


def write_status(log, process, sample="busy", **changes):
    """One of the real CLI's status files, made to name this process and session."""
    fields = json.loads((RECORDINGS / f"claude/live/status-{sample}.json").read_bytes())
    fields |= {
        "pid": process.pid,
        "procStart": births.start_ticks(process.pid),
        "pidDomain": f"linux:{'0' * 32}:{os.readlink('/proc/self/ns/pid')}",
        "sessionId": log.native_id,
        "startedAt": 1000,
        "statusUpdatedAt": log.now * 1000,
    }
    path = log.home / f".claude/sessions/{process.pid}.json"
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps(fields | changes))
    return path


def verdict(log):
    session = session_of(log.id)
    return session.state, session.certainty


@both
def test_a_call_without_a_result_is_slow_waiting_or_unknown(home, log_type):
    with begun(log_type, home) as log:
        call = log.run("make deploy")
        assert verdict(log) == ("working", "probable")
        log.attach()
        assert verdict(log) == ("working", "sure")
        log.ask_permission(call)
        attention = session_of(log.id).attention
        assert (attention.kind, attention.tool.lower(), attention.detail) == ("permission", "bash", "make deploy")
        assert (attention.certainty, attention.since) == ("sure", pytest.approx(log.now, abs=0.01))
        log.approve(call)
        assert verdict(log) == ("working", "sure")


@both
def test_with_a_live_process_work_never_ages_out(home, log_type):
    with begun(log_type, home, ago=30 * HOUR) as log:
        assert verdict(log) == ("finished", "probable")
        log.attach()
        assert verdict(log) == ("working", "sure")


@both
@pytest.mark.parametrize(
    ("ending", "ago", "state"),
    [
        (None, 29 * MINUTE, "working"),
        (None, 31 * MINUTE, "finished"),
        (200, 9 * MINUTE, "ready"),
        (200, 11 * MINUTE, "finished"),
        (429, 5.9 * HOUR, "failed"),
        (429, 6.1 * HOUR, "finished"),
        (402, 5.9 * HOUR, "needs_you"),
        (401, 5.9 * HOUR, "needs_you"),
        (402, 6.1 * HOUR, "finished"),
    ],
)
def test_with_the_process_unknown_states_age(home, log_type, ending, ago, state):
    log = begun(log_type, home, ago)
    if ending:
        log.end() if ending == 200 else log.fail(ending)
    assert verdict(log)[0] == state


@pytest.mark.parametrize(
    ("sample", "state", "kind"),
    [
        ("busy", "working", None),
        ("menu-open", "working", None),
        ("permission-bash", "needs_you", "permission"),
        ("question", "needs_you", "question"),
        ("idle", "interrupted", None),
    ],
)
def test_what_each_status_means_in_an_open_turn(home, sleeper, sample, state, kind):
    log = begun(ClaudeLog, home)
    log.run("make")
    write_status(log, sleeper, sample)
    session = session_of(log.id)
    assert (session.state, session.attention and session.attention.kind, session.pid) == (state, kind, sleeper.pid)


def test_a_menu_at_the_prompt_is_no_wait_and_compacting_is_work(home, sleeper):
    log = begun(ClaudeLog, home, ago=HOUR)
    log.end()
    log.wait(10)
    write_status(log, sleeper, "menu-open")
    assert verdict(log) == ("ready", "sure")
    write_status(log, sleeper, "compacting")
    assert verdict(log) == ("working", "sure")


def test_a_dead_process_a_zombie_and_a_reused_pid_are_crashes(home, sleeper):
    log = begun(ClaudeLog, home)
    write_status(log, sleeper, "permission-bash", procStart="1")
    assert verdict(log) == ("crashed", "sure")
    write_status(log, sleeper, "permission-bash")
    assert verdict(log)[0] == "needs_you"
    sleeper.kill()
    wait_until(lambda: ") Z" in Path(f"/proc/{sleeper.pid}/stat").read_text())
    assert verdict(log) == ("crashed", "sure")
    sleeper.wait()
    assert verdict(log) == ("crashed", "sure")


def test_without_start_ticks_the_start_time_tells_a_reused_pid(home, sleeper):
    log = begun(ClaudeLog, home)
    write_status(log, sleeper, procStart=None, startedAt=time.time() * 1000)
    assert verdict(log)[0] == "working"
    write_status(log, sleeper, procStart=None, startedAt=(time.time() - HOUR) * 1000)
    assert verdict(log)[0] == "crashed"


def test_a_pid_of_another_namespace_proves_nothing(home, sleeper):
    log = begun(ClaudeLog, home)
    write_status(log, sleeper, "permission-bash", procStart="1", pidDomain="linux:ab12:pid:[1]")
    assert verdict(log) == ("needs_you", "probable")


def test_a_fall_on_absence_needs_two_readings(home, sleeper, monkeypatch):
    monkeypatch.setattr(board, "SECOND_READING_SECONDS", HOUR)
    log = begun(ClaudeLog, home)
    status = write_status(log, sleeper)
    with Opened() as tower:
        status.unlink()
        assert tower.look().session(log.id).state == "working"
        monkeypatch.setattr(board, "SECOND_READING_SECONDS", 0)
        assert tower.look().session(log.id).state == "crashed"


def test_a_half_written_status_file_changes_nothing_and_keys_stay_shut(home, sleeper):
    log = begun(ClaudeLog, home)
    status = write_status(log, sleeper, "permission-bash")
    os.mkfifo(status.with_suffix(".key"))  # Opening it would hang.
    with Opened() as tower:
        status.write_text('{"pid":')
        assert tower.look().session(log.id).state == "needs_you"


def test_a_free_lock_is_a_crash_in_a_turn_and_an_end_after_one(home):
    log = begun(DshLog, home).attach()
    log.ask_permission(call := log.run("make"))
    log.close()
    assert verdict(log) == ("crashed", "sure")
    log.result(call)
    log.end()
    assert verdict(log) == ("finished", "sure")


def test_a_log_that_grows_under_a_free_lock_is_not_a_crash(home, monkeypatch):
    log = begun(DshLog, home, ago=20).attach()
    log.close()
    with monkeypatch.context() as earlier:
        earlier.setattr(time, "time", lambda: log.now + 1)
        tower = Opened()
    with tower:
        assert tower.session(log.id).state == "crashed"
        log.wait(15)
        log.run("make")
        assert (tower.look().session(log.id).state, tower.session(log.id).certainty) == ("working", "probable")


def test_with_no_lock_file_the_process_list_is_used(home, tmp_path, monkeypatch):
    monkeypatch.setattr(board, "SECOND_READING_SECONDS", 0)
    with subprocess.Popen([tmp_path / "dsh", "60"], executable="sleep", cwd=tmp_path) as process:
        monkeypatch.setattr("psutil.pids", lambda: [process.pid])
        wait_until(Path(f"/proc/{process.pid}/cmdline").read_bytes)
        log = DshLog(home, tmp_path, at=time.time() - HOUR)
        log.prompt("go")
        log.path.touch()  # Only a process that ran when the log was last written can own it.
        with Opened() as tower:
            seen = tower.session(log.id)
            process.kill()
            process.wait()
            assert (seen.state, seen.certainty, seen.pid) == ("working", "probable", process.pid)
            assert tower.look().session(log.id).state == "crashed"


def test_a_background_job_keeps_a_session_ready(home):
    with begun(ClaudeLog, home, ago=2 * HOUR).attach() as log:
        call, _ = log.start_job("npm run dev", "Serve")
        log.end()
        session = session_of(log.id)
        assert (session.state, [job.label for job in session.jobs]) == ("ready", ["npm run dev"])
        assert session.status.line.startswith("◐ IDLE · BG: npm run dev")
        log.finish_job(call, exit_code=1)
        log.end()
        assert (session_of(log.id).jobs, session_of(log.id).turns) == ([], 1)


@both
def test_a_subagents_work_and_wait_are_its_parents(home, log_type):
    with log_type(home, "/w").attach() as parent:
        parent.prompt("go")
        started, child = parent.delegate("Look", "Look around")
        with child:
            if log_type is DshLog:
                parent.result(started)
                parent.end()
            call = child.run("rm -r build")
            assert verdict(parent) == ("working", "sure")
            (parent if log_type is ClaudeLog else child).ask_permission(call)
            for session in (session_of(parent.id), session_of(child.id)):
                assert (session.state, session.attention.detail) == ("needs_you", "rm -r build")


def test_a_subagent_that_ends_does_not_end_its_parents_turn(home):
    with ClaudeLog(home, "/w").attach() as parent:
        parent.prompt("go")
        _, child = parent.delegate("Look", "Look around")
        child.end()
        assert (verdict(parent)[0], verdict(child)[0]) == ("working", "finished")


def test_a_menu_does_not_revive_a_turn_that_was_stopped(home, sleeper, monkeypatch):
    monkeypatch.setattr(board, "SECOND_READING_SECONDS", 0)
    log = begun(ClaudeLog, home)
    write_status(log, sleeper, "idle", statusUpdatedAt=log.now * 1000 + 500)
    with Opened() as tower:
        write_status(log, sleeper, "menu-open", statusUpdatedAt=log.now * 1000 + 900)
        assert tower.look().look().session(log.id).state == "interrupted"
    assert verdict(log) == ("working", "probable")


def test_a_subagent_whose_call_failed_is_not_at_work(home):
    parent = begun(ClaudeLog, home)
    call, child = parent.delegate("Look", "Look around")
    parent.wait(1)
    parent.result(call, "stopped", exit_code=1)
    parent.end()
    assert (verdict(parent)[0], verdict(child)[0]) == ("ready", "interrupted")


def test_a_long_wait_that_dies_now_is_a_crash(home, sleeper, monkeypatch):
    monkeypatch.setattr(board, "SECOND_READING_SECONDS", 0)
    log = begun(ClaudeLog, home, ago=8 * HOUR)
    write_status(log, sleeper, "permission-bash")
    with Opened() as tower:
        sleeper.kill()
        sleeper.wait()
        assert tower.look().session(log.id).state == "crashed"


def test_a_log_dated_in_the_future_still_ages(home):
    log = begun(ClaudeLog, home, ago=-1000 * HOUR)
    os.utime(log.path, (time.time() - HOUR,) * 2)
    assert verdict(log)[0] == "finished"


def test_a_subscriptions_limit_needs_a_person(home):
    log = begun(ClaudeLog, home)
    message = {"model": "<synthetic>", "content": [{"type": "text", "text": "You've hit your limit · resets 4pm"}]}
    append(log.path, claude_line("assistant", at=log.now, message=message, isApiErrorMessage=True, error="rate_limit"))
    assert session_of(log.id).attention.kind == "quota"


@both
def test_the_status_line_and_activity(home, log_type, monkeypatch):
    log = begun(log_type, home, ago=98)
    monkeypatch.setattr(time, "time", lambda: log.now + 98.5)

    def shown():
        session = session_of(log.id)
        return session.activity, session.status.line

    assert shown() == ("thinking", "● Thinking · step 1 · 1:38")
    log.todos(list("abcdefg"), done=3)
    call = log.edit("a.py", "a\n", "a", "b")
    assert shown() == ("editing", "● Edit: /w/a.py · step 2 · 1:38 · todo 3/7")
    log.result(call)
    log.result(log.run("false"), exit_code=1)
    log.result(log.search("x", ""))
    log.run("pnpm test")
    assert shown() == ("running", "● Run: pnpm test · step 5 · 1:38 · todo 3/7")
    status = session_of(log.id).status
    assert status.current_todo == "d"
    recent = [(action.action, action.outcome) for action in status.recent]
    assert recent == [("edit", "ok"), ("command", "failed"), ("search", "ok"), ("command", None)]
