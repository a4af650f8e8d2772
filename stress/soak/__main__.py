"""python -m stress.soak [--seconds N] [--seed N]"""

import argparse
import asyncio
import sys
import tempfile
from pathlib import Path

from stress.soak.isolation import enter_namespaces
from stress.soak.run import Soak


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m stress.soak", description="Load and faults: see docs/stress.md.")
    parser.add_argument("--seconds", type=float, default=300, help="how long the agents write (300)")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--rate", type=float, default=10, help="turns a second, of all agents together (10)")
    parser.add_argument("--patience", type=float, default=90, help="seconds that a check waits for the truth (90)")
    options = parser.parse_args()
    if sys.platform != "linux":
        parser.error("the soak runs on Linux only")
    isolated = enter_namespaces()
    with tempfile.TemporaryDirectory(prefix="soak-") as folder:
        soak = Soak(Path(folder), isolated, options.seed, options.seconds, options.rate, options.patience)
        asyncio.run(soak.run())
    print(soak.report)
    return 1 if soak.report.breaches else 0


if __name__ == "__main__":
    sys.exit(main())
