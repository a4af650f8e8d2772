"""The index follows the logs, whatever happens to them or to it."""

import contextlib
import os
import random
import sqlite3
import subprocess
import sys

import pytest
from msgspec.structs import replace

from tailtower.config.file import load_config
from tailtower.config.schema import SearchSettings
from tailtower.model.errors import BadRequestError
from tailtower.model.session import SessionQuery
from tailtower.store import texts
from tailtower.tower import workers
from tailtower.tower.index import Index
from tailtower.tower.search import indexer
from tailtower.tower.tower import Tower
from tests.support import journal
from tests.support.search import Searching, cached_bytes, index_path
from tests.support.server import wait_until
from tests.support.tower import Opened, append, claude_path, claude_prompt

KILLED_WHILE_WRITING = """
import os
from tailtower.store.texts import Texts
from tests.support.search import Searching

make_room = Texts._make_room
Texts._make_room = lambda *arguments: (make_room(*arguments), os._exit(9))
Searching()
"""


def stored():
    with contextlib.closing(sqlite3.connect(index_path())) as database:
        return sorted(text for (text,) in database.execute("SELECT text FROM passages"))


def say(home, *prompts, name="s1"):
    append(claude_path(home, name), *map(claude_prompt, prompts))


def test_a_first_read_serves_totals_and_text_and_other_commands_skip_text(home, monkeypatch):
    say(home, "zebra")
    reads, read_on = [], workers.read_on
    monkeypatch.setattr(workers, "read_on", lambda *given, **named: reads.append(1) or read_on(*given, **named))
    with Searching() as tower:
        assert (tower.found("zebra"), len(reads)) == (["zebra"], 1)
    say(home, "zebra two")
    with Opened():
        assert stored() == ["zebra"]
    assert os.name == "nt" or index_path().stat().st_mode & 0o77 == 0


def test_indexing_is_not_null_while_only_text_is_missing(home, monkeypatch):
    say(home, "zebra")
    monkeypatch.setattr(indexer, "INLINE_BYTES", 0)

    async def listings():
        tower = Tower(load_config(), searching=True)
        before = await tower.query(SessionQuery())
        await tower.settle()
        after = await tower.query(SessionQuery())
        await tower.close()
        return before.total, before.indexing.logs_total, after.indexing

    with Opened() as first:
        first.run(first.tower.records.save())
        assert first.run(listings()) == (1, 1, None)
    assert stored() == ["zebra"]


def test_a_replaced_event_leaves_no_stale_hit(home):
    log = journal.start()
    journal.tell(log, "tool_call", toolCallId="1", kind="execute", title="run", rawInput={"command": "zebra old"})
    with Searching() as tower:
        assert tower.found("zebra") == ["zebra old"]
        journal.tell(log, "tool_call_update", toolCallId="1", rawInput={"command": "zebra new"})
        assert tower.look().found("zebra") == ["zebra new"]
        assert stored() == ["Fix it", "zebra new"]


@pytest.mark.parametrize("fate", ["deleted", "deleted unseen", "rewritten", "truncated"])
def test_text_that_left_its_log_leaves_the_files(home, fate):
    say(home, *(f"other {number}" for number in range(300)), name="s2")
    say(home, "kept")
    size = claude_path(home).stat().st_size
    say(home, "quixotic 秘密")
    with Searching() as tower:
        assert tower.found("quixotic")
    assert b"quixotic" in cached_bytes()
    if fate == "deleted unseen":
        claude_path(home).unlink()
        with Opened():
            pass
    else:
        with Searching() as tower:
            os.truncate(claude_path(home), size if fate == "truncated" else 0)
            if fate == "deleted":
                claude_path(home).unlink()
            elif fate == "rewritten":
                say(home, "kept", "something else, and longer than before")
            assert tower.look().found("quixotic") == []
            assert len(tower.found("kept")) == (fate != "deleted")
    assert b"uixotic" not in cached_bytes()
    assert "秘密".encode() not in cached_bytes()


def test_a_log_deleted_during_its_first_read_leaves_no_text(home, monkeypatch):
    def finish_too_late(index, job, outcome, finish=Index._finish):
        claude_path(home).unlink()
        index.reconcile({})
        finish(index, job, outcome)

    say(home, "zebra")
    monkeypatch.setattr(Index, "_finish", finish_too_late)
    with Searching():
        pass
    assert stored() == []


@pytest.mark.parametrize("index", [True, False])
def test_a_deleted_log_is_not_remembered_once_its_text_has_gone(home, index):
    say(home, "zebra")
    with Searching() as opened:
        opened.tower.configure(replace(load_config(), search=SearchSettings(index=index)))
        claude_path(home).unlink()
        kept = opened.look().tower.indexer
        wait_until(lambda: opened.run(kept.catch_up()) or not kept._gone)
        assert not index or stored() == []


def test_two_towers_lose_and_double_nothing(home):
    rng, said = random.Random(10), []
    with Searching() as first, Searching() as second:
        for number in range(40):
            if rng.random() < 0.1:
                claude_path(home).unlink(missing_ok=True)
                said.clear()
            said.append(f"zebra {number}")
            say(home, said[-1])
            assert sorted(rng.choice([first, second]).look().found("zebra", limit=99)) == sorted(said)
    assert stored() == sorted(said)


