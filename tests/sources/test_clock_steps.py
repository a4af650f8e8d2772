"""Setting the clock moves the time of boot on Linux, and with it the start time of every process."""

import asyncio
import os
import socket
import sys
import time

import psutil
import pytest

from tailtower.app.running import Running, announced, find_running
from tailtower.chat.channel import TryAgainError
from tailtower.chat.channels.bridge import program
from tailtower.model.evidence import Signal
from tailtower.processes.births import birth, start_time
from tailtower.sources.processes import living_since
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


def test_a_leftover_cc_connect_is_still_ended(set_clock, monkeypatch):
    monkeypatch.setattr(program, "find_program", lambda: "cc-connect")
    monkeypatch.setattr(program, "startable", lambda _: ("sleep", "20"))
    monkeypatch.setattr(program, "START_SECONDS", 0)

    async def scenario():
        up = asyncio.Event()
        leftover = asyncio.create_task(program.run_gateway("", {}, [], up.set))
        await up.wait()
        set_clock()
        successor = asyncio.create_task(program.run_gateway("", {}, [], lambda: None))
        try:
            with pytest.raises(TryAgainError, match="exited with -15"):
                await leftover
        finally:
            successor.cancel()
            await asyncio.wait([successor])

    asyncio.run(scenario())
