import re
import shutil

import pytest
from playwright.sync_api import expect

from tailtower.demo.claude_log import ClaudeLog
from tests.needs import ROOT

pytestmark = pytest.mark.browser

MARKUP = """<img src=x onerror="window.ran = 1"><script>window.ran = 1</script>

[one](javascript:window.ran=1) [two](JaVaScRiPt&#58;window.ran=1) <javascript:window.ran=1> [three](data:text/html,x)
![a chart](https://example.com/chart.png) <b>bold</b> &lt;i&gt; [docs](https://example.com/docs)"""


def test_text_from_a_log_stays_text(log, page, show):
    log.title(MARKUP)
    log.think(MARKUP)
    log.result(log.run(MARKUP), f"{MARKUP}\x1b]8;;javascript:window.ran=1\x07link\x1b]8;;\x07")
    log.result(log.create("<img src=x>.html", MARKUP))
    log.end(MARKUP)
    log.prompt(MARKUP)
    log.end(">" * 7000 + " deep")
    show(log)
    expect(page.get_by_text("deep")).to_be_attached()
    page.locator(".group-line").click()
    for fold in page.locator("button.fold-line").all():
        fold.click()
    expect(page.locator("[data-kind=reply]").first).to_contain_text("[image: a chart] <b>bold</b> <i> docs")
    expect(page.locator("body :is(img, script, b, i, iframe)")).to_have_count(0)
    links = page.locator("main a").evaluate_all("(links) => links.map((a) => `${a.href} ${a.rel}`)")
    assert set(links) == {"https://example.com/docs noopener noreferrer"}
    assert page.evaluate("window.ran") is None


def test_clipped_output_comes_whole_on_request(log, page, show):
    log.result(log.run("seq 3000"), "\n".join(f"line {number}" for number in range(3000)))
    show(log)
    console = page.locator(".console-view")
    expect(console).to_contain_text("line 2999")
    expect(console).not_to_contain_text("line 1500")
    console.locator(".unfold").click()
    console.get_by_role("button", name="Show all").click()
    expect(console).to_contain_text("line 1500")


def test_what_happens_to_a_session_is_marked(log, page, show):
    show(log)
    log.result(log.run("make"))
    log.set_mode("bypassPermissions")
    log.compact()
    with log.path.open("ab") as file:
        file.write(b"{not json\n")
    log.fail(429)
    marks = ["Switched to BYPASS", re.compile(r"compacted · [\d.]+K → 19.3K"), "malformed", "rate limited (HTTP 429)"]
    expect(page.locator(".chat-view .marker")).to_contain_text(marks)
    expect(page.locator(".session-header")).to_contain_text("1 unreadable line")
    expect(page.locator(".fact-permissions")).to_contain_text(re.compile("BYPASS.*bypassPermissions"))


def test_a_forks_copied_history_is_set_apart(log, page, show):
    log.end("Said before the fork")
    fork = log.fork()
    fork.prompt("Try another way")
    fork.end("Said after it")
    show(fork)
    expect(page.locator(".inherited .markdown")).to_have_text(["Said before the fork"])
    expect(page.locator(".inherited").last).to_contain_text("All above was copied from another session")


def test_cost_is_an_estimate_and_an_unknown_model_is_unpriced(home, log, server, page, show):
    log.end()
    show(log)
    cost = page.locator(".fact-cost")
    expect(cost.locator(".value")).to_have_text(f"${server.wait_for(state='ready')['cost_usd']:.2f}")
    cost.hover()
    date = server.get("/api/info")["prices_date"]
    expect(cost.get_by_text(f"An estimate at API list prices as of {date}")).to_be_visible()
    unknown = ClaudeLog(home, "/work/shop", model="home-made-7b")
    unknown.prompt("Hello")
    unknown.end()
    show(unknown)
    expect(cost.locator(".value")).to_have_text("unpriced")


def test_a_nickname_is_saved_by_enter_but_not_by_an_input_methods_enter(log, server, page, show):
    show(log)
    page.get_by_role("button", name="Set a nickname").click()
    field = page.get_by_label("Nickname", exact=True)
    field.fill("jie")
    field.dispatch_event("keydown", {"key": "Enter", "isComposing": True})
    field.dispatch_event("keydown", {"key": "Enter", "keyCode": 229})
    page.wait_for_timeout(300)
    assert server.get(f"/api/sessions/{log.id}")["nickname"] is None
    field.fill("结账")
    field.press("Enter")
    expect(page.get_by_role("heading", name="结账")).to_be_visible()
    expect(page.locator(".session-row")).to_contain_text("结账")


@pytest.mark.parametrize("locale", ["zh-CN"])
def test_chinese_follows_the_browser_until_switched(log, page, show):
    log.run("make")
    show(log)
    expect(page.locator(".status-line")).to_contain_text("运行：make · 第 1 步")
    expect(page.locator("html")).to_have_attribute("lang", "zh-CN")
    page.get_by_role("button", name="EN", exact=True).click()
    page.reload()
    expect(page.locator(".status-line")).to_contain_text("Run: make · step 1")


def test_a_bad_privacy_pattern_shows_its_reason_and_a_good_one_applies(home, log, server, page, show):
    show(log)
    config = home / ".config/tailtower/config.toml"
    config.parent.mkdir(parents=True, exist_ok=True)
    config.write_text("[privacy]\npatterns = ['checkout(']\n")
    expect(page.get_by_text("privacy.patterns has a pattern")).to_be_visible()
    config.write_text("[privacy]\npatterns = ['checkout']\n")
    expect(page.locator(".prompt")).to_contain_text("Fix the")
    expect(page.locator("body")).not_to_contain_text("checkout")
    expect(page.locator(".notice")).to_have_count(0)


def test_a_shut_privacy_door_replaces_the_session_with_its_reason(log, server, page):
    # No input is known that makes masking fail, so the server's answer is a stand-in.
    page.add_init_script("delete window.SharedWorker")
    page.route("**/api/**", lambda route: route.fulfill(status=503, json={"error": "Masking failed"}))
    page.goto(server.url)
    expect(page.get_by_text("Masking failed")).to_be_visible()
    page.unroute_all()
    expect(page.get_by_role("heading", name="Fix the checkout total")).to_be_visible()


@pytest.mark.parametrize("recording", ["claude/api-errors", "claude/basic-tools", "claude/background-work"])
def test_the_status_line_is_the_servers_in_the_pages_words(recording, home, request, page):
    shutil.copytree(ROOT / "tests/recordings" / recording / "home", home, dirs_exist_ok=True)
    server = request.getfixturevalue("server")
    page.goto(f"{server.address}/sessions/{server.wait_for(parent=None, empty=False)['id']}#token={server.token}")
    expect(page.locator(".entry").first).to_be_attached()
    expect(page.locator(".indexing")).to_have_count(0)
    for session in server.get("/api/sessions")["sessions"]:
        page.locator(f".picker a[href$='{session['native_id']}']").click()
        expect(page.locator(".status-line")).to_contain_text(session["status"]["line"][2:])
