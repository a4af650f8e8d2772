"""The page of `laptop`, in a fleet with `cloud`. Both servers and NATS are real."""

import json
import re
import shutil
import time
from contextlib import ExitStack
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from tailtower.config.folders import data_dir
from tailtower.demo.claude_log import ClaudeLog
from tailtower.store.durable import open_durable
from tests.browser.controls import controls
from tests.browser.crowd import card
from tests.browser.test_board import TOO_WIDE
from tests.browser.test_composer import AGENT
from tests.browser.test_inbox import ALWAYS_HIDDEN, DESKTOP
from tests.browser.test_looks import CUT_OFF, choose
from tests.support import fake_agent
from tests.support.fleet import Nats, configure_member, member, wait_for_members

__all__ = ["controls"]
pytestmark = [pytest.mark.browser, pytest.mark.server]

UNREACHABLE = re.compile("Unreachable · last seen just now")
MISSING = "Missing: cloud (last seen just now)."


@pytest.fixture
def fleet(home, tmp_path):
    with ExitStack() as stack:
        nats = stack.enter_context(Nats(tmp_path / "nats"))
        homes = {name: configure_member(tmp_path / name, name, nats.url) for name in ("laptop", "cloud")}

        def serve(name, *flags):
            return stack.enter_context(member(homes[name], *flags))

        def work(name, title, **options):
            """Equal seeds give equal native ids."""
            log = stack.enter_context(ClaudeLog(homes[name], "/work/shop", **options).attach())
            log.prompt(title)
            log.result(log.edit("cart.py", "a\n", "a", "b"))
            return log

        yield SimpleNamespace(nats=nats, homes=homes, serve=serve, work=work)


def go(page, view):
    page.get_by_role("banner").locator(f"a[href='/{view}']").click()


def test_every_view_names_the_machine_and_follows_one_filter(home, fleet, page, controls):
    mine, theirs = fleet.work("laptop", "Total here", seed=1), fleet.work("cloud", "Total there", seed=1)
    assert mine.id == theirs.id
    # Machines made from one disk image also give one path the same ref.
    open_durable(data_dir()).close()
    for own in fleet.homes.values():
        shutil.copytree(data_dir(), own / data_dir().relative_to(home))
    theirs.ask_permission(theirs.run("deploy --prod"))
    fleet.serve("cloud")
    here = fleet.serve("laptop")
    assert here.wait_for(host="cloud")["project"]["ref"] == here.wait_for(host=None)["project"]["ref"]
    page.goto(f"{here.address}/board#token={here.token}")
    hosts, machine = page.locator("main .host"), page.get_by_label("Machine", exact=True)
    elsewhere = page.get_by_role("button", name="1 needs you elsewhere")

    expect(page.locator(".card .host")).to_have_text(["cloud", "laptop"])
    expect(page.locator(".digest-entry .host")).to_have_text(["cloud", "laptop"])
    expect(page.get_by_label("Project").locator("option")).to_have_text(
        ["Any project", "shop · cloud", "shop · laptop"]
    )
    expect(page.locator(".collision-note")).to_have_count(0)
    go(page, "wall")
    expect(page.locator(".agent-pane .agent-head .host")).to_have_text(["cloud", "laptop"])
    expect(page.locator(".team-tree details:has(.team-file) .host")).to_have_count(2)
    go(page, "inbox")
    expect(page.locator(".wait .request")).to_contain_text("deploy --prod")
    expect(page.locator(".elsewhere")).to_contain_text(re.compile("waits on cloud.*does not let this one steer"))
    expect(page.locator(".elsewhere")).not_to_contain_text("--allow-control")

    machine.select_option("laptop")
    expect(page.get_by_text("Nothing needs you on laptop")).to_be_visible()
    expect(page).to_have_title("(1) tailtower")
    for view in ("wall", "usage", "board"):
        go(page, view)
        expect(page.locator(f"main[class*={view}] .host").first).to_be_visible()
        expect(hosts.filter(has_text="cloud")).to_have_count(0)
        expect(elsewhere).to_be_visible()
    controls.passes_axe()
    card(page, "Total here").get_by_role("link").click()
    expect(page.locator(".session-row .host")).to_have_text(["laptop"])
    expect(page.locator(".meters")).to_be_visible()
    page.get_by_role("button", name="elsewhere").click()
    page.locator(".session-row", has_text="Total there").click()
    expect(page.locator(".whereabouts .host")).to_have_text("cloud")
    expect(page.locator(".meters, .neighbours")).to_have_count(0)

    page.keyboard.press("Control+k")
    page.get_by_role("dialog").get_by_role("combobox").fill("Total")
    expect(page.get_by_role("group", name="Sessions").locator(".host")).to_have_text(["cloud", "laptop"])
    page.keyboard.press("Shift+Enter")
    expect(page.locator(".hits .host")).to_have_text(["cloud", "laptop"])
    page.get_by_label("Project").select_option(label="shop · cloud")
    expect(machine).to_have_value("cloud")
    expect(page.locator(".hits h2")).to_have_text(["Total there"])
    expect(page).to_have_url(re.compile("host=cloud"))


