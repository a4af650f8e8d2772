"""What only shows in a server that runs for days: a disk that fills, and sessions that come and go."""

import contextlib
import errno
import gc
import random
import shutil
import sqlite3
import types

import msgspec
import pytest

from stress.soak.agents import SOURCES, Session
from stress.soak.scripts import new_script
from stress.soak.subscribers import totals_of
from tailtower.app import running
from tailtower.config.folders import cache_dir, data_dir, write_private
from tailtower.model.audit import Actor
from tailtower.model.errors import TailtowerError
from tailtower.model.evidence import Signal
from tailtower.model.usage import UsageQuery
from tailtower.store import cache, durable
from tailtower.store.browsers import BrowserStore
from tailtower.store.chat import ChatStore
from tailtower.store.ledger import LedgerChanges, without_superseded, write_ledger
from tailtower.store.marks import Marks
from tailtower.tower import records
from tests.support.server import wait_until
from tests.support.tower import Opened, append, claude_path, claude_reply, install, ledger, session_of


@contextlib.contextmanager
def full_disk(monkeypatch):
    def refuse(*_):
        raise sqlite3.OperationalError("disk I/O error")

    with monkeypatch.context() as patch:
        patch.setattr(records, "write_ledger", refuse)
        patch.setattr(durable, "connect_shared", refuse)
        patch.setattr(cache, "connect_shared", refuse)
        patch.setattr(shutil, "disk_usage", lambda _: types.SimpleNamespace(free=0))
        yield


def test_a_full_disk_is_named_and_heals_with_nothing_lost_or_piled_up(home, monkeypatch):
    log = claude_path(home)
    with Opened() as opened:
        kept = opened.tower.records
        with full_disk(monkeypatch):
            for turn in range(1, 9):
                log.unlink(missing_ok=True)
                append(log, *(claude_reply(f"m{number}", 10) for number in range(turn, 0, -1)))
                opened.look().run(kept.save())
            assert kept.problem == f"the disk that holds {data_dir()} is full"
            assert [len(changes.rows) for changes in kept.unwritten()] == [8]
            log.unlink()
            opened.look().run(kept.save())
        opened.run(kept.save())
        assert (kept.problem, ledger("output")) == (None, [(10,)] * 8)


def test_a_tower_started_on_a_full_disk_shows_all_and_saves_it_later(home, monkeypatch):
    append(claude_path(home), claude_reply("m1", 10))
    append(claude_path(home, "s2"), claude_reply("m2", 5))
    with Opened() as opened:
        opened.run(opened.tower.set_nickname("s1", "old"))
    claude_path(home, "s2").unlink()
    append(claude_path(home), claude_reply("m3", 20))
    with contextlib.ExitStack() as full:
        full.enter_context(full_disk(monkeypatch))
        with Opened() as opened:
            tower = opened.tower
            assert opened.session("old").tokens.output == 30
            assert opened.run(tower.usage(UsageQuery())).totals.tokens.output == 35
            assert tower.records.problem == f"the disk that holds {data_dir()} is full"
            with pytest.raises(TailtowerError, match=r"the disk that holds .* is full"):
                opened.run(tower.set_nickname("s1", "lost"))
            full.close()
            opened.run(tower.set_nickname("s1", "new"))
    assert (session_of("new").tokens.output, sorted(ledger("output"))) == (30, [(5,), (10,), (20,)])


def test_a_cache_that_is_opened_late_drops_the_logs_that_went(home, monkeypatch):
    append(claude_path(home, "s2"), claude_reply("m2", 5))
    session_of("s2")
    claude_path(home, "s2").rename(claude_path(home))
    with contextlib.ExitStack() as full:
        full.enter_context(full_disk(monkeypatch))
        with Opened():
            full.close()
    with contextlib.closing(cache.Cache(cache_dir())) as kept:
        assert [log_id for log_id, _ in kept.entries()] == ["claude:s1"]


def test_on_a_full_disk_a_pairing_holds_until_another_process_revokes_it(monkeypatch):
    actor = Actor("cli", "me")
    with contextlib.closing(BrowserStore(data_dir())) as store:
        store.offer("code", True, actor, None, 60)
        browser = store.pair("code", "token", "Phone", "page")
    with contextlib.closing(BrowserStore(data_dir())) as server:
        with full_disk(monkeypatch):
            assert server.holder("token") == browser
        with contextlib.closing(BrowserStore(data_dir())) as store:
            store.revoke(browser.id, actor)
        with full_disk(monkeypatch):
            assert server.holder("token") is None


