"""Pairing and revoking from the page."""

import pytest
import segno
from playwright.sync_api import expect

from tests.browser.test_looks import VIOLATIONS, add_axe
from tests.support.server import Served

pytestmark = pytest.mark.browser

FLAGS = ("--allow-control", "--no-stream-mode", "--public-url", "https://tower.example")
DRAWN = """(qr) => {
  const cells = [...Array(qr.viewBox.baseVal.width).keys()];
  return cells.map((y) => cells.map((x) => +qr.firstChild.isPointInFill(new DOMPoint(x + 0.5, y + 0.5))));
}"""


def test_a_tab_offers_revokes_and_is_remembered(log, context, page):
    dialog = page.get_by_role("dialog", name="Devices")
    rows = dialog.get_by_role("listitem")

    def pair(name):
        code = dialog.locator(".to-type").text_content().partition("=")[2]
        server.client.post("/api/pair", json={"name": name}, headers={"Authorization": f"Bearer {code}"})

    with Served(*FLAGS) as server:
        page.goto(server.url)
        page.get_by_role("button", name="Settings", exact=True).click()
        page.get_by_role("button", name="Devices").click()
        dialog.get_by_role("button", name="Pair to watch").click()
        link = dialog.locator(".to-type").text_content()
        assert link.startswith("https://tower.example/#pair=")
        assert dialog.locator(".qr").evaluate(DRAWN) == [list(row) for row in segno.make_qr(link).matrix_iter()]

        pair("Mistake")
        dialog.get_by_role("button", name="Revoke").click()
        expect(rows).to_have_count(0)
        expect(dialog.locator(".qr")).to_have_count(0)
        dialog.get_by_role("button", name="Pair to watch").click()
        pair("<b>Phone</b>")
        expect(rows).to_contain_text(["<b>Phone</b>read-onlyLast seen now"])
        expect(dialog.locator(".qr")).to_have_count(0)
        dialog.get_by_role("button", name="Remember this browser").click()
        expect(rows.first).to_contain_text("Chrome on")
        expect(rows.first).to_contain_text("this onecontrol")
        dialog.get_by_role("button", name="Pair with control").click()
        expect(dialog).to_contain_text("Whoever opens it can steer")
        add_axe(page)
        assert page.evaluate(VIOLATIONS) == []
        dialog.get_by_role("button", name="Revoke").click()
        expect(rows).to_have_count(1)

        other = context.new_page()
        other.goto(f"{server.address}/#token={server.get('/api/read-token')['token']}")
        expect(other.get_by_role("button", name="Actions", exact=True)).to_be_visible()
        kept = other.evaluate("JSON.stringify(localStorage)")
        assert server.token not in kept
        assert "tailtower.token" not in kept

        dialog.get_by_role("button", name="Sign out").click()
        for tab in (page, other):
            expect(tab.get_by_role("heading", name="Sign in")).to_be_visible()
        assert server.get("/api/pairings")["browsers"] == []
