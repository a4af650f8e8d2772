import contextlib
import subprocess
import sys
from pathlib import Path

import pytest

from tailtower.app.running import all_running, stop
from tests.chat.stand_ins.telegram import Telegram
from tests.onboarding.terminal import Terminal


@pytest.fixture(scope="session")
def launcher(tmp_path_factory):
    command = [sys.executable, "-P", str(Path(__file__).with_name("launcher.py"))]
    variables = {"HOME": str(tmp_path_factory.mktemp("launcher")), "LANG": "C.UTF-8"}
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0, env=variables) as process:
        yield process


@pytest.fixture
def init(launcher, home, monkeypatch):
    """`init("--force")` gives its terminal. No agent and no service manager is on its PATH."""
    monkeypatch.setenv("PATH", str(home / "no-programs"))
    monkeypatch.setenv("TERM", "xterm-256color")
    with contextlib.ExitStack() as stack:

        def start(*flags, fresh=False):
            return stack.enter_context(contextlib.closing(Terminal(launcher, ["init", *flags], fresh)))

        yield start
    for running in all_running():  # Those of the scratch home.
        stop(running)


@pytest.fixture
def phone():
    with Telegram() as stand_in:
        yield stand_in