def test_a_machine_out_of_reach_is_neither_live_nor_finished_and_catches_up(fleet, context, page, controls):
    notes = []
    context.expose_binding("notified", lambda _, note: notes.append(note))
    context.add_init_script(f"{DESKTOP};{ALWAYS_HIDDEN}")
    log = fleet.work("cloud", "Build it")
    asker = fleet.work("cloud", "Ship it", at=time.time() - 10 * 86400)  # Older than the board's 7 days.
    asker.ask_permission(asker.run("deploy"))
    cloud, here = fleet.serve("cloud"), fleet.serve("laptop")
    wait_for_members(here, "cloud")
    page.goto(f"{here.address}/board#token={here.token}")
    expect(card(page, "Build it")).to_contain_text("Working")
    choose(page, "notify", "true")
    session = context.new_page()
    session.goto(f"{here.address}/sessions/{log.id}@cloud")
    chat, state = session.locator(".pane-chat"), session.locator(".session-header .state .chip")
    expect(chat).to_contain_text("Build it")

    cloud.stop()
    expect(page.locator(".card .band")).to_have_text([UNREACHABLE] * 2)
    expect(page.locator(".state-counts button")).to_have_text(["0 Needs you", "0 Working", "2 Unreachable"])
    expect(page.locator(".missing-machines")).to_have_text([MISSING] * 2)
    expect(state).to_have_text("Unreachable")
    expect(session.locator(".stale-session")).to_contain_text("stale")
    expect(session.locator(".session-row .doing")).to_have_text([UNREACHABLE] * 2)
    expect(chat).to_contain_text("Build it")
    page.get_by_role("button", name="Machines: 1 of 2 reachable").click()
    expect(page.get_by_role("dialog").get_by_role("listitem")).to_contain_text(["Connected", UNREACHABLE])
    controls.passes_axe()
    page.keyboard.press("Escape")
    for view in ("inbox", "usage", "wall"):
        go(page, view)
        expect(page.locator(f"main.{view} .missing-machines")).to_have_text(MISSING)
    expect(page.locator(".agent-strip .doing")).to_have_text([UNREACHABLE] * 2)
    page.goto(f"{here.address}/search?q=Build&host=cloud")
    expect(page.locator(".missing-machines")).to_have_text(MISSING)
    page.goto(f"{here.address}/sessions/{asker.id}@cloud")
    expect(page.locator(".stale-session")).to_contain_text("loads when it is back")
    page.set_viewport_size({"width": 390, "height": 800})
    choose(page, "language", "zh")
    assert page.evaluate(CUT_OFF) == page.evaluate(TOO_WIDE) == []
    choose(page, "language", "en")

    log.end("Built while away.")
    fleet.serve("cloud")
    expect(chat.get_by_text("Built while away.")).to_have_count(1)
    expect(state).to_have_text("Ready")
    expect(session.locator(".stale-session, .ticked")).to_have_count(0)
    expect(page.locator(".request")).to_contain_text("deploy")
    expect(page.locator(".entry").first).to_be_attached()
    assert notes == ["Needs permission: Bash | Ship it · cloud · shop · Claude Code"]

    fleet.nats.kill()
    page.get_by_role("button", name="This machine is cut off from the fleet.").click()
    expect(page.get_by_role("dialog").get_by_role("listitem").first).to_contain_text("Not connected")

    # What is held cannot be masked anew, so a new privacy rule takes it off the page.
    expect(session.locator(".stale-session")).to_contain_text("stale")
    configure_member(fleet.homes["laptop"], "laptop", fleet.nats.url, "[privacy]\npatterns = ['while away']")
    expect(session.locator(".stale-session")).to_contain_text("loads when it is back")
    expect(session.get_by_text("Built while away.")).to_have_count(0)


def test_a_session_is_started_and_approved_on_a_steerable_machine(fleet, page, controls):
    cloud = fleet.homes["cloud"]
    (workspace := cloud / "shop").mkdir()
    agent = AGENT.format(name="helper", command=json.dumps(fake_agent.command()))
    more = f"[control]\nworkspaces = [{json.dumps(str(workspace))}]\n{agent}"
    configure_member(cloud, "cloud", fleet.nats.url, more, steered_by=["laptop"])
    there, here = fleet.serve("cloud", "--allow-control"), fleet.serve("laptop", "--allow-control")
    wait_for_members(here, "cloud")
    page.goto(here.url)
    page.get_by_role("banner").get_by_role("button", name="New session").click()
    dialog = page.get_by_role("dialog", name="New session")
    expect(dialog.locator(".on-host").last).to_contain_text("on laptop")
    dialog.get_by_label("Machine").select_option("cloud")
    dialog.get_by_role("radio", name="helper").click()
    expect(dialog.get_by_role("option", name="Fake Large")).to_be_attached()
    controls.passes_axe()
    dialog.get_by_label("First message").fill("run make")
    dialog.get_by_label("First message").press("Enter")

    request = page.locator(".request")
    expect(request.locator(".host")).to_have_text("cloud")
    assert [one["cwd"] for one in there.sessions()] == [str(workspace)]
    request.get_by_role("button", name="Approve").click()
    expect(page.locator(".pane-chat")).to_contain_text("Outcome: once")

    controls.send("run deploy --password=hunter2hunter2")
    expect(request).to_contain_text("Only cloud itself can reveal it.")
    expect(request.get_by_role("button", name="Reveal")).to_have_count(0)
