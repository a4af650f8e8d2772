"""Runs every test, after fetching the agents and tools that they need. Other arguments go to pytest."""

import argparse
import sys

from fetch import WEB, fetch_all, run

QUICK = "not agents and not browser and not install"


def main() -> int:
    parser = argparse.ArgumentParser(prog="uv run scripts/test.py", description=__doc__, allow_abbrev=False)
    parser.add_argument("--quick", action="store_true", help="fetch nothing; no agents, browser or installs")
    options, for_pytest = parser.parse_known_args()

    if not options.quick:
        fetch_all()
    selection = ["-m", QUICK] if options.quick else []
    # -ra prints the advice of each skipped test.
    status = run(sys.executable, "-m", "pytest", "-n", "2", "--dist", "worksteal", "-ra", *selection, *for_pytest)
    if options.quick or for_pytest:
        return status
    page_status = run("npm", "run", "test", "--if-present", cwd=WEB)
    return status or page_status


if __name__ == "__main__":
    sys.exit(main())
