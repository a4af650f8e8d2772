"""The static site: a short recording of the real demo, served as plain files under a sub-path."""

import getpass
import gzip
import json
import re
import socket
import subprocess
import sys
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tailtower.server.static import FOLDER
from tests.browser.chromium import PHONE
from tests.browser.test_arcade import PICTURES, turn_to
from tests.browser.test_looks import VIOLATIONS, add_axe
from tests.conftest import make_home
from tests.needs import ROOT, missing
from tests.support.server import wait_until

pytestmark = pytest.mark.browser

BUILD = [sys.executable, ROOT / "scripts" / "build_site.py"]
INSTALL_URL = "https://example.org/install"
SUB_PATH = "some/where"


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    if not (ROOT / "web" / "node_modules" / "vite").exists():
        missing("needs the page's tools: run scripts/test.py, which fetches them")
    root = tmp_path_factory.mktemp("host")
    with pytest.MonkeyPatch.context() as monkeypatch:
        make_home(tmp_path_factory.mktemp("builder") / "home", monkeypatch)
        subprocess.run([*BUILD, root / SUB_PATH, "--seconds", "3", "--install-url", INSTALL_URL], check=True)
    return root


@pytest.fixture
def site(files, context):
    """Its address. No request may fail or leave the sub-path, and nothing may be written to the console."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=files)) as host:
        threading.Thread(target=host.serve_forever, args=(0.02,)).start()
        address, faults = f"http://127.0.0.1:{host.server_port}/{SUB_PATH}/", []
        context.on("console", lambda message: faults.append(message.text))
        context.on("requestfailed", lambda request: "ABORTED" in request.failure or faults.append(request.url))
        context.on("response", lambda got: (got.status < 400 and got.url.startswith(address)) or faults.append(got.url))
        yield address
        host.shutdown()
    assert faults == []


@pytest.mark.motion
def test_it_plays_through_the_real_page(site, page):
    # A visitor comes weeks after the build.
    page.add_init_script("{ const now = Date.now; Date.now = () => now() + 40 * 86_400_000 }")
    page.goto(site)
    expect(page.locator(".link")).to_have_text("Recording")
    expect(page.get_by_role("link", name="Install tailtower")).to_have_attribute("href", INSTALL_URL)
    pane = page.get_by_role("article", name="Fix checkout totals")
    expect(pane.locator(".doing")).to_contain_text(re.compile(r"\D0:\d\d$"))
    expect(pane.locator(".tail")).to_be_visible()
    # Clocks aside, the wall moves on, and then starts over.
    seen = []

    def has_looped():
        shown = re.sub(r"\d+:\d\d", "", "".join(page.locator(".doing, .scoreboard").all_text_contents()))
        seen.extend([shown] if [shown] != seen[-1:] else [])
        return len(set(seen)) < len(seen)

    wait_until(has_looped)

    # A card that has just moved ignores a press.
    approve, refusal = page.get_by_role("button", name="Approve once"), page.locator(".request-alert")
    wait_until(lambda: approve.click() or refusal.count())
    expect(refusal).to_contain_text("Nothing was sent. This is a recording")

    pane.get_by_role("link", name="Fix checkout totals").click()
    expect(page).to_have_url(re.compile(f"^{site}#/sessions/claude:"))
    page.reload()
    expect(page.locator(".pane-editor .cm-content")).to_contain_text("coupon")
    expect(page.locator(".pane-console")).to_contain_text("pnpm")
    page.get_by_role("treeitem", name="package.json").click()
    expect(page.locator(".pane-editor .cm-content")).to_contain_text('"scripts"')
    page.locator("h1 + button").click()
    page.locator(".renaming input").fill("Mine")
    page.keyboard.press("Enter")
    expect(page.locator(".renaming [role=alert]")).to_contain_text("This is a recording")
    page.go_back()

    page.get_by_role("button", name="A game?").first.click()
    page.get_by_role("button", name="Play on").click()
    page.get_by_role("button", name="Hand back").click()
    turn_to(page.locator(".arcade"), "blocks")
    wait_until(lambda: page.locator(".arcade canvas").evaluate(PICTURES) > 1)
    page.get_by_role("button", name="Settings").click()
    page.get_by_role("radio", name="Paper").click()
    expect(page.locator("html")).to_have_attribute("data-theme", "paper")


@pytest.mark.parametrize(("device", "locale"), [(PHONE | {"timezone_id": "Asia/Shanghai"}, "zh-CN")])
def test_reports_and_refusals_on_a_phone(site, page):
    page.goto(f"{site}#/search?q=导出")
    expect(page.locator(".hit mark").first).to_have_text("导出")
    page.locator(".query input").fill("cart/total.ts")
    expect(page.locator(".hit mark").first).to_have_text("cart/total.ts")
    page.locator(".query input").fill("zebra")
    expect(page.locator(".callout")).to_contain_text("录像中只有几个")
    page.goto(f"{site}#/usage?days=7")
    expect(page.locator(".usage tbody a").first).to_have_attribute("href", re.compile("^#/usage.*since="))
    page.goto(f"{site}#/board")
    page.get_by_role("radio", name="离开期间").click()
    expect(page.locator(".digest")).to_contain_text("Fix checkout totals")
    page.keyboard.press("Alt+n")
    expect(page.get_by_role("dialog")).to_contain_text("这是录像")
    page.keyboard.press("Escape")
    add_axe(page)
    assert page.evaluate(VIOLATIONS.replace("axe.run(", "axe.run('.site-line', ")) == []
    assert page.evaluate("navigator.serviceWorker.getRegistrations()") == []


def test_the_recording_holds_nothing_of_this_machine(files):
    packed = (files / SUB_PATH / "recording.bin").read_bytes()
    text = gzip.decompress(packed).decode()
    fields = []
    for line in text.split("\n"):
        json.loads(line, object_pairs_hook=fields.extend)
    assert {value for name, value in fields if name == "pid"} == {None}
    assert {"token", "cpu", "memory_total", "meters"}.isdisjoint(name for name, _ in fields)
    assert "/home/demo/work/storefront" in text
    assert re.findall(r"(?<![\w.])[/-](?:tmp|var|Users|home(?![/-]demo))[/-][\w-]+", text) == []
    assert [path for path in (ROOT, Path(sys.prefix), files.parent) if str(path) in text] == []
    assert re.findall(r"tt_[\w-]{20}", text) == []
    for name in map(re.escape, (getpass.getuser(), socket.gethostname())):
        # As a whole value, a home or a login. A name such as "dev" is also a word of the demo.
        assert re.findall(rf':"{name}"|(?:"|/home|/Users)/{name}\b|\b{name}@|@{name}\b', text) == []
    assert len(packed) < 120_000


def test_the_product_has_none_of_it(files):
    def mentions(folder):
        return any(b"recording.bin" in script.read_bytes() for script in folder.glob("assets/*.js"))

    assert (mentions(files / SUB_PATH), mentions(FOLDER)) == (True, False)


def test_the_licences_travel_with_it(files):
    assert "SIL Open Font License" in (files / SUB_PATH / "licences.txt").read_text("utf-8")


def test_a_folder_with_other_files_is_left_alone(tmp_path):
    (tmp_path / "index.html").write_text("mine")
    done = subprocess.run([*BUILD, tmp_path], capture_output=True, text=True, check=False)
    assert (done.returncode, (tmp_path / "index.html").read_text()) == (2, "mine")
    assert "name a new or empty folder" in done.stderr
