import gzip
import re

import pytest
from playwright.sync_api import expect

from tailtower.demo.claude_log import ClaudeLog
from tests.needs import ROOT, missing
from tests.support.server import wait_until

pytestmark = pytest.mark.browser

AXE = ROOT / "web/node_modules/axe-core/axe.min.js"
BUILT = ROOT / "src/tailtower/server/page"
THEMES = ["matrix", "amber", "red", "ice", "dracula", "neon", "paper"]
CODE = 'def total(cart: list[int]) -> int:\n    # In cents\n    return round(sum([(1 + 2)]) * len("a"))\n'

VIOLATIONS = """async () => (await axe.run({ resultTypes: ["violations"] })).violations
  .flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html.slice(0, 120)} ${node.failureSummary}`))"""

# axe passes no judgement on text over a gradient or under an overlay. This paints the backgrounds in order.
LEAST_CONTRAST = """() => {
  const canvas = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  const paint = (colour) => {
    canvas.fillStyle = colour;
    canvas.fillRect(0, 0, 1, 1);
    const linear = (v) => (v <= 0.04045 ? v / 12.92 : ((v + 0.055) / 1.055) ** 2.4);
    const [r, g, b] = [...canvas.getImageData(0, 0, 1, 1).data].map((v) => linear(v / 255));
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
  };
  const parent = (e) => e.parentElement ?? e.getRootNode().host;
  const behind = (e) => (parent(e) && behind(parent(e)), paint(getComputedStyle(e).backgroundColor));
  return withText().filter((e) => !e.closest(":disabled"))
    .map((e) => [behind(e) / paint(getComputedStyle(e).color), e.outerHTML.slice(0, 200)])
    .map(([ratio, html]) => [Math.max(ratio, 1 / ratio), html])
    .sort((a, b) => a[0] - b[0])[0];
}"""
WITH_TEXT = """
const within = (root) =>
  [...root.querySelectorAll("*")].flatMap((e) => [e, ...(e.shadowRoot ? within(e.shadowRoot) : [])]);
window.withText = () =>
  within(document.body).filter((e) => e.checkVisibility() && [...e.childNodes].some((node) => node.data?.trim()));
"""
CUT_OFF = """() => [...document.querySelectorAll(":is(.top-bar, .session-header, .pane-bar, .pane-tabs) button")]
  .filter((e) => e.checkVisibility())
  .map((e) => [e, e.closest(".pane-tools, .pane") ?? document.body])
  .filter(([e, room]) => e.getBoundingClientRect().right > room.getBoundingClientRect().right + 1)
  .map(([e]) => e.outerHTML)"""


@pytest.fixture
def busy(home, page, show):
    """A session on the page with one of most things, standing still."""
    workspace = home / "shop"
    workspace.mkdir()
    (workspace / "cart.py").write_text(CODE)
    page.add_init_script(WITH_TEXT)
    with ClaudeLog(home, workspace).attach() as log:
        log.prompt("Fix the checkout total")
        log.title("A title that goes on " * 8)
        colours = "".join(f"\x1b[{code}mcolour {code} " for code in (*range(30, 38), *range(90, 98)))
        log.result(log.run("make"), colours, exit_code=1)
        log.result(log.edit("cart.py", CODE.replace("round", "int"), "int(sum", "round(sum"))
        log.end("## Done\n\n| a | b |\n|--|--|\n| `1` | [two](https://example.com) |")
        log.prompt("Go on")
        log.set_mode("bypassPermissions")
        log.ask_permission(log.run("echo " + "long" * 100))
        show(log)
        expect(page.locator(".needs-you")).to_be_visible()
        expect(page.locator(".cm-line").first).to_be_visible()
        yield log


def add_axe(page):
    if not AXE.exists():
        missing("axe-core is not installed: run `uv run npm --prefix web ci`")
    page.evaluate(AXE.read_text(encoding="utf-8"))


def choose(page, name, value):
    """As another tab would."""
    page.evaluate(
        "([key, value]) => { localStorage[key] = value; dispatchEvent(new StorageEvent('storage', { key })) }",
        [f"tailtower.{name}", value],
    )
    page.evaluate("() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")


