"""Work follows the job, not the size of the history."""

import asyncio
import contextlib
import itertools
import json
import random
import threading
import time

import pytest
from starlette.requests import ClientDisconnect, Request

from tailtower.cli.local import local_tower
from tailtower.cli.terminal import print_json, print_json_array
from tailtower.demo.claude_log import ClaudeLog
from tailtower.demo.dsh_log import DshLog
from tailtower.model.events import Tokens, Usage
from tailtower.model.search import SearchQuery
from tailtower.model.session import SessionQuery
from tailtower.server import web
from tailtower.store.durable import scratch_durable
from tailtower.store.ledger import LedgerChanges, row_of, write_ledger
from tailtower.store.sums import renew_sums
from tailtower.store.texts import Texts
from tailtower.tower import backlog, tower
from tailtower.tower.search.hits import Sieve
from tests.support.search import Searching
from tests.support.tower import Opened, append, claude_path, claude_prompt

DAY = 86400


def test_one_session_is_shown_without_reading_old_logs(home, monkeypatch):
    monkeypatch.setattr(backlog, "BATCH_LOGS", 1)
    for days in range(2, 12):
        ClaudeLog(home, "/w", at=time.time() - days * DAY).prompt("old")
    parent = DshLog(home, "/w", at=time.time() - 60)
    parent.prompt("go")
    _, child = parent.delegate("help", "look")

    async def read(ref):
        async with local_tower("off", ref=ref) as (opened, _):
            return await opened.get(parent.id), len(opened.index.entries)

    session, logs_read = asyncio.run(read(child.native_id))
    assert ([one.id for one in session.subagents], logs_read < 6) == ([child.id], True)
    assert asyncio.run(read(None))[1] == 12


def test_a_long_list_lets_other_work_through(home, monkeypatch):
    monkeypatch.setattr(tower, "PORTRAITS_AT_ONCE", 2)
    for number in range(5):
        append(claude_path(home, f"s{number}"), claude_prompt("go", at=1000 - number))

    async def while_one_goes():
        claude_path(home, "s3").unlink()
        asyncio.get_running_loop().call_soon(opened.tower.sweep)
        return await opened.tower.query(SessionQuery())

    with Opened() as opened:
        assert [one.native_id for one in opened.run(while_one_goes()).sessions] == ["s0", "s1", "s2", "s4"]


def test_new_text_is_indexed_without_listing_every_log(home, monkeypatch):
    append(claude_path(home), claude_prompt("first"))
    with Searching() as searching, monkeypatch.context() as patch:
        patch.setattr(Texts, "versions", None)
        append(claude_path(home), claude_prompt("zebra"))
        assert searching.look().found("zebra") == ["zebra"]


def test_sums_that_are_renewed_in_part_equal_those_made_whole():
    rng = random.Random(4)

    def changes():
        moments = (rng.choice((-500, 0, 1e9)) + rng.randrange(0, 5000, 100) for _ in range(rng.randrange(3)))
        usages = (Usage(f"r{rng.randrange(30)}", "m", None, Tokens(rng.randrange(99)), time=at) for at in moments)
        disowned = {f"r{rng.randrange(30)}"} if rng.random() < 0.1 else set()
        rows = {usage.reply: row_of(usage) for usage in usages}
        return LedgerChanges("claude", rng.choice("ab"), 1, rows=rows, disowned=disowned)

    with contextlib.closing(scratch_durable()) as database:
        for _ in range(300):
            write_ledger(database, [changes() for _ in range(rng.randint(1, 3))])
            kept = sorted(database.execute("SELECT * FROM ledger_sums"))
            database.execute("UPDATE ledger_sessions SET summed = 0")
            renew_sums(database)
            assert kept == sorted(database.execute("SELECT * FROM ledger_sums"))


@pytest.mark.parametrize("parts", [[], [[]], [[{"a": [1]}], [], ["\x9b", 2]]])
def test_an_array_printed_in_parts_is_the_same_array(parts, capsysbinary):
    async def each():
        for part in parts:
            yield part

    asyncio.run(print_json_array(each()))
    printed = capsysbinary.readouterr().out
    print_json(whole := [item for part in parts for item in part])
    assert (printed, json.loads(printed)) == (capsysbinary.readouterr().out, whole)


@pytest.mark.parametrize("steps", range(7))
def test_a_log_that_comes_or_moves_amid_a_sweep_is_kept(home, steps):
    for project in "abc":
        append(claude_path(home, project, project), claude_prompt("go"))

    async def sweep(watched):
        rest = watched.sweep_in_steps()
        list(itertools.islice(rest, steps))
        append(claude_path(home, "new", "d"), claude_prompt("go"))
        claude_path(home, "b", "b").rename(claude_path(home, "b", "d"))
        watched.index.refresh(watched.index.logs["claude:b"])
        for name in ("new", "b"):
            watched.index.notice(*watched.catalog.locate(str(claude_path(home, name, "d").resolve())))
        list(rest)

    with Opened() as opened:
        opened.run(sweep(opened.tower))
        assert sorted(one.native_id for one in opened.sessions()) == ["a", "b", "c", "new"]


def test_a_search_ends_when_its_asker_leaves(home, monkeypatch):
    append(claude_path(home), *[claude_prompt("zebra")] * 50)
    sifting, left, sifted = threading.Event(), threading.Event(), []

    def slowly(*row):
        sifted.append(row)
        sifting.set()
        left.wait(10)

    async def receive():
        await asyncio.to_thread(sifting.wait, 10)
        return {"type": "http.disconnect"}

    async def ask(searching):
        search = searching.tower.search(SearchQuery(text="zebra"), searching.door)
        with pytest.raises(ClientDisconnect):
            await web._while_wanted(search, Request({"type": "http"}, receive))
        await asyncio.sleep(0.01)
        left.set()

    with Searching() as searching:
        monkeypatch.setattr(Sieve, "text", slowly)
        searching.run(ask(searching))
    assert len(sifted) == 1


def test_a_few_new_lines_of_a_large_log_start_no_workers(home, monkeypatch):
    append(claude_path(home), *[claude_prompt("earlier")] * 50)
    with Opened():
        append(claude_path(home), claude_prompt("later"))
    monkeypatch.setattr(backlog, "POOL_BYTES", 1000)
    monkeypatch.setattr(backlog, "start_pool", None)
    with Opened() as opened:
        assert opened.session("s1").last_prompt == "later"
