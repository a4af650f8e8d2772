import os
import sys
import time
from pathlib import Path

import pytest

from tailtower.demo.claude_log import ClaudeLog
from tests.rig.stage import Rig


@pytest.fixture
def rig(monkeypatch):
    """With no server, and `tailtower` on PATH."""
    if sys.platform == "win32":
        pytest.skip("tmux needs a Unix system")
    rig = Rig()
    rig.environment["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    monkeypatch.setenv("HOME", str(rig.home))
    yield rig
    rig.close()


def working(home, title, command="make", project="shop"):
    log = ClaudeLog(home, f"/w/{project}").attach()
    log.prompt(title)
    return log, log.run(command)


def waiting(home, title, project="shop", seconds=0):
    log = ClaudeLog(home, f"/w/{project}", at=time.time() - seconds).attach()
    log.prompt(title)
    log.ask_permission(log.run("rm -r build"))
    return log


def open_pane(rig, *command, columns=80, rows=24, **variables):
    pane = rig.tmux.open(command, variables)
    rig.tmux.run("resize-window", "-t", pane.id, "-x", str(columns), "-y", str(rows))
    return pane
