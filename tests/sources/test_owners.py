"""Guessing a session's process from the process list."""

from pathlib import Path

from tailtower.model.evidence import Facts
from tailtower.sources.owners import Owners
from tailtower.sources.source import Log
from tests import needs
from tests.support.server import wait_until
from tests.support.stand_in import stand_in


@needs.unix
def test_a_process_with_another_home_holds_only_sessions_of_its_own_folder(tmp_path, monkeypatch):
    (tmp_path / "other").mkdir()
    path = tmp_path / "log"
    log = Log("agent", "a", str(path))

    def owners(cwd):
        path.touch()
        return [process.pid for _, process in Owners("lockless-agent$").find({log: Facts(cwd=cwd)})]

    with stand_in("lockless-agent") as own:
        assert wait_until(lambda: owners("/elsewhere")) == [own.pid]

    with monkeypatch.context() as other:
        for name in ("HOME", "USERPROFILE"):
            other.setenv(name, str(tmp_path / "other"))
        with stand_in("lockless-agent") as stranger:
            other.undo()
            assert wait_until(lambda: owners(str(Path.cwd()))) == [stranger.pid]
            assert owners("/elsewhere") == []