def test_a_run_file_waits_for_room_unless_the_server_is_in_the_background(monkeypatch):
    def no_space(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(running, "write_private", no_space)
    monkeypatch.setattr(running, "RETRY_SECONDS", 0.01)
    with pytest.raises(TailtowerError, match=r"cannot write in .*tailtower: No space left"):
        running.announced(running.Running(pid=1, port=1, options={}, background=True)).__enter__()
    with running.announced(running.Running(pid=1, port=1, options={})):
        monkeypatch.setattr(running, "write_private", write_private)
        wait_until((data_dir() / "run/1-1.json").exists)
    assert list((data_dir() / "run").iterdir()) == []


@pytest.mark.parametrize("source", SOURCES)
def test_the_soak_knows_the_truth_of_its_logs(home, source):
    session = Session(new_script(source, home, random.Random(1)), "word")
    session.path.write_bytes(session.next_turn(1_798_000_000, "ok") + session.next_turn(1_798_000_009, "ok"))
    assert totals_of(msgspec.to_builtins(session_of(session.id))) == session.totals()


def test_dropping_what_is_superseded_leaves_the_same_ledger():
    def written(changes):
        with contextlib.closing(durable.scratch_durable()) as database:
            write_ledger(database, changes)
            query = "SELECT native_id, parent_native_id, cwd, reply, in_log, output FROM ledger_sessions"
            return set(database.execute(f"{query} LEFT JOIN ledger ON key = session"))

    rng = random.Random(1)
    for _ in range(60):
        every, kept = [], []
        for output in range(8):
            rows = {one: (one, 1.0, "m", None, 0, output, 0, 0, 0, 0, 0, None, 0) for one in rng.sample("abcd", 2)}
            changes = LedgerChanges("claude", rng.choice("st"), 1, rng.choice([None, "p"]), rng.choice([None, "/w"]))
            changes.whole, changes.rows, changes.disowned = (
                rng.random() < 0.5,
                rows,
                set(rng.sample("aefgh", 1)) & {"a"},
            )
            changes.subagents = rng.choice([[], [f"{changes.native_id}-child"]])
            kept = [*(without_superseded(kept, changes) if changes.whole else kept), changes]
            every.append(changes)
        assert written(kept) == written(every)


def holders(root, words):
    """The attributes of tailtower's objects below `root` that hold a string with one of these words."""
    found, seen, left = set(), set(), [(root, "")]
    while left:
        value, holder = left.pop()
        is_ours = type(value).__module__.startswith("tailtower")
        if isinstance(value, str) and any(word in value for word in words):
            found.add(holder)
        elif id(value) not in seen and (is_ours or isinstance(value, dict | list | tuple | set)):
            seen.add(id(value))
            if is_ours and hasattr(value, "__dict__"):
                left += [(one, f"{type(value).__name__}.{name}") for name, one in vars(value).items()]
            else:
                left += [(one, holder) for one in gc.get_referents(value)]
                left += [(key, holder) for key in value] if isinstance(value, dict) else []
    return found


def test_little_is_kept_of_deleted_sessions(home):
    for scenario in ("claude/subagent", "claude/killed", "dsh/subagent"):
        install(scenario, home)
    with Opened() as opened:
        ids = [session.native_id for session in opened.look().sessions()]
        opened.tower.signals.by_id[f"claude:{ids[0]}"] = Signal(via="lock", alive=False)
        assert {"Index.entries", "Board._children"} <= holders(opened.tower, ids)
        for folder in (".claude", ".dsh"):
            shutil.rmtree(home / folder)
        opened.look().run(opened.tower.records.save())
        # The first two pass within a second. The indexer watches for text that another process is still writing.
        assert holders(opened.tower, ids) <= {"Announcer._resting", "Announcer._owed", "Indexer._gone"}


def test_what_chat_could_not_write_holds_and_is_written_later():
    with contextlib.closing(durable.scratch_durable()) as database:
        store = ChatStore(database)
        database.execute("PRAGMA query_only = ON")
        store.keep("owed", "one")
        store.note_sent("slack", "m1", "claude:s1")
        assert (store.get("owed"), store.subject_of("slack", "m1")) == ("one", "claude:s1")
        database.execute("PRAGMA query_only = OFF")
        store.keep("other", "two")
        store.note_sent("slack", "m2", "claude:s2")
        restarted = ChatStore(database)
        assert (restarted.get("owed"), restarted.subject_of("slack", "m1")) == ("one", "claude:s1")


def test_a_change_of_pairings_that_cannot_be_saved_is_a_clear_error(monkeypatch):
    with (
        full_disk(monkeypatch),
        contextlib.closing(BrowserStore(data_dir())) as store,
        pytest.raises(TailtowerError, match="cannot save that"),
    ):
        store.revoke("any", Actor("cli", "me"))


def test_a_durable_database_that_cannot_be_read_stops_no_sweep_or_read(home, monkeypatch):
    def refuse(*_):
        raise sqlite3.OperationalError("disk I/O error")

    append(claude_path(home), claude_reply("m1", 10))
    session_of("s1")
    with Opened() as opened:
        monkeypatch.setattr(records, "replies_in_log", refuse)
        monkeypatch.setattr(Marks, "reload", refuse)
        append(claude_path(home), claude_reply("m2", 20))
        assert opened.look().session("s1").tokens.output == 30
