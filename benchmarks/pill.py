"""From a line in a dsh log until the plugin's route has answered a waiting page, and what the feed costs when idle.

    uv run python -m benchmarks.pill

dsh, the plugin and the server are real. The log is written here, so that its time is known.
"""

import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import httpx

from benchmarks.scratch import scratch_home
from scripts.fetch import DSH
from tailtower.demo.dsh_log import DshLog
from tests.rig.dsh import DshWeb
from tests.rig.dsh.page import install_plugin
from tests.rig.stage import Rig

CALLS = 40
PAUSE_SECONDS = 0.25
IDLE_SECONDS = 20


def main() -> None:
    with (
        scratch_home(),
        closing(Rig()) as rig,
        httpx.Client(trust_env=False, timeout=40) as http,
        ThreadPoolExecutor() as pool,
    ):
        rig.serve_control()
        install_plugin(rig, DSH)
        agent, log = DshWeb(rig), DshLog(rig.home, rig.workspace)

        def wait_for(words: str) -> float:
            asking = {"session": log.native_id, "after": ""}
            while words not in (answer := http.get(f"{agent.address}/tailtower/status", params=asking)).text:
                asking["after"] = answer.raise_for_status().json()["version"]
            return time.perf_counter()

        log.prompt("Build it")
        wait_for("Thinking")
        times = []
        for number in range(CALLS):
            answered = pool.submit(wait_for, f"Run: make part-{number:03}")
            time.sleep(PAUSE_SECONDS)
            written = time.perf_counter()
            log.run(f"make part-{number:03}")
            times.append((answered.result() - written) * 1000)
        print(f"log to answer: median {statistics.median(times):.0f} ms, worst of {CALLS} {max(times):.0f} ms")

        (feed,) = (child for child in agent.process.children() if "dsh-plugin" in child.cmdline())
        print(f"idle feed: {feed.cpu_percent(IDLE_SECONDS):.2f}% of a core, {feed.memory_info().rss / 1e6:.0f} MB")
        rig.stop_server()
        print(f"with no server: {feed.cpu_percent(IDLE_SECONDS):.2f}% of a core")


if __name__ == "__main__":
    main()
