"""Completion in real shells. fish takes part where it is on PATH."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tailtower import __version__
from tailtower.cli.completion import completion
from tailtower.model.errors import TailtowerError
from tests.needs import program
from tests.support.server import run, wait_until


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="needs tmux")
@pytest.mark.parametrize("shell", ["bash", "zsh", *["fish"] * bool(shutil.which("fish"))])
def test_tab_completes_a_command_a_flag_and_a_value(shell, home, monkeypatch):
    def tmux(*words):
        command = [program("tmux", package="tmux"), "-S", "socket", "-f", os.devnull, *words]
        return subprocess.check_output(command, cwd=home, text=True)

    def types(keys, shown):
        tmux("send-keys", "--", keys, "Tab")
        wait_until(lambda: shown in tmux("capture-pane", "-pJ"), describe=lambda: tmux("capture-pane", "-p"))

    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    (home / ".local/share/fish/generated_completions").mkdir(parents=True)  # Or fish reads every manual page.
    completion(shell, install=True)
    tmux("new-session", "-d", program(shell, package=shell), "-i")
    try:
        types("tailtower sess", "tailtower sessions")
        types("--red", "sessions --redact")
        types("sec", "--redact secrets")
    finally:
        tmux("kill-server")


@pytest.mark.slow
def test_it_adds_one_line_and_takes_it_away(home, monkeypatch):
    monkeypatch.setenv("SHELL", "/bin/bash")
    (kept := home / "dotfile").write_bytes(before := b"alias a=b # \xff\r\n\n")
    kept.chmod(0o640)
    (home / ".bashrc").symlink_to(kept)
    completion(install=True)
    completion(install=True)
    assert kept.read_bytes().removeprefix(before).count(b"\n") == 1
    completion(remove=True)
    assert (kept.read_bytes(), kept.stat().st_mode & 0o777) == (before, 0o640)
    assert list(home.rglob("completion.*")) == []


def test_an_unknown_shell_must_be_named(monkeypatch):
    monkeypatch.setenv("SHELL", "/bin/tcsh")
    with pytest.raises(TailtowerError, match="bash, zsh or fish"):
        completion()


def test_the_version_loads_no_parser(monkeypatch):
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    done = run("--version")
    assert done.stdout == f"{__version__}\n"
    assert "tailtower.cli" in done.stderr
    assert "cyclopts" not in done.stderr
