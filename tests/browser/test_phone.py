"""A paired phone, behind a proxy and over plain http, where a page has no secure context."""

import pytest
from playwright.sync_api import expect

from tests.browser.asker import asking
from tests.browser.chromium import PHONE
from tests.browser.proxy import Proxy
from tests.browser.test_following import replies, say
from tests.browser.test_lock import UNLOCK
from tests.browser.test_looks import VIOLATIONS, add_axe
from tests.support.server import Served, wait_until

pytestmark = pytest.mark.browser

ALLOW = {"behavior": "allow"}
TEN_MINUTES_PASS = "() => { const now = Date.now; Date.now = () => now() + 600_000 }"
WAKE = "document.dispatchEvent(new Event('visibilitychange'))"
ONLINE = "dispatchEvent(new Event('online'))"
# The page's own timers would take 7 s or more to find a stream dead.
BEFORE_ANY_TIMER = 6000


@pytest.fixture
def device():
    return PHONE


@pytest.fixture
def proxy():
    with Proxy() as proxy:
        yield proxy


def pairing_link(server, control):
    return server.client.post("/api/pairings/offer", json={"control": control}).json()["link"]


def approve(page, agent):
    page.get_by_role("button", name="Approve once").tap()
    assert agent.decision() == ALLOW
    expect(page.locator(".request")).to_have_count(0)


def test_it_follows_and_approves_through_sleep_silence_and_buffering(home, proxy, page):
    with asking(home, "--no-stream-mode", "--public-url", proxy.address) as (server, start):
        proxy.target, agent = server.port, start("Count")
        link, said = page.locator(".link"), page.locator(".markdown")
        draft = page.get_by_role("textbox", name="Message")
        page.goto(pairing_link(server, control=True))
        expect(link).to_have_text("Live")
        assert not page.evaluate("isSecureContext")
        draft.fill("Half a thought")
        say(agent.log, range(2))
        expect(said).to_have_text(replies(range(2)))

        for count, event in enumerate((WAKE, ONLINE), 2):
            proxy.go_silent()
            proxy.come_back()
            say(agent.log, [count])
            page.evaluate(event)
            expect(said).to_have_text(replies(range(count + 1)), timeout=BEFORE_ANY_TIMER)

        proxy.go_silent()
        say(agent.log, range(4, 6))
        agent.ask(command="make one")
        page.evaluate(TEN_MINUTES_PASS)
        page.evaluate(WAKE)
        expect(page.get_by_text("No word from tailtower since")).to_be_visible(timeout=BEFORE_ANY_TIMER)
        expect(page.locator(".workbench")).to_have_css("filter", "grayscale(1)")
        wait_until(lambda: any("/stream" in path for path in proxy.lost))
        proxy.come_back()
        expect(link).to_have_text("Live")
        approve(page, agent)
        expect(said).to_have_text(replies(range(6)))

        proxy.buffers = True
        page.evaluate(ONLINE)
        expect(link).to_have_text("Polling")
        say(agent.log, range(6, 8))
        agent.ask(command="make two")
        approve(page, agent)
        expect(said).to_have_text(replies(range(8)))

        # A lost read would hold up the session's next load for 30 s.
        proxy.loses = "/events"
        proxy.lost.clear()
        wait_until(lambda: proxy.lost)
        proxy.buffers, proxy.loses = False, None
        say(agent.log, [8])
        page.evaluate(ONLINE)
        expect(said).to_have_text(replies(range(9)), timeout=BEFORE_ANY_TIMER)
        expect(link).to_have_text("Live")
        say(agent.log, [9])
        expect(said).to_have_text(replies(range(10)))
        expect(draft).to_have_value("Half a thought")
        # A phone zooms in on a field with smaller text, and its keyboard takes half the screen.
        expect(draft).to_have_css("font-size", "16px")
        agent.ask(command="make three")
        expect(page.locator(".asked-command")).to_be_visible()
        draft.tap()
        page.set_viewport_size({"width": 390, "height": 420})
        expect(draft).to_be_in_viewport(ratio=1)


def test_a_pairing_is_used_once_is_raised_to_control_outlasts_a_restart_and_is_revoked(home, proxy, context, page):
    flags = ("--no-stream-mode", "--public-url", proxy.address)
    paste = page.get_by_label("paste the")
    with asking(home, *flags) as (server, start):
        proxy.target, agent = server.port, start("Count")
        page.goto(proxy.address)
        expect(page.get_by_text("tailtower pair", exact=True)).to_be_visible()
        link = pairing_link(server, control=False)
        paste.fill(link.partition("#pair=")[2])
        paste.press("Enter")
        expect(page.get_by_role("heading", name="Count")).to_be_visible()
        page.goto(link)
        expect(page.get_by_text("used or too old")).to_be_visible()
        assert "#" not in page.url

        page.get_by_role("button", name="Actions (locked)").tap()
        expect(page.get_by_role("dialog")).to_contain_text("paired only to watch")
        page.get_by_role("button", name="Copy the command").tap()
        assert page.evaluate("String(getSelection())") == "tailtower pair --control"
        paste.fill(pairing_link(server, control=True))
        paste.press("Enter")
        expect(page.get_by_text("paired only to watch")).to_have_count(0)
        page.keyboard.press("Escape")
        assert page.evaluate("localStorage['tailtower.token']") is None
        wait_until(lambda: [one["control"] for one in server.get("/api/pairings")["browsers"]] == [True])

    with Served("--public-url", proxy.address) as server:
        proxy.target = server.port
        page.goto(f"{proxy.address}/sessions/{agent.id}")
        unlock = f"Locked. To unlock: {UNLOCK.format(server.port)} --public-url same"
        expect(page.get_by_role("button", name="Actions (locked)")).to_have_attribute("title", unlock)

    with asking(home, *flags) as (server, start):
        proxy.target, agent = server.port, start("Count again")
        page.goto(f"{proxy.address}/inbox")
        agent.ask(command="make")
        approve(page, agent)

        server.client.post("/api/pairings/revoke", json={"id": server.get("/api/pairings")["browsers"][0]["id"]})
        expect(page.get_by_text("pairing was revoked")).to_be_visible()
        expect(page.get_by_text("Count again")).to_have_count(0)
        add_axe(page)
        assert page.evaluate(VIOLATIONS) == []
