import re

import psutil
import pytest
from playwright.sync_api import expect

from tailtower.demo.claude_log import ClaudeLog
from tailtower.demo.dsh_log import DshLog

pytestmark = pytest.mark.browser

FIRST_VISIBLE_REPLY = """() => {
  const top = document.querySelector(".chat-view section").getBoundingClientRect().top;
  const reply = [...document.querySelectorAll(".markdown")].find((one) => one.getBoundingClientRect().top >= top);
  return [reply.textContent, Math.round(reply.getBoundingClientRect().top)];
}"""


def say(log, numbers):
    for number in numbers:
        log.say(f"reply {number}")
        log.result(log.read("a.py", ""))


def replies(numbers):
    return [f"reply {number}" for number in numbers]


def scroll_to(page, top):
    page.locator(".chat-view section").evaluate("(pane, top) => { pane.scrollTop = top }", top)


@pytest.mark.parametrize("writer", [ClaudeLog, DshLog])
@pytest.mark.motion
def test_a_live_session_is_followed(writer, home, page, show):
    with writer(home, "/work/shop").attach() as log:
        log.prompt("Fix the checkout total")
        show(log)
        status, row, console = page.locator(".status-line"), page.locator(".session-row"), page.locator(".console-view")

        call = log.run("pnpm test")
        expect(status).to_contain_text("Run: pnpm test")
        expect(row).to_contain_text("Working · running pnpm test")
        running_clock = console.locator(".outcome")
        expect(running_clock).to_have_text(re.compile(r"^0:\d\d$"))
        expect(running_clock).not_to_have_text(running_clock.text_content())

        log.result(call, "\x1b[31mFAIL\x1b[0m cart\n10%\r100%", exit_code=3)
        expect(page.get_by_role("button", name="Run pnpm test exit 3")).to_have_attribute("aria-expanded", "false")
        expect(console.locator(".ansi-colour")).to_have_text("FAIL")
        expect(console.locator(".terminal")).to_have_text("FAIL cart\n100%")

        log.result(log.edit("cart.py", "a\nb\nc\n", "b", "x\ny"))
        page.get_by_role("button", name="Edit cart.py").click()
        expect(page.locator(".chat-view .diff pre .added")).to_have_text(["+x", "+y"])

        call = log.run("rm -r build")
        log.ask_permission(call)
        expect(status).to_contain_text("Needs permission")
        expect(page.locator(".needs-you")).to_contain_text(call.name)
        expect(page).to_have_title("(1) tailtower")

        log.approve(call)
        log.result(call)
        log.end("| Cart | Total |\n|---|---|\n| one | **30.30** |")
        expect(page.get_by_role("cell", name="30.30")).to_be_visible()
        expect(status).to_contain_text("Ready")
        expect(page.locator(".needs-you")).to_have_count(0)


def test_a_background_job_shows_its_output_as_it_comes(log, page, show):
    call, output = log.start_job("pnpm dev", "Start the server")
    output.write_text("compiling\n")
    show(log)
    expect(page.locator(".jobs")).to_contain_text("compiling")
    with output.open("a") as file:
        file.write("listening\n")
    expect(page.locator(".jobs")).to_contain_text("listening")
    log.finish_job(call, exit_code=2)
    expect(page.locator(".jobs")).to_have_count(0)
    expect(page.locator(".block")).to_contain_text("exit 2")
    expect(page.locator(".block")).to_contain_text("listening")


def test_a_restart_looks_stale_and_leaves_no_gap_or_repeat(log, server, start_again, page, show):
    say(log, range(3))
    show(log)
    expect(page.locator(".link")).to_have_text("Live")
    server.stop()
    say(log, range(3, 6))
    expect(page.get_by_text("No word from tailtower since")).to_be_visible()
    expect(page.locator(".workbench")).to_have_css("filter", "grayscale(1)")
    start_again()
    say(log, range(6, 9))
    expect(page.locator(".link")).to_have_text("Live")
    say(log, range(9, 12))
    expect(page.locator(".markdown")).to_have_text(replies(range(12)))
    expect(page.locator(".workbench")).to_have_css("filter", "none")