def test_a_write_from_an_outdated_cursor_is_dropped(home):
    def change(base, saved, seq):
        return texts.TextChange("log", "", base, saved, [texts.Passage(seq, "prompt", 0, f"text {seq}", None)])

    with contextlib.closing(texts.Texts(index_path())) as index:
        index.write([change(None, (b"", b"1"), 0)])
        for _ in range(2):
            index.write([change((b"", b"1"), (b"", b"2"), 1)])
    assert stored() == ["text 0", "text 1"]


def test_a_kill_between_cursor_and_text_loses_nothing(home, request):
    say(home, "zebra")
    killed = subprocess.run([sys.executable, "-c", KILLED_WHILE_WRITING], cwd=request.config.rootpath, check=False)
    assert (killed.returncode, stored()) == (9, [])
    with Searching():
        assert stored() == ["zebra"]


def test_on_a_full_disk_searches_read_the_logs_until_there_is_room(home, monkeypatch):
    def cramped(path, connect=texts.connect_shared):
        database = connect(path)
        database.execute("PRAGMA max_page_count = 1")
        return database

    say(home, "zebra one")
    with Searching() as tower:
        with monkeypatch.context() as full:
            full.setattr(texts, "connect_shared", cramped)
            say(home, "zebra two " + "long " * 9000)
            assert len(tower.look().found("zebra")) == 2
            assert stored() == ["zebra one"]
        tower.tower.indexer._retry_at = 0
        assert (len(tower.found("zebra")), len(stored())) == (2, 2)


@pytest.mark.parametrize("damaged_from", [0, 4096, 5 * 4096])
def test_a_damaged_index_is_made_anew(home, damaged_from):
    say(home, "zebra")
    with Searching():
        pass
    whole = index_path().read_bytes()
    index_path().write_bytes(whole[:damaged_from].ljust(len(whole), b"\xa5"))
    with Searching() as tower:
        assert tower.found("zebra") == tower.found("zebra") == ["zebra"]
    assert stored() == ["zebra"]


@pytest.mark.skipif(os.name == "nt", reason="an open file cannot be deleted there")
def test_an_index_deleted_under_a_running_tower_comes_back(home):
    say(home, "zebra")
    with Searching() as tower:
        index_path().unlink()
        assert tower.found("zebra") == stored() == ["zebra"]


def test_switching_off_removes_the_index_and_leaves_the_scan(home):
    say(home, "zebra")
    with Searching() as tower:
        tower.tower.configure(replace(load_config(), search=SearchSettings(index=False)))
        with pytest.raises(BadRequestError, match="switched off"):
            tower.look().search("zebra")
        assert len(tower.scanned("zebra")) == 1
        assert list(index_path().parent.glob("search*")) == []
        tower.tower.configure(load_config())
        assert tower.found("zebra") == stored() == ["zebra"]


def test_a_log_that_moves_while_its_text_is_read_is_still_indexed(home, monkeypatch):
    say(home, "zebra")
    old, new = claude_path(home), claude_path(home, project="-moved")
    with Searching() as tower:
        prepare = tower.tower.indexer.backlog._prepare

        def prepare_and_move(log_id):
            job = prepare(log_id)
            if old.exists():
                old.parent.rename(new.parent)
                append(new, claude_prompt("zebra three"))
                (moved,) = tower.tower.catalog.locate(str(new))
                tower.tower.index.notice(moved)
            return job

        monkeypatch.setattr(tower.tower.indexer.backlog, "_prepare", prepare_and_move)
        say(home, "zebra two")
        tower.look()
        assert sorted(tower.found("zebra")) == stored() == ["zebra", "zebra three", "zebra two"]


def test_a_log_whose_text_could_not_be_indexed_is_searched_all_the_same(home, monkeypatch):
    def refuse(*_, **__):
        raise OSError("too many open files")

    say(home, "zebra")
    with Searching() as tower:
        say(home, "zebra two")
        tower.run(tower.tower.events("s1", 1))
        monkeypatch.setattr(workers, "read_on", refuse)
        assert (sorted(tower.found("zebra")), stored()) == (["zebra", "zebra two"], ["zebra"])


@pytest.mark.parametrize("regrown", [[], ["zebra " + "x" * 2000]], ids=["shorter", "longer"])
def test_a_log_cut_just_before_its_text_is_read_is_indexed_anew(home, regrown):
    say(home, "zebra", "zebra", "zebra")
    size = claude_path(home).stat().st_size
    say(home, "zebra cut " + "y" * 1000)
    with Searching() as tower:
        prepare = tower.tower.indexer.backlog._prepare

        def prepare_and_cut(log_id):
            job = prepare(log_id)
            monkeypatch.undo()
            os.truncate(claude_path(home), size)
            say(home, *regrown)
            return job

        with pytest.MonkeyPatch.context() as monkeypatch:
            monkeypatch.setattr(tower.tower.indexer.backlog, "_prepare", prepare_and_cut)
            say(home, "zebra cut too")
            tower.look()
        say(home, "zebra new")
        tower.look()
        assert stored() == ["zebra"] * 3 + ["zebra new", *regrown]
