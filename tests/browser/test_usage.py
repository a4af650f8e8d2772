import csv
import re
from datetime import UTC, datetime

import pytest
from playwright.sync_api import expect

from tailtower.demo.claude_log import ClaudeLog
from tailtower.demo.dsh_log import DshLog
from tailtower.model.events import Tokens
from tests.browser.test_looks import VIOLATIONS, add_axe, choose
from tests.support.server import wait_until
from tests.support.tower import append

pytestmark = pytest.mark.browser

MILLION_IN = Tokens(input=250_000, cache_read=750_000)
ROLLOUT = ".codex/sessions/2026/03/01/rollout-2026-03-01T10-00-00-aaaaaaaa-0000-7000-8000-000000000000.jsonl"


def spend(log, title, tokens=MILLION_IN):
    log.prompt(title)
    log.next_tokens = tokens
    log.end()
    return log


def test_usage_is_charted_in_the_browsers_zone_and_every_part_leads_somewhere(home, server, page):
    page.context.new_cdp_session(page).send("Emulation.setTimezoneOverride", {"timezoneId": "Asia/Tokyo"})
    page.goto(f"{server.address}/usage?since=2026-03-01&until=2026-03-05#token={server.token}")
    expect(page.get_by_role("heading", name="No usage yet")).to_be_visible()

    # The 2nd and the 4th in Tokyo.
    first, third = (datetime(2026, 3, day, 20, tzinfo=UTC).timestamp() for day in (1, 3))
    kept = spend(ClaudeLog(home, "/work/shop", at=first), "=Fix the total")
    gone = spend(DshLog(home, "/work/api", at=third), "Tidy up")
    spend(ClaudeLog(home, "/work/shop", at=third, model="home-made"), "Try a local model", Tokens(input=4_000))
    costs = [server.wait_for(lambda one: one["cost_usd"], id=log.id)["cost_usd"] for log in (kept, gone)]
    server.wait_for(unpriced_tokens=4_000)
    gone.path.unlink()
    server.wait_for(lambda _: len(server.sessions()) == 2)
    page.reload()
    expect(page.locator(".totals .figure")).to_have_text([f"${sum(costs):.2f}", "2M", "74.8%", "4K"])
    expect(page.locator(".totals")).to_contain_text("Not in the cost: home-made")
    expect(page.locator("tbody a")).to_have_text(["Wed, Mar 4, 2026", "Mon, Mar 2, 2026"])
    expect(page.locator(".dearest li", has_text="log is gone").get_by_role("link")).to_have_count(0)
    expect(page.locator(".dearest").get_by_text("log is gone")).to_be_visible()
    page.get_by_role("radio", name="By agent").click()
    expect(page.locator(".series li").first).to_contain_text("Claude Code")

    bars, tip = page.get_by_role("navigation", name="Cost over time").get_by_role("link"), page.locator(".plot .tip")
    expect(bars).to_have_count(5)
    page.get_by_role("navigation", name="Cache hit rate").get_by_role("link").nth(1).hover()
    expect(tip).to_contain_text("Mar 2, 2026 75.0%")
    add_axe(page)
    assert page.evaluate(VIOLATIONS) == []
    page.mouse.move(0, 0)
    bars.first.press("ArrowRight")
    expect(tip).to_contain_text(f"Mar 2, 2026 ${costs[0]:.2f}")
    page.keyboard.press("Enter")
    expect(page).to_have_url(re.compile("since=2026-03-02&until=2026-03-02"))
    expect(page.locator("tbody a")).to_have_text(["=Fix the total"])

    with page.expect_download() as saved:
        page.get_by_role("button", name="Download CSV").click()
    (row,) = csv.DictReader(saved.value.path().read_text("utf-8-sig").splitlines())
    assert (row["name"], row["cache_read"], row["start"]) == ("'=Fix the total", "750000", "2026-03-02T05:00:00+09:00")
    page.locator(".dearest a").click()
    expect(page.get_by_role("heading", name="=Fix the total")).to_be_visible()

    window = {"used_percent": 42, "window_minutes": 10080, "resets_in_seconds": 3600}
    left = {"has_credits": True, "unlimited": False, "balance": "1250.5"}
    count = {"type": "token_count", "info": None, "rate_limits": {"primary": window, "credits": left}}
    append(home / ROLLOUT, {"timestamp": datetime.now(UTC).isoformat(), "type": "event_msg", "payload": count})
    wait_until(lambda: server.get("/api/usage")["limits"])
    spend(ClaudeLog(home, "/work/shop"), "Work now")
    server.wait_for(lambda one: one["cost_usd"], title="Work now")
    page.set_viewport_size({"width": 390, "height": 800})
    page.get_by_role("button", name="Search or jump").click()
    page.get_by_role("dialog").get_by_role("link", name="Usage").click()
    expect(page.locator(".windows")).to_contain_text("Claude Code · current 5-hour block")
    expect(page.locator(".limit")).to_contain_text(re.compile("Codex.* 7-day limit.*42% used"))
    expect(page.locator(".credit")).to_contain_text(re.compile("Codex.* credits left.*1,250.5"))
    page.get_by_role("radio", name="All", exact=True).click()
    for grouping, rows in (("Week", 2), ("Month", 2), ("Project", 2), ("5-hour block", 4), ("Model", 3)):
        page.get_by_role("radio", name=grouping, exact=True).click()
        expect(page.get_by_role("columnheader").first).to_have_text(grouping)
        expect(page.locator("tbody tr")).to_have_count(rows)
    page.get_by_role("link", name="home-made", exact=True).click()
    expect(page.locator("tbody a")).to_have_text(["Try a local model"])
    choose(page, "language", "zh")
    choose(page, "theme", "paper")
    assert page.evaluate(VIOLATIONS) == []
    assert page.locator("main").evaluate("(main) => main.scrollWidth <= main.clientWidth")
