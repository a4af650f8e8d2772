"""Ending processes, and asking after them."""

import asyncio
import re
import subprocess
import sys

from tailtower.processes.births import birth
from tailtower.processes.ending import end_tree
from tests.needs import ROOT


def test_a_younger_process_with_the_same_pid_is_left_alone():
    with subprocess.Popen([sys.executable, "-S", "-c", "input()"], stdin=subprocess.PIPE) as process:
        started = birth(process.pid)
        assert asyncio.run(end_tree(process.pid, started - 3600))
        assert process.poll() is None
        assert asyncio.run(end_tree(process.pid, started))
        assert birth(process.pid) is None


def test_no_other_process_is_signalled_with_os_kill():
    """On Windows its signal 0, the usual probe, is Ctrl+C."""
    call = re.compile(rb"\bos\.kill\((?!os\.getpid\(\))")
    assert [path.name for path in (ROOT / "src").rglob("*.py") if call.search(path.read_bytes())] == []
