"""Whatever happens to logs, caches and processes, usage is neither lost nor doubled."""

import shutil
import sqlite3
import subprocess
import sys

import pytest

from tailtower.cli.forget import forget
from tailtower.config.folders import cache_dir
from tailtower.model.errors import TailtowerError
from tailtower.model.usage import UsageQuery
from tailtower.store.cache import Cache
from tests.support.tower import Opened, append, claude_path, claude_prompt, claude_reply, ledger
from tests.support.usage import output, outputs, reported

DAY = 86400
THEN = 1_700_000_000  # 2023-11-14, at 22:13 UTC.


def served(tower):
    return tower.run(tower.look().tower.usage(UsageQuery())).totals.tokens.output


def subagent_path(home):
    return claude_path(home).with_suffix("") / "subagents/agent-x.jsonl"


def test_a_log_that_vanishes_returns_moves_or_shrinks_counts_once(home):
    first, second, path = claude_reply("a", 1), claude_reply("b", 10), claude_path(home)
    append(path, first, second)
    assert output() == 11
    path.unlink()
    assert output() == 11
    append(path, first, second)
    assert output() == 11
    moved = claude_path(home, project="-elsewhere")
    moved.parent.mkdir()
    path.rename(moved)
    assert output() == 11
    moved.write_bytes(b"")
    append(moved, second, claude_reply("c", 100))
    assert output() == 111
    with Opened() as tower:
        assert served(tower) == 111


def test_a_fork_and_a_subagent_count_once_though_their_parent_is_gone(home):
    append(claude_path(home), claude_prompt("a", promptId="p1"), claude_reply("m1", 100))
    append(subagent_path(home), claude_reply("m3", 7))
    append(claude_path(home, "fork"), claude_prompt("a", promptId="p2"), claude_reply("m1", 100))
    output()
    claude_path(home).unlink()
    append(claude_path(home, "fork"), claude_prompt("b", promptId="p2"), claude_reply("m2", 50))
    assert outputs(reported(by="session")) == {"claude:s1": 107, "claude:fork": 50}


def test_reports_are_current_whoever_holds_the_lock(home):
    append(claude_path(home), claude_reply("a", 1))
    with Opened() as holder, Opened() as other:
        assert (output(), served(other), ledger(), served(holder)) == (1, 1, [], 1)
        append(claude_path(home), claude_reply("a", 2), claude_reply("b", 10))
        append(claude_path(home, "s2"), claude_reply("c", 100))
        assert (output(), served(other), served(holder)) == (112, 112, 112)
    append(claude_path(home), claude_reply("d", 1000))
    assert output() == 1112
    with Opened() as tower:
        assert (tower.session("s1").tokens.output, served(tower)) == (1012, 1112)


def test_a_stop_between_the_ledger_and_the_cursor_doubles_nothing(home, monkeypatch):
    append(claude_path(home), claude_reply("a", 1))
    output()
    append(claude_path(home), claude_reply("b", 10))
    with monkeypatch.context() as patch:
        patch.setattr(Cache, "save", lambda *_: sys.exit())
        with pytest.raises(SystemExit):
            output()
    assert (len(ledger()), output()) == (2, 11)


def test_a_corrupt_cache_loses_nothing(home):
    append(claude_path(home), claude_reply("a", 1))
    output()
    for path in cache_dir().glob("*.db"):
        path.write_bytes(b"not a database" * 500)
    append(claude_path(home), claude_reply("b", 10))
    assert output() == 11


@pytest.mark.skipif(sys.platform == "win32", reason="no limit on file sizes")
@pytest.mark.parametrize("room", [0, 40_000])
def test_a_report_is_whole_though_no_file_can_grow(home, room):
    append(claude_path(home, "deleted"), claude_reply("a", 5000))
    output()
    claude_path(home, "deleted").unlink()
    append(claude_path(home), *(claude_reply(f"m{number}", 1) for number in range(2000)))
    limited = (
        f"import resource as r; r.setrlimit(r.RLIMIT_FSIZE, ({room}, {room})); import tailtower.cli as c; c.main()"
    )
    assert b'"output": 7000' in subprocess.check_output([sys.executable, "-B", "-c", limited, "usage", "--json"])
    assert (len(ledger()), output()) == (1, 7000)


@pytest.mark.parametrize(
    ("what", "left"),
    [
        ((("s1",), {}), {"claude:s2": 1100}),
        (((), {"project": "other"}), {"claude:s1": 13}),
        (((), {"until": "2023-11-16"}), {"claude:s1": 10, "claude:s2": 1000}),
        ((("s2",), {"since": "2023-11-17"}), {"claude:s1": 13, "claude:s2": 100}),
    ],
)
def test_what_is_forgotten_stays_forgotten(home, what, left):
    append(claude_path(home), claude_reply("a", 1, at=THEN), claude_reply("b", 10, at=THEN + 5 * DAY))
    append(subagent_path(home), claude_reply("c", 2, at=THEN))
    later = claude_reply("e", 1000, at=THEN + 5 * DAY, cwd="/other")
    append(claude_path(home, "s2"), claude_reply("d", 100, at=THEN, cwd="/other"), later)
    with Opened() as holder:  # It has read everything, and saves it only after the forgetting.
        forget(*what[0], **what[1], yes=True)
        assert served(holder) == sum(left.values())
    assert outputs(reported(by="session")) == left
    shutil.rmtree(cache_dir())
    assert outputs(reported(by="session")) == left
    assert sum(tokens for (tokens,) in ledger("output")) == sum(left.values())


def test_a_forgotten_session_counts_on_and_its_page_keeps_its_logs_totals(home):
    append(claude_path(home), claude_reply("a", 1, at=THEN))
    with Opened():
        pass
    forget("s1", yes=True)
    append(claude_path(home), claude_reply("b", 10, at=4_000_000_000))
    with Opened() as tower:
        assert (tower.session("s1").tokens.output, served(tower)) == (11, 10)


def test_nothing_is_forgotten_unasked_or_by_halves(home, monkeypatch):
    append(claude_path(home), claude_reply("a", 1, at=THEN))
    for arguments, words in (((), "say what"), (("s1",), "add --yes"), (("nobody",), "no session")):
        with pytest.raises(TailtowerError, match=words):
            forget(*arguments)

    def full(_):
        raise sqlite3.OperationalError("database or disk is full")

    monkeypatch.setattr("tailtower.store.ledger.renew_sums", full)
    with pytest.raises(TailtowerError, match="nothing was forgotten"):
        forget("s1", yes=True)
    assert output() == 1
