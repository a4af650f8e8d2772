"""The service under a stand-in for the system's manager. The real one is never asked."""

import contextlib
import json
import os
import shlex
import sys
from pathlib import Path

import psutil
import pytest

from tailtower.autostart.files import Folder
from tests.support.server import wait_until


class Manager:
    def __init__(self, folder):
        self.folder = folder

    def calls(self):
        return [json.loads(line) for line in (self.folder / "calls").read_text().splitlines()]

    def journal(self):
        """What the service printed."""
        return (self.folder / "journal").read_text()


@contextlib.contextmanager
def managed(folder, monkeypatch):
    if sys.platform != "linux":
        pytest.skip("the stand-in runs on Linux")
    (programs := folder / "bin").mkdir(parents=True)
    for name in ("systemctl", "loginctl", "launchctl", "schtasks"):
        command = [sys.executable, "-IS", str(Path(__file__).with_name("fake_manager.py")), str(folder), name]
        (programs / name).write_text(f'#!/bin/sh\nexec {shlex.join(command)} "$@"\n')
        (programs / name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{programs}{os.pathsep}{os.environ['PATH']}")
    try:
        yield Manager(folder)
    finally:
        if keeping := Folder().keeping():
            with contextlib.suppress(psutil.NoSuchProcess):
                psutil.Process(keeping.pid).terminate()
            wait_until(lambda: not keeping.process())
