"""From a chat word leaving a platform's stand-in on loopback until the first part of its answer has arrived there.

    uv run python -m benchmarks.chat

The server is real, and watches generated Claude Code logs. The first word of each platform is also given by itself.
"""

import argparse
import statistics
import time
from pathlib import Path

from benchmarks.scratch import scratch_home
from tailtower.demo.claude_log import ClaudeLog
from tests.chat.serving import serving
from tests.chat.stand_ins.base import StandIn
from tests.chat.stand_ins.every import STAND_INS

REPLY = "## Done\n\n" + "- Changed `src/cart.py`, so that **rounding** happens once, and added a test.\n" * 20


def write_logs(home: Path, count: int) -> str:
    for number in range(count):
        log = ClaudeLog(home, f"/home/dev/work/project-{number % 5}")
        log.prompt(f"Fix the rounding in cart {number}.")
        log.result(log.run("make test"), "12 passed")
        log.end(REPLY)
    return log.id


def milliseconds(phone: StandIn, word: str, expected: str) -> float:
    time.sleep(0.1)  # As between a person's words, the server is idle.
    before, began = len(phone.sent), time.perf_counter()
    phone.ask(word, expected)
    return (phone.sent[before].at - began) * 1000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--sessions", type=int, default=1000)
    parser.add_argument("--times", type=int, default=10, help="for each word and platform")
    options = parser.parse_args()
    with scratch_home() as home:
        session = write_logs(home, options.sessions)
        words = {"list": "Fix the rounding", f"status {session}": "project-", f"read {session}": "added a test"}
        for kind in STAND_INS:
            with kind() as phone, serving(home, phone) as server:
                server.sessions()
                figures = [f"first {milliseconds(phone, 'list', words['list']):.0f} ms"]
                for word, expected in words.items():
                    times = [milliseconds(phone, word, expected) for _ in range(options.times)]
                    figures.append(f"{word.split()[0]} median {statistics.median(times):.0f}, most {max(times):.0f} ms")
                print(f"{phone.platform}: {'; '.join(figures)}", flush=True)


if __name__ == "__main__":
    main()
