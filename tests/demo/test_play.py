import asyncio
import contextlib
import json
import sys
import time

import pytest

from tailtower.demo.play import open_stage, play
from tests.support.server import run

pytestmark = pytest.mark.slow


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux lists the locks that are held")
def test_the_opening_shows_every_kind_of_session(home):
    with contextlib.closing(open_stage(home, time.time())):
        sessions = json.loads(run("sessions", "--all", "--json").stdout)
    by_title = {session["title"]: session for session in sessions}
    assert {
        title: (session["state"], session["permission_tier"])
        for title, session in by_title.items()
        if not session["parent"]
    } == {
        "Speed up overdue invoices": ("needs_you", "asks"),
        "Fix checkout totals": ("working", "edits"),
        "Document coupons": ("ready", "asks"),
        "订单导出改为流式": ("working", "bypass"),
        "Screen reader audit": ("working", "reviewer"),
        "Mend broken links in the docs": ("failed", "asks"),
        "Changelog for 2.4.0": ("finished", "edits"),
    }
    assert by_title["Audit the Inbox screen"]["state"] == "working"
    checkout = by_title["Fix checkout totals"]
    assert [job["status"] for job in checkout["jobs"]] == ["running"]
    assert [one["others"] for one in checkout["collisions"]] == [[by_title["Document coupons"]["id"]]]
    assert checkout["project"]["branch"] == "fix/checkout-totals"
    assert not any(session["unreadable"] or session["unknown"] or session["unpriced_tokens"] for session in sessions)


def test_a_day_of_it_stays_small(home):
    with contextlib.closing(open_stage(home, 1.8e9)) as stage:
        stage.advance(1.8e9 + 86400)
    assert 1e6 < sum(file.stat().st_size for file in home.rglob("*") if file.is_file()) < 15e6


def test_play_writes_the_past_at_once_goes_on_and_lets_go(home):
    def written():
        return sum(file.stat().st_size for file in home.rglob("*.jsonl*"))

    async def watch():
        playing = asyncio.create_task(play(open_stage(home, time.time())))
        await asyncio.sleep(0)
        past = written()
        assert past
        assert list(home.glob(".claude/sessions/*.json"))
        while written() == past:
            assert not playing.done()
            await asyncio.sleep(0.05)
        playing.cancel()
        await asyncio.wait([playing])

    asyncio.run(watch())
    assert not list(home.glob(".claude/sessions/*.json"))
