"""Times approvals of the real Claude Code, by key and through its hook, and of the real Codex, through its daemon.

    python -m benchmarks.hand_started

It needs the agents that scripts/test.py fetches. A card's time runs from the call's time in the agent's log until the
stream tells of the request. A decision's runs until the server has the hook's or the daemon's word that it arrived.
"""

import json
import subprocess
import time
from contextlib import closing

from benchmarks.figures import extremes, report
from benchmarks.scratch import scratch_home
from tests.rig.agent import Agent
from tests.rig.claude import Claude, setup
from tests.rig.codex import Codex
from tests.rig.codex.driver import running_daemon
from tests.rig.stage import Rig

SAMPLES = 20


def time_hook(rig: Rig, what: str) -> None:
    """A subagent's request makes it load everything, read the servers' addresses, and leave."""
    settings = json.loads((rig.home / ".claude/settings.json").read_bytes())
    command, seconds = settings["hooks"]["PermissionRequest"][0]["hooks"][0]["command"], []
    for _ in range(SAMPLES):
        started = time.perf_counter()
        subprocess.run(command, shell=True, input=b'{"agent_id": "a"}', env=rig.environment, check=True)
        seconds.append(time.perf_counter() - started)
    report(what, extremes(seconds))


def time_approvals(rig: Rig, agent: Agent, way: str) -> None:
    agent.prompt(f"Make folders {way}")
    cards, decisions, request = [], [], None
    with rig.server.stream() as stream:
        for number in range(SAMPLES):
            agent.wait_for_request()
            time.sleep(0.5)
            agent.reply(agent.tools.run_with_permission(f"mkdir {agent.source}-{len(way)}-{number}"))
            request = stream.next_request(after=request)
            shown = time.time()
            rig.server.act("approve", session=agent.id, request=request)
            decisions.append(time.time() - shown)
            agent.wait_for_request()
            cards.append(shown - agent.expect_events("call", *[{}] * (number + 1))[-1]["time"])
    report(f"{agent.source} {way}: card", extremes(cards))
    report(f"{agent.source} {way}: decision", extremes(decisions))


def main() -> None:
    with scratch_home(), closing(Rig()) as rig:
        setup.prepare_home(rig)
        rig.serve_control()
        time_approvals(rig, Claude(rig), "by key")
        rig.stop_server()
        rig.tailtower("hook", "install")
        time_hook(rig, "The hook with no server")
        rig.serve_control()
        time.sleep(2)
        time_hook(rig, "The hook with a server")
        time_approvals(rig, Claude(rig), "through the hook")
        with running_daemon(rig):
            time_approvals(rig, Codex(rig), "through the daemon")


if __name__ == "__main__":
    main()
