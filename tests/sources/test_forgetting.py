"""A source keeps nothing of a session whose log was deleted."""

import gc
import os
import shutil
import types

import pytest

from tailtower.model.evidence import Facts, Signal
from tailtower.sources.processes import Process, ProcessList
from tailtower.sources.titles import Titles
from tests.support.tower import Opened, install


def texts_in(source):
    seen, pending = set(), list(vars(source).values())
    while pending:
        value = pending.pop()
        if isinstance(value, str):
            yield value
        elif id(value) not in seen and not isinstance(value, type | types.FunctionType | types.ModuleType):
            seen.add(id(value))
            pending += [*value, *value.values()] if isinstance(value, dict) else gc.get_referents(value)


@pytest.mark.parametrize("scenario", ["dsh/plain", "gemini/approval-open", "qwen/approval-open", "opencode/basic"])
def test_a_session_that_had_a_process(scenario, home, monkeypatch):
    install(scenario, home)
    installed = [path for path in home.iterdir() if path.is_dir()]
    with Opened() as tower:
        (session,) = tower.sessions(subagents=False)
        process = Process(os.getpid(), session.started - 1, session.cwd, 1, ("agent",))
        monkeypatch.setattr(ProcessList, "read", lambda _: [process])
        source = tower.look().tower.catalog.sources[session.source]
        assert any(session.native_id in text for text in texts_in(source))

        for folder in installed:
            shutil.rmtree(folder)
        assert tower.look().sessions() == []
        assert not any(session.native_id in text for text in texts_in(source))


def test_a_dead_process_has_no_title(monkeypatch):
    monkeypatch.setattr("tailtower.sources.panes.title_of", lambda _: "busy")
    titles = Titles(lambda title, _: title)
    for pid in (2**31 - 1, os.getpid()):
        titles.add_to(Signal(via="log", alive=True, pid=pid), Facts(turn_open=True))
    assert list(titles._looks) == [(os.getpid(), None)]
