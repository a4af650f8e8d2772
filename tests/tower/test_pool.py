"""Workers that die, and workers whose parent does."""

import os
import subprocess
import sys
import time
from concurrent.futures import BrokenExecutor

import psutil
import pytest

from tailtower.processes.births import start_time
from tailtower.tower.pool import Pool
from tests.support.server import wait_until

PARENT = """
import sys
from tailtower.tower.pool import Pool
pool = Pool(2, polite=sys.argv[1] == "server")
pool.submit(exec, "import time; print(flush=True); time.sleep(60)").result()
"""
HALF_AN_ANSWER = """
import gc, os
from multiprocessing.connection import Connection
[pipe] = [one for one in gc.get_objects() if isinstance(one, Connection)]
os.write(pipe.fileno(), b"\\0\\1\\0\\0 the rest never comes")
os._exit(9)
"""


@pytest.mark.skipif(sys.platform == "win32", reason="a named pipe carries whole messages")
def test_a_worker_that_dies_amid_its_answer_fails_that_call_alone():
    with Pool(1, polite=True) as pool:
        with pytest.raises(BrokenExecutor):
            pool.submit(exec, HALF_AN_ANSWER, {}).result(20)
        with pytest.raises(ValueError, match="invalid literal"):
            pool.submit(int, "x").result(20)
        assert pool.submit(os.getpid).result(20) != os.getpid()


def test_a_shutdown_cuts_off_a_busy_worker():
    pool = Pool(1, polite=True)
    pid = pool.submit(os.getpid).result(20)
    busy = pool.submit(time.sleep, 60)
    wait_until(busy.running)
    pool.shutdown(wait=False, cancel_futures=True)
    assert isinstance(busy.exception(20), BrokenExecutor)
    wait_until(lambda: not psutil.pid_exists(pid))


@pytest.mark.parametrize("kind", ["server", "command"])
def test_nothing_outlives_a_killed_parent(kind):
    with subprocess.Popen([sys.executable, "-c", PARENT, kind], stdout=subprocess.PIPE) as parent:
        parent.stdout.readline()
        family = psutil.Process(parent.pid).children(recursive=True)
        parent.kill()
    assert family
    wait_until(lambda: all(start_time(one.pid) is None for one in family))
