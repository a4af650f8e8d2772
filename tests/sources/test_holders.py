"""Pairing sessions with processes that launch themselves again."""

import time

import pytest

from tailtower.model.evidence import Facts
from tailtower.sources.holders import Holders
from tailtower.sources.processes import Process, ProcessList
from tailtower.sources.source import Log


def test_a_fork_on_its_way_to_run_a_tool_does_not_take_the_session(tmp_path, monkeypatch):
    path = tmp_path / "log"
    path.touch()
    agent = Process(10, time.time() - 5, "/work", 1, ("agent", "--session-id", "a"))
    fork = agent._replace(pid=11, parent=10, started=time.time() + 1)
    lists = iter([[agent], [agent, fork], [agent]])
    monkeypatch.setattr(ProcessList, "read", lambda _: next(lists))
    holders, logs = Holders("agent", {}), [(Log("agent", "a", str(path)), "/work", Facts())]
    assert [holders.signals(logs)["a"].pid for _ in range(3)] == [10, 10, 10]


@pytest.mark.parametrize(
    ("pid", "flags", "age", "holds"),
    [
        pytest.param(20, ("--resume", "a"), 0.5, True, id="it names the session, whatever the clocks say"),
        pytest.param(20, ("--resume", "latest"), -0.1, True, id="it came after the last write"),
        pytest.param(20, ("--resume", "latest"), 0.5, False, id="a neighbour"),
        pytest.param(9, ("--session-id", "a"), 6, False, id="the launcher of the dead one"),
    ],
)
def test_who_holds_a_session_after_its_process(tmp_path, monkeypatch, pid, flags, age, holds):
    path = tmp_path / "log"
    path.touch()
    written = path.stat().st_mtime
    first = Process(10, written - 5, "/work", 9, ("agent", "--session-id", "a"))
    lists = iter([[first], [Process(pid, written - age, "/work", 1, ("agent", *flags))]])
    monkeypatch.setattr(ProcessList, "read", lambda _: next(lists))
    holders, logs = Holders("agent", {}), [(Log("agent", "a", str(path)), "/work", Facts())]
    assert holders.signals(logs)["a"].pid == 10
    assert [signal.pid for signal in holders.signals(logs).values()] == ([pid] if holds else [])
