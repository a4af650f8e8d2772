"""The checks of pane, process and session that come before every key. tmux is real, and the tower a stand-in."""

import asyncio
import sys
from types import SimpleNamespace

import pytest

from tailtower.control.tmux import seat
from tailtower.model.errors import ObstacleError
from tailtower.model.evidence import Signal
from tailtower.sources.claude.terminal import RECIPE
from tailtower.sources.processes import Process, ProcessList
from tests.rig.processes import is_alive
from tests.rig.stage import Rig
from tests.rig.tmux import Tmux

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="tmux needs a Unix system")
OUTLIVES_ITS_PANE = ["sh", "-c", "trap '' HUP; echo ready; exec sleep 60"]


@pytest.fixture
def rig():
    rig = Rig()
    yield rig
    rig.close()


@pytest.fixture
def pane(rig):
    pane = rig.tmux.open(OUTLIVES_ITS_PANE, {})
    pane.see("ready")
    yield pane
    pane.process.kill()


@pytest.fixture
def session(pane, monkeypatch):
    async def afresh(*_):
        return session

    monkeypatch.setattr(seat, "afresh", afresh)
    session = SimpleNamespace(id="claude:s1", native_id="s1", cwd="/w", pid=pane.process.pid)
    return session


def seat_of(session, sure=True):
    signals = SimpleNamespace(by_id={session.id: Signal(via="process", alive=True, pid=session.pid, sure=sure)})
    return seat.Seat(SimpleNamespace(signals=signals), session, RECIPE)


def test_a_pane_of_the_next_tmux_server_is_not_the_agents_though_it_has_its_id(rig, pane, session):
    taken, server = seat_of(session), pane.process.parent()
    assert "ready" in asyncio.run(taken.look()).plain
    server.kill()
    rig.until(lambda: not is_alive(server), "tmux to end")
    assert Tmux(rig).open(["sleep", "60"], {}).id == pane.id
    with pytest.raises(ObstacleError, match="no longer in its pane"):
        asyncio.run(taken.look())


def test_a_process_that_has_left_its_session_is_not_typed_into(session, monkeypatch):
    monkeypatch.setattr(seat, "PAIRING_SECONDS", -1)
    taken, session.pid = seat_of(session), None
    with pytest.raises(ObstacleError, match="another session"):
        asyncio.run(taken.look())


def test_of_two_agents_in_one_folder_only_one_that_names_the_session_is_typed_into(session, monkeypatch):
    own, rival = (Process(pid, 0, "/w", 0, ("agent",)) for pid in (session.pid, session.pid + 1))
    running = [own, rival._replace(cwd="/elsewhere")]
    monkeypatch.setattr(ProcessList, "read", lambda _: running)
    assert seat_of(session, sure=False)
    running[1] = rival
    with pytest.raises(ObstacleError) as refusal:
        seat_of(session, sure=False)
    assert refusal.value.obstacle == "unsure_process"
    running[0] = own._replace(command=("agent", "--resume", "s1"))
    assert seat_of(session, sure=False)
