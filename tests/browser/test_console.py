import re

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.browser


def test_long_commands_and_output_fold_and_repeats_merge(log, page, show):
    log.result(log.run("cat <<END\n" + "".join(f"row {n}\n" for n in range(9)) + "END"))
    log.result(log.run("seq 40"), "\x1b[31m" + "".join(f"line {n}.\n" for n in range(40)))
    for attempt in range(3):
        log.result(log.run("curl shop"), f"attempt {attempt}")
    log.result(log.run("curl shop"), "refused", exit_code=7)
    log.run("sleep 9 #\u202e mr")
    show(log)
    heredoc, counting, repeated, failed, running = (page.locator(".block").nth(place) for place in range(5))

    expect(heredoc).not_to_contain_text("row 8")
    heredoc.get_by_role("button", name="+9 lines").click()
    expect(heredoc).to_contain_text("row 8")

    # The colour was set in the part that is folded away.
    expect(counting.locator(".ansi-colour")).to_have_text("\n".join(f"line {n}." for n in range(32, 40)))
    expect(counting.locator(".ansi-colour")).to_have_attribute("style", "color: var(--ansi-1);")
    counting.get_by_role("button", name="+32 lines").click()
    expect(counting).to_contain_text("line 0.")

    expect(failed).to_contain_text("exit 7")
    expect(running).to_contain_text("sleep 9 #\ufffd mr")
    expect(running.locator(".spinner")).to_be_attached()
    expect(running.locator(".outcome")).to_have_text(re.compile(r"^0:\d\d$"))
    expect(page.get_by_text("Command failed")).to_have_count(0)

    expect(repeated.locator(".terminal")).to_have_text("attempt 2")
    repeated.get_by_role("button", name="×3").click()
    expect(page.locator(".block .terminal", has_text="attempt")).to_have_text([f"attempt {n}" for n in range(3)])


def test_the_whole_output_of_one_run_does_not_stand_for_the_next(log, page, show):
    log.result(log.run("make"), "a long line\n" * 2000)
    show(log)
    block = page.locator(".block")
    block.locator(".unfold").click()
    with page.expect_response(re.compile(r"/events/\d+$")):
        block.get_by_role("button", name="Show all").click()
    log.result(log.run("make"), "nothing to do")
    expect(block.locator(".terminal")).to_have_text("nothing to do")


@pytest.mark.motion
def test_a_failure_is_announced_for_a_moment_and_jobs_show_progress(log, page, show):
    call, output = log.start_job("make -j8", "Build")
    output.write_text("[1/40] cc a.c\n")
    show(log)
    console, notice = page.locator(".console-view"), page.get_by_text("Command failed")
    expect(console.locator(".job")).to_contain_text("1/40")
    with output.open("a") as file:
        file.write("[\x1b[32m12\x1b[0m/40] cc b.c\nwarning: unused\n")
    expect(console.get_by_role("progressbar")).to_have_attribute("value", "12")

    log.result(log.run("false"), exit_code=1)
    expect(notice).to_be_visible()
    assert console.evaluate("(pane) => getComputedStyle(pane, '::after').animationName") == "failure-flash"
    expect(notice).to_have_count(0)
    log.finish_job(call, exit_code=2)
    expect(notice).to_be_visible()

    log.set_mode("bypassPermissions")
    expect(console).to_contain_text("Switched to BYPASS")
