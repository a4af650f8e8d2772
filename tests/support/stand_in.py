"""A process that stands in for an agent which cannot be run here."""

import contextlib
import subprocess
import sys
import time
from pathlib import Path


@contextlib.contextmanager
def stand_in(name="stand-in"):
    """The name is a script's, as the process list shows a program that runs under an interpreter."""
    script = Path.home() / name
    script.write_text("input()", "ascii")
    with subprocess.Popen([sys.executable, "-S", script], stdin=subprocess.PIPE) as process:
        try:
            yield process
        finally:
            process.kill()


def seen_in(tower, monkeypatch):
    """Returns a function that looks again and gives the top session, with no second reading to wait for."""
    monkeypatch.setattr("tailtower.tower.board.SECOND_READING_SECONDS", 0)
    return lambda: tower.look().sessions(subagents=False)[0]


def ago(seconds):
    return time.time() - seconds
