import contextlib
import json
import socket
from typing import get_args

import pytest

from tailtower.config.folders import config_path, data_dir, write_private
from tailtower.demo.claude_log import ClaudeLog
from tailtower.doctor.explain import REASONS
from tailtower.model.session import Reason
from tailtower.store.durable import open_durable
from tests import needs
from tests.support.server import run
from tests.support.tower import append, claude_path, claude_prompt, install


@pytest.fixture(autouse=True)
def any_free_port(monkeypatch, home):
    monkeypatch.setenv("PORT", "0")


def findings(*arguments):
    done = run("doctor", "--json", *arguments, check=False)
    sections = {section["name"]: section["findings"] for section in json.loads(done.stdout)}
    assert all(bool(one["remedy"]) == (one["level"] != "ok") for found in sections.values() for one in found)
    return done.returncode, {
        name: "\n".join(f"{one['level']}: {one['text']}" for one in found) for name, found in sections.items()
    }


def test_it_says_where_it_looked_and_what_it_found(home):
    install("claude/subagent", home)
    append(claude_path(home), claude_prompt("hi", version="2.1.99"), {"type": "novel"}, b"{bad\n")
    status, report = findings()
    assert report["Claude Code (claude)"].split("\n") == [
        f"ok: {home / '.claude/projects'}: 3 logs, watched by notifications",
        "ok: 2 sessions, 1 subagent, 0 empty",
        "ok: Newest version seen: 2.1.358",
        "warning: Unknown record types, passed over: novel (1)",
        "warning: 1 unreadable line in 1 log: claude:s1 (1)",
    ]
    assert (status, report["DeepSeek Harness (dsh)"]) == (0, f"ok: {home / '.dsh/sessions'}: not there")
    assert list(report)[-6:] == ["Config", "tmux", "Hook", "Service", "Port", "Chat"]


@needs.unix
def test_problems_have_remedies_and_fail_the_command(home, monkeypatch):
    install("claude/killed", home)
    (home / ".claude/projects/loop").symlink_to(home / ".claude/projects/loop")
    write_private(config_path(), b"[watch]\nnotifications = false\n[sources.dsh]\nfolders = ['~/typo']")
    with socket.create_server(("127.0.0.1", 0)) as other:
        monkeypatch.setenv("PORT", str(other.getsockname()[1]))
        status, report = findings()
    assert all(words in report["Claude Code (claude)"] for words in ("1 log, polled", "problem: Cannot list"))
    assert f"problem: {home}/typo: not found" in report["DeepSeek Harness (dsh)"]
    assert (status, report["Port"].startswith("problem")) == (1, True)


def test_a_broken_config_does_not_stop_the_other_checks():
    write_private(config_path(), b"[server]\nprot = 1")
    status, report = findings()
    assert (status, "did you mean server.port" in report["Config"], "Claude Code (claude)" in report) == (1, True, True)


def test_a_sessions_state_is_explained(home):
    with ClaudeLog(home, "/w") as log:
        log.prompt("go")
        call = log.run("make")
        unseen = run("doctor", log.id).stdout
        log.attach().ask_permission(call)
        seen = run("doctor", log.id).stdout
    assert all(
        words in unseen
        for words in ("working (probable), because a turn is open", "1 open call, Bash", "look the same")
    )
    assert all(words in seen for words in ("needs_you (sure)", "permission for Bash", "is alive", str(log.path)))
    assert REASONS.keys() == set(get_args(Reason))


def test_a_newer_release_s_database_is_not_called_damaged(home):
    with contextlib.closing(open_durable(data_dir())) as database:
        database.execute("PRAGMA user_version = 99")
    done = run("doctor", check=False)
    assert "newer tailtower" in " ".join(done.stdout.split())
    assert "Keep the file" in done.stdout
    assert "damaged" not in done.stdout