def test_a_server_that_hangs_looks_stale(log, server, page, show):
    show(log)
    expect(page.locator(".link")).to_have_text("Live")
    psutil.Process(server.process.pid).suspend()
    try:
        say(log, range(2))
        expect(page.locator(".link")).to_have_text("Offline", timeout=40_000)
    finally:
        psutil.Process(server.process.pid).resume()
    expect(page.locator(".link")).to_have_text("Live")
    expect(page.locator(".markdown")).to_have_text(replies(range(2)))


def test_a_stream_that_is_held_back_gives_way_to_polling(log, page, show):
    # Without shared workers the tab reads the stream itself, where the test can hold it.
    page.add_init_script("delete window.SharedWorker")
    page.route("**/api/stream*", lambda route: None)
    show(log)
    expect(page.locator(".link")).to_have_text("Polling")
    say(log, range(2))
    expect(page.locator(".markdown")).to_have_text(replies(range(2)))
    page.unroute_all()
    expect(page.locator(".link")).to_have_text("Live")
    say(log, range(2, 4))
    expect(page.locator(".markdown")).to_have_text(replies(range(4)))


def test_seven_tabs_each_follow_their_own_session(home, context, show):
    tabs = {ClaudeLog(home, "/work/shop"): context.new_page() for _ in range(7)}
    for log, tab in tabs.items():
        log.prompt("Count")
        show(log, tab)
    for number, log in enumerate(tabs):
        say(log, [number])
    for number, tab in enumerate(tabs.values()):
        expect(tab.locator(".markdown")).to_have_text(replies([number]))
        expect(tab.locator(".link")).to_have_text("Live")


@pytest.mark.motion
def test_a_reader_further_up_is_not_moved(log, server, start_again, page, show):
    say(log, range(120))
    show(log)
    expect(page.get_by_text("reply 119")).to_be_in_viewport()
    scroll_to(page, 300)
    expect(page.get_by_role("button", name="Jump to latest")).to_be_visible()
    place = page.evaluate(FIRST_VISIBLE_REPLY)

    say(log, range(120, 130))
    expect(page.get_by_text("reply 129")).to_be_attached()
    assert page.evaluate(FIRST_VISIBLE_REPLY) == pytest.approx(place, abs=2)

    server.stop()
    say(log, range(130, 200))
    start_again()
    expect(page.get_by_text("reply 199")).to_be_attached()
    assert page.evaluate(FIRST_VISIBLE_REPLY) == pytest.approx(place, abs=2)

    page.get_by_role("button", name="Jump to latest").click()
    say(log, [200])
    expect(page.get_by_text("reply 200")).to_be_in_viewport()


def test_older_events_load_above_what_is_being_read(log, page, show):
    say(log, range(70))
    show(log)
    expect(page.get_by_text("reply 0", exact=True)).to_have_count(0)
    move_up = (
        f"() => {{ document.querySelector('.chat-view section').scrollTop = 100; return ({FIRST_VISIBLE_REPLY})() }}"
    )
    while (first := page.locator(".markdown").first.text_content()) != "reply 0":
        place = page.evaluate(move_up)
        expect(page.locator(".markdown").first).not_to_have_text(first)
        assert page.evaluate(FIRST_VISIBLE_REPLY) == pytest.approx(place, abs=2)
    expect(page.locator(".markdown")).to_have_text(replies(range(70)))


def test_following_holds_only_the_newest_events(log, page, show):
    show(log)
    for start in range(0, 400, 50):
        say(log, range(start, start + 50))
        expect(page.get_by_text(f"reply {start + 49}")).to_be_in_viewport()
    # Only when all that the page holds is drawn does it ask for more.
    asked = []
    page.route("**/events?*before=*", lambda route: asked.append(route.request.url))
    while not asked:
        scroll_to(page, 0)
    held = page.locator(".markdown").all_text_contents()
    assert 90 < len(held) <= 150
    assert held == replies(range(400 - len(held), 400))
