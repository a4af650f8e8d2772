import os
import sys

import pytest

from tailtower.config.programs import program_path, startable


@pytest.fixture
def as_windows(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")


def test_windows_finds_npms_command_on_the_path_and_never_in_the_current_folder(as_windows, home, monkeypatch):
    (npm := home / "npm").mkdir()
    for file in (npm / "agent", npm / "agent.cmd", home / "agent.exe", home / "planted.bat"):
        file.touch(0o755)
    monkeypatch.chdir(home)
    monkeypatch.setenv("PATH", f"{os.pathsep}{npm}")
    for name in ("agent", "agent.cmd", str(npm / "agent")):
        assert program_path(name) == str(npm / "agent.cmd")
    assert program_path("planted") is None
    assert program_path("agent", str(home)) == program_path("./agent") == str(home / "agent.exe")


@pytest.mark.parametrize("word", ["--resume=1&calc", "a|b", "a>b", "a<b", "a^b", "%KEY%", "two\nlines"])
def test_a_batch_file_is_given_nothing_that_cmd_would_act_on(as_windows, word):
    with pytest.raises(OSError, match=r"agent\.CMD is a batch file"):
        startable(["agent.CMD", word])
    for harmless in (["agent.exe", word], ["agent.cmd", "", "two words", 'servers={"a"={enabled=false}}']):
        assert startable(harmless) == harmless
