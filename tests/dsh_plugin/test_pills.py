"""From a dsh log to its pill."""

import asyncio
import time

import pytest

from tailtower.cli.local import local_tower
from tailtower.demo.claude_log import ClaudeLog
from tailtower.demo.dsh_log import DshLog
from tailtower.dsh_plugin.pills import MOST_SUBAGENTS, pills_of
from tailtower.model.session import SessionQuery
from tests import needs


def sessions():
    async def read():
        async with local_tower("off") as (tower, _):
            return (await tower.query(SessionQuery(subagents=True))).sessions

    return asyncio.run(read())


def pill(log):
    return pills_of(sessions(), time.time())[log.native_id].en


@pytest.fixture
def log(home):
    with DshLog(home, "/work/shop", seed=1).attach() as log:
        log.prompt("Fix the total")
        yield log


def test_an_ended_turn_shows_for_nine_seconds(log):
    log.end("Done.")
    (session,) = sessions()
    ended = session.status.turn_started + session.status.seconds
    shown = pills_of([session], ended + 8.9)[log.native_id]
    assert (shown.en.line.tone, shown.en.until) == ("done", ended + 9)
    assert (shown.en.line.headline, shown.zh.line.headline) == ("last turn", "上一轮完成")
    assert pills_of([session], ended + 9.1) == {}


def test_a_failed_call_is_red_until_the_next_call_or_turn(log):
    log.result(log.run("make"), "no", exit_code=2)
    assert (pill(log).line.tone, pill(log).line.mark) == ("failed", "✗")
    call = log.run("make again")
    assert pill(log).line.tone == "working"
    log.result(call, "no", exit_code=2)
    log.end("It fails.")
    time.sleep(0.002)  # The log counts in milliseconds.
    log.prompt("Try harder")
    assert pill(log).line.tone == "working"


@needs.linux
def test_a_failure_or_a_crash_is_never_green_and_stays(log):
    log.fail(429)
    assert (pill(log).line.headline, pill(log).until) == ("Failed: rate limited (HTTP 429)", None)
    log.prompt("Again")
    log.run("make")
    log.close()
    crashed = pill(log)
    assert (crashed.line.tone, crashed.line.headline, crashed.until) == ("failed", "Crashed", None)
    assert [(row.meaning, row.line.since) for row in crashed.sections[0].rows] == [("result unknown", None)]


def test_targets_are_short_and_plain(log):
    log.result(log.run("echo \x1b[31mred\u202e\nnext"))
    log.read("/work/shop/src/cart.py", "")
    assert pill(log).line.headline == "Read: src/cart.py"
    assert [row.line.headline for row in pill(log).sections[0].rows] == ["echo red\ufffd next", "src/cart.py"]


def test_only_its_own_subagents_show_and_no_other_agent(home, log, request):
    for number in range(MOST_SUBAGENTS + 2):
        _, child = log.delegate(f"Part {number}", "Do it")
        request.addfinalizer(child.close)
        child.run("make")
    other, claude = DshLog(home, "/work/shop", seed=2), ClaudeLog(home, "/work/shop", seed=3)
    other.prompt("Something else")
    claude.prompt("Something else")
    pills = pills_of(sessions(), time.time())
    assert len(pills) == MOST_SUBAGENTS + 4
    assert claude.native_id not in pills
    assert pills[other.native_id].en.sections == []
    section = pills[log.native_id].en.sections[-1]
    assert (len(section.rows), section.text) == (MOST_SUBAGENTS, "and 2 more")
