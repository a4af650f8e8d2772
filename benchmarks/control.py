"""Times an owned session's approvals, with a fake agent that reads the clock: `uv run python -m benchmarks.control`.

A card's time runs from just before the agent asks until a client has the whole request. A decision's runs from just
before the client posts it until the agent has it.
"""

import json
import sys
import time
from pathlib import Path

from benchmarks.figures import extremes, report
from benchmarks.scratch import scratch_home
from tests.support import fake_agent
from tests.support.server import Served, wait_until

SAMPLES = 50
ROOT = Path(__file__).resolve().parent.parent


class TimingAgent(fake_agent.Agent):
    def do_time(self, _: str) -> None:
        times = []
        for number in range(SAMPLES):
            time.sleep(0.1)
            call = {"toolCallId": str(number), "kind": "execute", "rawInput": {"command": f"make {number}"}}
            asked = time.time()
            self.request("session/request_permission", toolCall=call, options=fake_agent.OPTIONS).get()
            times.append((asked, time.time()))
        Path("times.part").write_text(json.dumps(times))
        Path("times.part").rename("times.json")


def measure(server: Served, home: Path) -> None:
    session = server.act("start", agent="timing", workspace=str(home), text="Ready?")["session"]
    shown, clicked, request = [], [], None
    with server.stream() as stream:
        server.act("send", session=session, text="time")
        for _ in range(SAMPLES):
            request = stream.next_request(after=request)
            server.get(f"/api/requests/{request}")
            shown.append(time.time())
            time.sleep(0.05)
            clicked.append(time.time())
            server.act("approve", session=session, request=request)
    wait_until((home / "times.json").exists)
    asked, answered = zip(*json.loads((home / "times.json").read_text()), strict=True)
    report("Request to announcement", extremes([end - start for start, end in zip(asked, shown, strict=True)]))
    report("Click to agent", extremes([end - start for start, end in zip(clicked, answered, strict=True)]))


def main() -> None:
    with scratch_home() as home:
        (home / "config.toml").write_text(f"""
            control.workspaces = [{json.dumps(str(home))}]
            agents.timing.command = {json.dumps([sys.executable, "-m", "benchmarks.control", "agent"])}
            agents.timing.env.PYTHONPATH = {json.dumps(str(ROOT))}
        """)
        with Served("--no-stream-mode", "--allow-control", env={"TAILTOWER_CONFIG_DIR": str(home)}) as server:
            measure(server, home)


if __name__ == "__main__":
    if sys.argv[1:] == ["agent"]:
        TimingAgent([]).serve()
    else:
        main()
