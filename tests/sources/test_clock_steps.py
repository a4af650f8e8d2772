"""Setting the clock moves the time of boot on Linux, and with it the start time of every process."""

import os
import socket
import sys
import time

import psutil
import pytest

from tailtower.app.running import Running, announced, find_running
from tailtower.model.evidence import Signal
from tailtower.sources.processes import birth, living_since, start_time
from tailtower.tower.children import Child, Children

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="other systems note a start once")


@pytest.fixture(params=[3600, -3600])
def set_clock(request, monkeypatch):
    def step():
        before, booted = psutil.Process().create_time(), psutil.boot_time()
        monkeypatch.setattr("psutil._pslinux.boot_time", lambda: booted + request.param)
        assert psutil.Process().create_time() == pytest.approx(before + request.param, abs=1)

    return step


def test_a_running_server_is_still_found(set_clock):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
        with announced(Running(pid=os.getpid(), port=port, options={})):
            set_clock()
            assert find_running(port)


def test_an_owned_agent_still_lives(set_clock, tmp_path):
    known, children = (os.getpid(), birth(os.getpid())), Children(tmp_path)
    signal = Signal(via="acp", alive=True, owned=True, pid=os.getpid(), started=start_time(os.getpid()))
    children.write("one", Child(known, [known], "claude:s1", signal))
    set_clock()
    children.read()
    assert children.correct("claude", {}) == {"s1": signal}


def test_an_agent_that_logged_its_pid_still_lives(set_clock):
    logged = time.time()
    started = living_since(os.getpid(), logged)
    set_clock()
    assert living_since(os.getpid(), logged) == started is not None
