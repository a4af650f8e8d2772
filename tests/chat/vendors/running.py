"""Runs a bot that is written with a vendor's SDK, in a process that cannot leave loopback."""

import contextlib
import subprocess
import sys
from pathlib import Path

from tests import needs

START = """
import os, runpy, sys

def stay_on_loopback(event, arguments):
    address = arguments[1] if event in ("socket.connect", "socket.sendto") else arguments
    if event in ("socket.connect", "socket.sendto", "socket.getaddrinfo") and address[0] != "127.0.0.1":
        print("refused to reach", address, file=sys.stderr, flush=True)
        os._exit(3)

sys.addaudithook(stay_on_loopback)
sys.path.insert(0, sys.argv.pop(1))
runpy.run_path(sys.argv.pop(1), run_name="__main__")
"""


@contextlib.contextmanager
def running(release, bot, phone):
    if not release.find():
        needs.missing(f"{release.package} {release.version} is not fetched: run `uv run scripts/test.py`")
    command = [sys.executable, "-I", "-S", "-c", START, release.folder, Path(__file__).with_name(bot)]
    with subprocess.Popen([*command, phone.url, *phone.credentials().values()]) as process:
        try:
            phone.wait_connected()
            yield
            assert process.poll() is None
        finally:
            process.kill()
