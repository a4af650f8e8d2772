import pytest
from playwright.sync_api import expect

from tests.support.server import run

pytestmark = pytest.mark.browser


def work(log):
    log.think("Where is the total?")
    log.result(log.read("cart.py", "a\nb\nc\n"))
    log.result(log.run("pytest"), "1 failed", exit_code=1)
    log.result(log.edit("cart.py", "a\nb\nc\n", "b", "x\ny"))
    call, subagent = log.delegate("Check the tax", "Is the tax right?")
    subagent.end("It is")
    log.result(call, "It is")
    return subagent


def test_work_is_grouped_and_a_folded_group_shows_failures_and_subagents(log, page, show):
    subagent = work(log)
    show(log)
    group, lines = page.locator(".group-line"), page.locator(".group .fold-line")
    expect(lines).to_contain_text(["Where is the total?", "cart.py", "pytest", "cart.py", "Check the tax"])
    log.end("Mended")
    expect(lines).to_contain_text(["exit 1", "Check the tax"])
    expect(lines).to_have_count(2)
    for part in ("4 calls, 1 thought", "+2 −1", "1 failed"):
        expect(group).to_contain_text(part)

    group.press("Enter")
    page.locator(".group").get_by_role("button", name="+2 −1", exact=True).last.click()
    expect(page.locator(".pane-editor").get_by_role("button", name="Diff")).to_have_attribute("aria-pressed", "true")

    page.get_by_role("link", name="Open subagent").click()
    expect(page.locator(".prompt")).to_contain_text(["Parent agent"])
    assert subagent.native_id in page.url


def test_the_log_sums_up_each_turn_and_the_export_is_the_commands(log, server, page, show):
    work(log)
    log.end("Mended")
    log.prompt("Now the tax")
    log.result(log.run("ls"))
    show(log)
    page.get_by_role("button", name="Log", exact=True).click()
    ended, open_turn = page.locator(".turn-card").first, page.locator(".turn-card").last
    expect(open_turn).to_contain_text("Run 1")
    log.result(log.run("pwd"))
    expect(open_turn).to_contain_text("Run 2")
    expect(page.locator(".logged[data-kind=usage]")).to_have_count(7)

    ended.scroll_into_view_if_needed()
    cost = server.get(f"/api/sessions/{log.id}/turns/2")["cost_usd"]
    tools = "Read 1 · Run 1 · Edit 1 · Delegate 1"
    expect(ended.locator("dd")).to_contain_text([log.model, tools, "cart.py +2 −1", "1", "K", f"${cost:.2f}", "s"])
    ended.get_by_role("button", name="Show changes").click()
    expect(page.locator(".changed-file")).to_contain_text("cart.py")

    with page.expect_download() as download:
        page.get_by_role("button", name="Export as Markdown").click()
    assert download.value.suggested_filename == "now-the-tax.md"
    assert download.value.path().read_text("utf-8") == run("export", log.id).stdout

    page.route("**/export", lambda route: route.fulfill(status=500, json={"error": "No room"}))
    page.get_by_role("button", name="Export as Markdown").click()
    expect(page.get_by_text("The export failed: No room")).to_be_visible()


def test_following_takes_the_chat_back_to_its_end_unless_it_is_pinned(log, page, show):
    def say(numbers):
        for number in numbers:
            log.say(f"reply {number}")
            log.result(log.read(f"file{number}.py", "text\n" * 40))

    say(range(10))
    page.clock.install()
    show(log)
    page.get_by_role("button", name="Read file9.py").click()
    say(range(10, 30))
    expect(page.get_by_text("reply 29")).to_be_attached()
    expect(page.get_by_text("reply 29")).not_to_be_in_viewport()
    page.clock.fast_forward(31_000)
    expect(page.get_by_text("reply 29")).to_be_in_viewport()

    pin = page.get_by_role("button", name="Pin")
    pin.click()
    page.get_by_role("button", name="Read file29.py").click()
    say(range(30, 50))
    expect(page.get_by_text("reply 49")).to_be_attached()
    page.clock.fast_forward(31_000)
    expect(page.get_by_text("reply 29")).to_be_in_viewport()
    pin.click()
    expect(page.get_by_text("reply 49")).to_be_in_viewport()


READ_THROUGH = """async (pane, [direction, last]) => {
  const seen = new Set();
  let most = 0;
  while (!seen.has(last)) {
    pane.scrollTop += direction * 500;
    await new Promise(requestAnimationFrame);
    const replies = pane.querySelectorAll(".markdown");
    for (const reply of replies) seen.add(reply.textContent);
    most = Math.max(most, replies.length);
  }
  return [seen.size, most];
}"""


def test_a_long_session_can_be_read_both_ways_with_few_rows_drawn(log, page, show):
    for number in range(250):
        log.say(f"reply {number}")
        log.result(log.read("a.py", ""))
    show(log)
    pane = page.locator(".chat-view section")
    for direction, last in ((-1, "reply 0"), (1, "reply 249")):
        seen, most = pane.evaluate(READ_THROUGH, [direction, last])
        assert seen == 250
        assert most <= 150
