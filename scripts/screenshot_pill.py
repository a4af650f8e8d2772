"""Makes the dsh plugin's picture in the real dsh, with a scripted model: `uv run python -m scripts.screenshot_pill`."""

from contextlib import closing

from playwright.sync_api import expect

from tests.browser.chromium import browser_context
from tests.needs import ROOT
from tests.rig.dsh.page import DshPage
from tests.rig.stage import Rig

TODOS = {"Read the cart": "completed", "Round each line of the total": "in_progress", "Add a test": "pending"}


def at_work(rig: Rig, agent: DshPage) -> None:
    tests, survey = rig.slow_command("test"), rig.slow_command("survey")
    child = agent.subagent("List every caller of total")
    agent.prompt("Fix the checkout total")
    agent.reply(agent.tools.todos(TODOS))
    agent.reply(agent.tools.read("cart.py"))
    agent.reply(agent.tools.run("grep -r discount ."))
    agent.reply(agent.tools.delegate(child, "Find the callers"))
    agent.reply(agent.tools.run(tests.command))
    child.reply(agent.tools.run(survey.command))
    agent.pill.hover()
    expect(agent.card).to_contain_text("bin/survey", timeout=30_000)
    expect(agent.line).to_contain_text("bin/test", timeout=30_000)


def main() -> None:
    with (
        closing(Rig()) as rig,
        browser_context(viewport={"width": 1200, "height": 700}, device_scale_factor=1.5) as tabs,
    ):
        rig.serve_control()
        agent = DshPage(rig, tabs.new_page())
        at_work(rig, agent)
        area = {"x": 280, "y": 0, "width": 920, "height": 350}
        agent.page.screenshot(path=ROOT / "docs" / "images" / "dsh-plugin.png", clip=area, animations="disabled")


if __name__ == "__main__":
    main()
