"""The page as an installed app. Only the full Chromium judges that: its headless shell approves of anything."""

import os
import struct

import pytest
from playwright.sync_api import expect

from tests.browser.chromium import LOOPBACK_ONLY, PHONE
from tests.browser.proxy import Proxy
from tests.needs import program
from tests.support.server import Served, wait_until

pytestmark = pytest.mark.browser

IN_BACKGROUND = """Object.defineProperty(document, "hidden", { value: true });
document.dispatchEvent(new Event("visibilitychange"))"""
SHOWN = "navigator.serviceWorker.ready.then((one) => one.getNotifications()).then((all) => all.map((one) => one.body))"


@pytest.fixture
def phone(browser, home, tmp_path):
    """A profile that is kept, since nothing installs from a private window."""
    path = program("chromium", "chromium-browser", "google-chrome", package="chromium")
    environment = {"HOME": str(home), "PATH": os.environ["PATH"]}
    with browser.browser_type.launch_persistent_context(
        tmp_path / "profile", executable_path=path, args=[LOOPBACK_ONLY], env=environment, locale="en-US", **PHONE
    ) as context:
        yield context.pages[0]


def test_it_installs_notifies_and_says_when_the_server_is_out_of_reach(log, phone):
    devtools = phone.context.new_cdp_session(phone)

    def objections():
        return [error["errorId"] for error in devtools.send("Page.getInstallabilityErrors")["installabilityErrors"]]

    with Proxy("127.0.0.1") as proxy:
        with Served() as server:
            proxy.target = server.port
            phone.goto(f"{proxy.address}/service-worker.js")
            assert objections() == ["no-manifest"]
            phone.context.grant_permissions(["notifications"])
            phone.goto(f"{proxy.address}/inbox#token={server.token}")
            assert objections() == []

            manifest = server.get("/app.webmanifest")
            touch_icon = {"src": phone.locator("[rel=apple-touch-icon]").get_attribute("href"), "sizes": "180x180"}
            for icon in (*manifest["icons"], touch_icon):
                width, height = struct.unpack(">II", server.client.get(icon["src"]).content[16:24])
                assert f"{width}x{height}" == icon["sizes"]
            assert {server.client.get(one["url"]).status_code for one in manifest["shortcuts"]} == {200}

            bar = phone.locator("meta[name=theme-color]")
            expect(bar).to_have_attribute("content", manifest["theme_color"])
            phone.get_by_role("button", name="Settings", exact=True).tap()
            phone.get_by_role("radio", name="Paper").tap()
            expect(bar).not_to_have_attribute("content", manifest["theme_color"])
            phone.get_by_role("button", name="Close").tap()
            expect(phone.locator(".top-bar")).to_have_css("background-color", as_rgb(bar.get_attribute("content")))

            phone.evaluate("navigator.serviceWorker.ready")
            phone.get_by_role("switch", name="Notif").tap()
            expect(phone.get_by_role("switch", name="Notif")).to_be_checked()
            phone.evaluate(IN_BACKGROUND)
            log.ask_permission(log.run("make"))
            assert wait_until(lambda: phone.evaluate(SHOWN)) == ["Fix the checkout total · shop · Claude Code"]

        phone.reload()
        expect(phone.get_by_role("heading")).to_have_text("Cannot reach tailtower")
        with Served() as server:
            proxy.target = server.port
            expect(phone.locator(".link")).to_have_text("Live")
    assert phone.evaluate("caches.keys()") == []
    phone.reload()
    expect(phone.get_by_role("heading")).to_have_text("Cannot reach tailtower")


def as_rgb(colour):
    return f"rgb{tuple(bytes.fromhex(colour.removeprefix('#')))}"
