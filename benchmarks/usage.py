"""Times `tailtower usage` on a folder made by history.py, and checks its totals against the truth.

python -m benchmarks.history /tmp/history && python -m benchmarks.usage /tmp/history
"""

import argparse
import json
import subprocess
import tempfile
import time
from pathlib import Path

from benchmarks.figures import report
from benchmarks.server import COMMAND, environment

KINDS = ("input", "output", "cache_read", "cache_write")


def seconds(home: Path, history: Path, expected: dict[str, int]) -> float:
    start = time.perf_counter()
    command = [*COMMAND, "usage", "daily", "--json"]
    output = subprocess.run(command, env=environment(home, history), stdout=subprocess.PIPE, check=True).stdout
    taken = time.perf_counter() - start
    if (found := json.loads(output)["totals"]["tokens"]) != expected:
        raise SystemExit(f"The totals are {found}, not {expected}")
    return taken


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("history", type=Path)
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    history = options.history.resolve()
    truth = json.loads((history / "truth.json").read_bytes()).values()
    expected = {kind: sum(row[kind] for row in truth) for kind in KINDS}
    cold, warm = [], []
    for _ in range(options.runs):
        with tempfile.TemporaryDirectory() as home:
            cold.append(seconds(Path(home), history, expected))
            warm += [seconds(Path(home), history, expected) for _ in range(3)]
    report(f"No cache, best of {len(cold)}", f"{min(cold):.2f} s")
    report(f"With cache, best of {len(warm)}", f"{min(warm):.3f} s")


if __name__ == "__main__":
    main()
