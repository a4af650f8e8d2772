"""Runs every test, after fetching the agents and tools that they need. Other arguments go to pytest."""

import argparse
import os
import shutil
import subprocess
import sys

from fetch import WEB, fetch_all, run

QUICK = "not agents and not browser and not install and not sdk and not server and not slow"
# Every test in these has one of those markers, so collecting them would be wasted.
NEVER_QUICK = ("tests/browser", "tests/live")
# Tests of real agents spend much of their time waiting, so this keeps two cores busy.
WORKERS = "3"


def own_process_list() -> list[str]:
    """tailtower looks for agents among all processes. Where Linux allows it, the tests see only their own."""
    # The shell is the namespace's first process, and reaps its orphans.
    unshare = ["unshare", "--pid", "--fork", "--kill-child", "--mount-proc", "bash", "-c", '"$@"; exit $?', "bash"]
    allowed = shutil.which("unshare") and not subprocess.call([*unshare, "true"], stderr=subprocess.DEVNULL)
    return unshare if allowed else []


def main() -> int:
    parser = argparse.ArgumentParser(prog="uv run scripts/test.py", description=__doc__, allow_abbrev=False)
    parser.add_argument("--quick", action="store_true", help="fetch nothing; no agents, browser, installs or server")
    options, for_pytest = parser.parse_known_args()

    if not options.quick:
        fetch_all()
    selection = ["-m", QUICK, *(f"--ignore={folder}" for folder in NEVER_QUICK)] if options.quick else []
    # With it, each worker compiles every test and library anew. The tests' children write bytecode in any case.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    # The advice of each skipped test, and how each one that was tried again had failed.
    report = ["-raR", "--rerun-show-tracebacks"]
    pytest = [sys.executable, "-m", "pytest", "-n", WORKERS, "--dist", "worksteal", *report, *selection, *for_pytest]
    status = run(*own_process_list(), *pytest)
    if options.quick or for_pytest:
        return status
    page_status = run("npm", "run", "test", "--if-present", cwd=WEB)
    return status or page_status


if __name__ == "__main__":
    sys.exit(main())
