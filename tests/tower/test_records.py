"""The cache and the durable database, when things go wrong."""

import asyncio
import contextlib
import shutil
import sqlite3
import threading

import pytest

from tailtower.config.folders import cache_dir, data_dir
from tailtower.model.errors import TailtowerError
from tailtower.store.cache import Cache
from tailtower.tower import backlog, records
from tests import needs
from tests.support.server import wait_until
from tests.support.tower import Opened, append, claude_path, claude_reply, ledger, session_of


@pytest.fixture
def log(home):
    append(claude_path(home), claude_reply("m1", 10))
    return claude_path(home)


def test_a_corrupt_cache_is_made_anew(log):
    session_of("s1")
    for file in cache_dir().iterdir():
        file.write_bytes(b"not a database" * 500)
    assert session_of("s1").tokens.output == 10


@needs.unix
def test_a_cache_deleted_under_a_running_tower_comes_back(log):
    with Opened() as tower:
        tower.run(tower.tower.records.save())
        shutil.rmtree(cache_dir())
        tower.run(tower.tower.records.save())
        with contextlib.closing(Cache(cache_dir())) as cache:
            assert [log_id for log_id, _ in cache.entries()] == ["claude:s1"]


def test_a_save_waits_for_one_that_was_cancelled(log, monkeypatch):
    writes, go_on, write = [], threading.Event(), records.write_ledger

    def held_up(database, changes):
        writes.append(changes)
        go_on.wait(10)
        write(database, changes)

    async def cancel_and_save(kept):
        first = asyncio.create_task(kept.save())
        await asyncio.to_thread(wait_until, lambda: writes)
        first.cancel()
        asyncio.get_running_loop().call_later(0.05, go_on.set)
        await kept.save()

    monkeypatch.setattr(records, "write_ledger", held_up)
    with Opened() as opened:
        opened.run(cancel_and_save(opened.tower.records))
        assert (len(writes), opened.tower.records.unwritten()) == (1, [])


def test_requests_at_once_for_a_log_that_the_cache_lost(log):
    async def together(tower):
        tower.records.forget("claude:s1")
        return await asyncio.gather(*(tower.events("s1", 10) for _ in range(3)))

    with Opened() as opened:
        assert [len(page.events) for page in opened.run(together(opened.tower))] == [4] * 3


def test_a_lost_ledger_is_refilled_though_the_cache_survived(log):
    session_of("s1")
    shutil.rmtree(data_dir())
    session_of("s1")
    assert ledger("reply") == [("m1",)]


def test_a_stop_between_the_ledger_and_the_cursor_doubles_nothing(log, monkeypatch):
    session_of("s1")
    append(log, claude_reply("m2", 20))

    def disk_full(*_):
        raise sqlite3.OperationalError("database or disk is full")

    with monkeypatch.context() as patch:
        patch.setattr(Cache, "save", disk_full)
        assert session_of("s1").tokens.output == 30
    assert len(ledger()) == 2
    assert session_of("s1").tokens.output == 30
    assert ledger("output") == [(10,), (20,)]


def test_a_second_tower_reads_newer_bytes_in_memory_and_writes_nothing(log):
    with Opened() as first:
        first.run(first.tower.records.save())
        append(log, claude_reply("m2", 20))
        assert session_of("s1").tokens.output == 30
        assert ledger("output") == [(10,)]
        assert first.look().session("s1").tokens.output == 30
    assert ledger("output") == [(10,), (20,)]


@pytest.mark.parametrize(("damage", "message"), [("newer", "newer tailtower"), ("garbage", "cannot open")])
def test_a_durable_database_that_cannot_be_used_is_left_alone(log, damage, message):
    session_of("s1")
    path = data_dir() / "tailtower.db"
    if damage == "newer":
        with contextlib.closing(sqlite3.connect(path)) as database:
            database.execute("PRAGMA user_version = 99")
    else:
        path.write_bytes(b"not a database" * 500)
    before = path.read_bytes()
    with pytest.raises(TailtowerError, match=message):
        session_of("s1")
    assert path.read_bytes() == before


def test_worker_processes_give_the_same_totals(home, monkeypatch):
    pools = []
    start_pool = backlog.start_pool
    monkeypatch.setattr(backlog, "POOL_BYTES", 0)
    monkeypatch.setattr(backlog, "start_pool", lambda: pools.append(start_pool()) or pools[-1])
    for number in range(120):
        append(claude_path(home, f"s{number}"), claude_reply("m", number))
    with Opened() as tower:
        assert sum(session.tokens.output for session in tower.sessions()) == sum(range(120))
    assert (len(pools), len(ledger())) == (1, 120)


@needs.unix
def test_all_files_are_their_owners_alone(log):
    with Opened() as tower:
        tower.run(tower.tower.records.save())
        paths = [path for folder in (cache_dir(), data_dir()) for path in (folder, *folder.rglob("*"))]
        assert len(paths) > 5
        assert [path for path in paths if path.stat().st_mode & 0o077] == []
