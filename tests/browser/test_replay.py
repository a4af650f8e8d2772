import json
import re
import time

import pytest
from playwright.sync_api import expect

from tailtower.demo.claude_log import ClaudeLog
from tests.browser.test_tail import RECORD_POSES, expect_pose
from tests.browser.workspace import Agent, item, watch

pytestmark = pytest.mark.browser


def test_a_finished_session_is_replayed(home, page, server):
    agent = Agent(ClaudeLog(home, home / "shop", at=time.time() - 86_400), {"tax.py": "RATE = 1\n"})
    agent.edit("tax.py", "RATE = 1", "RATE = 2")
    call = agent.log.run("pytest -q")
    agent.log.wait(5)
    agent.log.result(call, "all green")
    agent.edit("tax.py", "RATE = 2", "RATE = 3")
    agent.log.end("That is all.")
    (agent.folder / "tax.py").write_bytes(b"RATE = 3\nTODAY = True\n")
    page.add_init_script(RECORD_POSES)
    watch(page, server, agent.log.id)
    events = server.get(f"/api/sessions/{agent.log.id}/events")["events"]
    running = next(place for place, event in enumerate(events, 1) if event.get("target") == "pytest -q")
    main, code, bar = page.get_by_role("main"), page.locator(".editor .cm-content"), page.locator(".replay-bar")
    position = bar.get_by_role("slider")
    expect(code).to_contain_text("TODAY")

    page.get_by_role("button", name="Replay", exact=True).click()
    bar.get_by_label("Speed").select_option("0.5")
    bar.get_by_role("button", name="Pause").click()
    position.press("Home")
    expect(page.locator(".editor")).to_contain_text("No edits yet")
    expect(item(page, "tax.py").locator(".edits")).to_have_count(0)

    position.fill(str(running))
    expect(code).to_have_text("RATE = 2")
    expect(page.locator(".editor-notice")).to_contain_text("A replay does not show today's files.")
    expect(item(page, "tax.py").locator(".edits")).to_have_text("1")
    expect(main).to_contain_text("Run: pytest -q")
    expect(main).not_to_contain_text("all green")
    expect(main).not_to_contain_text("That is all.")
    page.locator(".editor-views").get_by_role("button", name="Changes").click()
    expect(page.locator(".editor .line-added")).to_have_text(["RATE = 2"])
    expect(position).to_have_value(str(running))

    page.locator(".follow-badge").click()
    bar.get_by_label("Speed").select_option("32")
    assert "finish" not in page.evaluate("poses")
    bar.get_by_role("button", name="Play", exact=True).click()
    # At the former speed this would take over 20 seconds.
    expect(position).to_have_value(str(len(events)), timeout=12_000)
    expect(main).to_contain_text("That is all.")
    expect(code).to_have_text("RATE = 3")
    expect_pose(page, "finish")

    bar.get_by_role("button", name="Exit replay").click()
    expect(code).to_contain_text("TODAY")
    agent.log.at = None
    agent.log.prompt("One more thing")
    expect(main).to_contain_text("One more thing")
    expect(page.get_by_role("button", name="Replay", exact=True)).to_have_count(0)


def test_a_replay_of_an_endless_session_takes_its_newest_part(home, page, server):
    log = ClaudeLog(home, home / "shop", at=time.time() - 86_400)
    log.prompt("Go on")
    log.end()
    watch(page, server, log.id)
    starts = [1_000_000]

    def older(route):
        starts.append(start := starts[-1] - 10_000)
        events = [
            {"kind": "turn_start", "id": f"e{seq}", "seq": seq, "time": 1} for seq in range(start, start + 10_000)
        ]
        route.fulfill(body=json.dumps({"events": events, "more": True}))

    page.route(re.compile(r"/events\?limit=10000"), older)
    page.get_by_role("button", name="Replay", exact=True).click()
    expect(page.locator(".replay-bar")).to_contain_text("Newest 50,000 events")
    assert starts[-1] == 950_000


def test_the_track_marks_a_job_that_failed(home, page, server):
    log = ClaudeLog(home, home / "shop", at=time.time() - 86_400)
    log.prompt("Build both")
    calls = [log.start_job(f"make {part}", "Build")[0] for part in ("docs", "site")]
    for call, exit_code in zip(calls, (0, 2), strict=True):
        log.finish_job(call, exit_code)
    log.end()
    watch(page, server, log.id)
    page.get_by_role("button", name="Replay", exact=True).click()
    expect(page.locator(".replay-track [data-mark=failure]")).to_have_count(1)
