"""Pairing sessions with processes that launch themselves again."""

import time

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
