"""When a process began."""

import subprocess
import sys
import time

import pytest

from tailtower.processes.births import start_time

SLACK_SECONDS = 0.2


@pytest.mark.parametrize("lost", [0, 0.5, 0.97])
@pytest.mark.skipif(sys.platform != "linux", reason="Linux gives the time of boot in whole seconds")
def test_a_start_time_is_exact_whatever_the_time_of_boot_has_lost(monkeypatch, lost):
    booted = time.time() - time.clock_gettime(time.CLOCK_BOOTTIME) - lost
    for name in ("psutil._pslinux.boot_time", "psutil.boot_time"):
        monkeypatch.setattr(name, lambda: booted)
    before = time.time()
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as child:
        assert before - SLACK_SECONDS <= start_time(child.pid) <= time.time() + SLACK_SECONDS
