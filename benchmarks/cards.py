"""From an agent's request until Chromium has painted its card, and from a click until the agent has the decision.

    uv run python -m benchmarks.cards

The agents are stand-ins, so that their own clocks can be read: the tests' small ACP program, and a written log that
runs the real hook. The hook's times include its start and its exit. The time of the paint is the browser's own.
"""

import argparse
import json
import random
import sys
import time
from collections.abc import Callable
from pathlib import Path

from playwright.sync_api import Page

from benchmarks.figures import extremes, report
from benchmarks.scratch import scratch_home
from tests.browser.asker import Asker, asking
from tests.browser.chromium import browser_context
from tests.support.server import Served, run, wait_until

WATCH = """
window.painted = {};
new MutationObserver(() => {
  for (const text of document.querySelectorAll("[data-request] .asked-command:not([elementtiming])")) {
    text.setAttribute("elementtiming", text.textContent);
  }
}).observe(document, { childList: true, subtree: true });
new PerformanceObserver((entries) => {
  for (const { identifier, renderTime } of entries.getEntries()) {
    painted[identifier] ??= (performance.timeOrigin + renderTime) / 1000;
  }
}).observe({ type: "element" });
addEventListener("click", ({ timeStamp }) => (window.clicked = (performance.timeOrigin + timeStamp) / 1000), true);
"""
TIMED_AGENT = f"""
import json, pathlib, sys, time
sys.path.insert(0, {str(Path(__file__).parents[1])!r})
from tests.support.fake_agent import Agent

class Timed(Agent):
    def do_run(self, text):
        asked = time.time()
        super().do_run(text)
        pathlib.Path(self.cwd, text).write_text(json.dumps([asked, time.time()]))

Timed([]).serve()
"""
# It asks to run a command. What it returns waits for the decision, and gives the times of the request and of that.
Ask = Callable[[str], Callable[[], list[float]]]


def over_acp(server: Served, session: str, workspace: Path) -> Ask:
    def ask(command: str) -> Callable[[], list[float]]:
        server.act("send", session=session, text=f"run {command}")
        record = workspace / command
        return lambda: json.loads(wait_until(lambda: record.exists() and record.read_text()))

    return ask


def through_hook(agent: Asker) -> Ask:
    def ask(command: str) -> Callable[[], list[float]]:
        asked = time.time()
        agent.ask(command=command)

        def times() -> list[float]:
            agent.hook.wait()
            decided = time.time()
            agent.decision()
            return [asked, decided]

        return times

    return ask


def measure(page: Page, ask: Ask, name: str, count: int) -> None:
    pauses, to_card, to_agent = random.Random(1), [], []
    for number in range(count):
        time.sleep(pauses.uniform(0.3, 0.4))
        times = ask(command := f"{name.replace(' ', '-')}-{number}")
        time.sleep(0.3)  # The driver's polling would compete with what is timed.
        approve = page.get_by_role("button", name="Approve once")
        approve.click(trial=True)
        approve.click()
        asked, decided = times()
        painted, clicked = page.evaluate("(command) => [painted[command], clicked]", command)
        to_card.append(painted - asked)
        to_agent.append(decided - clicked)
    report(f"{name}: request to card", extremes(to_card))
    report(f"{name}: click to agent", extremes(to_agent))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--requests", type=int, default=10, help="for each agent and view")
    count = parser.parse_args().requests
    with scratch_home() as home, browser_context() as context:
        (workspace := home / "shop").mkdir()
        (program := home / "timed.py").write_text(TIMED_AGENT)
        run("config", "set", "control.workspaces", json.dumps([str(workspace)]))
        run("config", "set", "agents.timed.command", json.dumps([sys.executable, str(program)]))
        context.add_init_script(WATCH)
        page = context.new_page()
        with asking(home, "--no-stream-mode") as (server, start):
            owned = server.act("start", agent="timed", workspace=str(workspace), text="Hello")["session"]
            by_hand = start("Tidy the shop")
            agents = {"ACP": (owned, over_acp(server, owned, workspace)), "hook": (by_hand.id, through_hook(by_hand))}
            for name, (session, ask) in agents.items():
                for view, path in (("session", f"sessions/{session}"), ("wall", "wall"), ("inbox", "inbox")):
                    page.goto(f"{server.address}/{path}#token={server.token}")
                    page.wait_for_timeout(2000)
                    measure(page, ask, f"{name} {view}", count)


if __name__ == "__main__":
    main()
