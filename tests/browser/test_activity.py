import re

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.browser

SET_HIDDEN = """(hidden) => {
  Object.defineProperty(document, "hidden", { value: hidden, configurable: true });
  document.dispatchEvent(new Event("visibilitychange"));
}"""


@pytest.mark.motion
def test_the_header_and_the_bar_follow_the_work(log, server, page, show):
    log.todos(["Find the fault", "Mend it"], 1)
    for name in "abcd":
        log.result(log.read(f"{name}.py", ""))
    show(log)
    activity = page.locator(".activity")
    expect(activity).to_have_text("thinking")
    page.wait_for_timeout(1100)
    call = log.run("make")
    expect(activity).to_have_text("running")
    expect(page.locator(".fact-steps .value")).to_have_text(str(server.wait_for(activity="running")["status"]["step"]))
    expect(page.locator(".fact-rate .value")).to_have_text(re.compile(r"^[\d.]+$"))
    expect(page.locator(".fact-rate .sparkline")).to_be_visible()
    expect(page.locator(".fact-context .value")).to_have_text(re.compile(r"^\d+%$"))
    expect(page.locator(".fact-tokens .value")).to_have_text(re.compile(r"^[\d.]+K$"))
    assert page.locator(".session-header").bounding_box()["height"] < 70

    page.locator(".session-header .state").hover()
    expect(page.locator(".state").get_by_text("A turn is under way.")).to_be_visible()
    page.mouse.move(0, 0)
    page.locator(".status-line").hover()
    details = page.locator(".status .popover-details")
    expect(details.get_by_text("Mend it")).to_be_in_viewport()
    expect(details.locator("code")).to_have_text(["b.py", "c.py", "d.py", "make"])

    log.result(call)
    log.end()
    expect(activity).to_have_text("Completed")
    expect(activity).to_have_text(re.compile("idle|done"))


def test_the_machine_is_sampled_only_while_its_meters_can_be_seen(log, server, page, show):
    asked = []
    page.on("request", lambda request: request.url.endswith("/api/meters") and asked.append(request))
    page.clock.install()
    show(log)
    values = page.locator(".meter .value")
    gpu = re.compile(r"%|n/a") if server.get("/api/meters")["gpus"] else "n/a"
    expect(values).to_have_text([re.compile(r"\d%"), re.compile(r"\d%"), gpu])

    def asks_again():
        page.wait_for_timeout(500)
        before = len(asked)
        page.clock.run_for(6000)
        page.wait_for_timeout(300)
        return len(asked) > before

    page.evaluate(SET_HIDDEN, True)
    assert not asks_again()
    with page.expect_request("**/api/meters"):
        page.evaluate(SET_HIDDEN, False)
    with page.expect_request("**/api/meters"):
        page.clock.run_for(6000)
    page.set_viewport_size({"width": 390, "height": 800})
    expect(values.first).to_be_hidden()
    assert not asks_again()
