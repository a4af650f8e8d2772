"""Finding a program among the living processes."""

import subprocess
import sys
import time

import psutil
import pytest

from tailtower.sources import processes
from tailtower.sources.processes import ProcessList
from tests.support.server import wait_until


@pytest.mark.skipif(sys.platform == "win32", reason="a process there never becomes another program")
def test_a_process_that_is_slow_to_become_the_program_is_found(monkeypatch):
    listed, now = ProcessList("^cat$"), time.monotonic()
    with subprocess.Popen(["sh", "-c", "read go; exec cat"], stdin=subprocess.PIPE, bufsize=0) as child:
        with monkeypatch.context() as clock:
            clock.setattr(time, "monotonic", lambda: now - processes.LAUNCH_SECONDS)
            assert not [one for _ in range(3) for one in listed.read() if one.pid == child.pid]
        child.stdin.write(b"\n")
        wait_until(lambda: psutil.Process(child.pid).cmdline() == ["cat"])
        assert child.pid in [one.pid for one in listed.read()]