def test_every_theme_passes_axe_and_colours_the_code_its_own_way(busy, page):
    add_axe(page)
    looks = set()
    for theme in THEMES:
        choose(page, "theme", theme)
        expect(page.locator("html")).to_have_attribute("data-theme", theme)
        assert page.evaluate(VIOLATIONS) == [], theme
        ratio, html = page.evaluate(LEAST_CONTRAST)
        assert ratio >= 4.5, (theme, html)
        samples = (page.locator(".cm-line").get_by_text(text, exact=True).first for text in ("def", "["))
        samples = (*samples, page.locator(".pane-console").get_by_text("colour 34"))
        looks |= {(place, one.evaluate("(e) => getComputedStyle(e).color")) for place, one in enumerate(samples)}
    assert len(looks) == 3 * len(THEMES)


def test_the_dialogs_the_strips_and_the_tabs_pass_axe(busy, page):
    add_axe(page)
    for theme, name in zip(
        THEMES[3:], ("Settings", "Jump to anything", "All agents", "Keyboard shortcuts"), strict=True
    ):
        choose(page, "theme", theme)
        page.keyboard.press("Alt+a") if name == "All agents" else page.get_by_role("button", name=name).click()
        expect(page.get_by_role("dialog", name=name)).to_be_visible()
        assert page.evaluate(VIOLATIONS) == [], name
        page.keyboard.press("Escape")
    for width, sign in ((900, ".pane-tree > .strip"), (390, ".pane-tabs")):
        page.set_viewport_size({"width": width, "height": 900})
        expect(page.locator(sign)).to_be_visible()
        assert page.evaluate(VIOLATIONS) == [], width


def test_every_width_fits_in_both_languages_and_no_text_is_tiny(busy, page):
    for language in ("en", "zh"):
        for width in (390, 720, 900, 1100, 1440, 2560):
            page.set_viewport_size({"width": width, "height": 900})
            choose(page, "language", language)
            assert page.evaluate(CUT_OFF) == [], (language, width)
            for part in (".status-line", ".fact-context", ".fact .tier", ".link", "h1"):
                expect(page.locator(part)).to_be_in_viewport(ratio=0.99)
    choose(page, "zoom", "90")
    assert page.evaluate("Math.min(...withText().map((e) => parseFloat(getComputedStyle(e).fontSize)))") == 11


@pytest.mark.motion
def test_effects_play_when_asked_and_stop_when_they_should(log, page, show):
    page.add_init_script("window.played = []; addEventListener('animationstart', (e) => played.push(e.animationName))")
    show(log)
    assert "boot-scan" in page.evaluate("played")
    log.result(log.run("make"), exit_code=1)
    wait_until(lambda: "glitch" in page.evaluate("played"))

    page.get_by_role("button", name="Settings").click()
    settings, rain = page.get_by_role("dialog"), page.locator(".top-bar canvas")
    for name in ("Rain", "Glitch", "Typing cursor", "Edit heat", "Sparkline", "Boot sequence"):
        settings.get_by_role("switch", name=name).click()
    settings.get_by_role("radio", name="Amber").click()
    expect(rain).to_be_visible()
    page.emulate_media(reduced_motion="reduce")
    expect(rain).to_have_count(0)
    page.emulate_media(reduced_motion="no-preference")
    expect(rain).to_be_visible()
    # A headless browser hides no tab, so this is a stand-in.
    hide = "(value) => { Object.defineProperty(document, 'hidden', { value, configurable: true }); "
    hide += "document.dispatchEvent(new Event('visibilitychange')) }"
    page.evaluate(hide, True)
    expect(rain).to_have_count(0)
    page.evaluate(hide, False)
    expect(rain).to_be_visible()
    settings.get_by_role("slider", name="Strength").fill("0")
    expect(page.locator("html[data-motion], canvas")).to_have_count(0)
    settings.get_by_role("slider", name="Strength").fill("100")

    page.evaluate("sessionStorage.clear()")
    page.reload()
    expect(rain).to_be_visible()
    expect(page.locator("html")).to_have_attribute("data-theme", "amber")
    expect(page.locator(".entry").first).to_be_attached()
    log.result(log.run("make again"), "broken again", exit_code=1)
    expect(page.locator(".pane-console")).to_contain_text("broken again")
    assert not {"boot-scan", "glitch"} & set(page.evaluate("played"))


@pytest.mark.motion
def test_the_first_screen_needs_under_150_kb_of_script(log, page, show):
    show(log)
    loaded = page.evaluate("performance.getEntriesByType('resource').map(({ name }) => name)")
    names = {found[0] for url in loaded if (found := re.search(r"[^/]+\.js$", url))}
    scripts = {BUILT / "assets" / name for name in names} | set(BUILT.glob("assets/worker-*.js"))
    assert len(scripts) >= 2
    assert sum(len(gzip.compress(script.read_bytes())) for script in scripts) < 150_000
