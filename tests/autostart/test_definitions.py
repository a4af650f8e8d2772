"""The unit, the property list and the task, each read back by a parser that is not ours."""

import os
import plistlib
import random
import re
import shlex
import subprocess
import tempfile
from pathlib import Path
from xml.etree import ElementTree

import pytest

from tailtower.autostart.launchd import Launchd
from tailtower.autostart.systemd import Systemd
from tailtower.autostart.task import Task
from tailtower.model.errors import TailtowerError
from tests import needs

PIECES = [" ", "'", '"', "%", "%h", "%%", "$", "$HOME", "${HOME}", "&", "&amp;", "<", "]]>", ";", "\\", "é", "塔", "a"]
_random = random.Random(7)
WORDS = [";", *("/" + "".join(_random.choices(PIECES, k=6)) for _ in range(60))]


@needs.linux
def test_systemd_accepts_the_unit_and_reads_each_word_as_it_was(manager):
    analyze = needs.program("systemd-analyze", package="systemd")
    words = [*WORDS, "/line\nbreak"]
    # As nobody, it can change nothing of this machine.
    nobody = {"user": 65534, "group": 65534, "extra_groups": []} if os.getuid() == 0 else {}
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        os.chmod(folder, 0o777)
        (unit := Path(folder, "tailtower.service")).write_bytes(Systemd().definition(words))
        unit.chmod(0o644)

        def verify(level):
            variables = {"HOME": folder, "XDG_RUNTIME_DIR": folder, "SYSTEMD_LOG_LEVEL": level, "LANG": "C.UTF-8"}
            command = [analyze, "--user", "--man=no", "verify", unit]
            return subprocess.run(command, env=variables, capture_output=True, text=True, check=True, **nobody)

        assert verify("info").stderr == ""
        dump = verify("debug").stdout
    for setting in ("KillMode: process", "Restart: on-failure", "OOMPolicy: continue"):
        assert setting in dump
    # The dump quotes as a shell does. `$$` becomes `$` only when the command runs.
    quoted = re.findall(r'"((?:\\.|[^"\\])*)"|(\S+)', re.search("Command Line: (.*)", dump)[1])
    read = [re.sub(r"\\(.)", lambda found: found[1].replace("n", "\n"), inner) or bare for inner, bare in quoted]
    assert read == ["/bin/sh", "-c", 'exec "$$@"', "tailtower", *(word.replace("$", "$$") for word in words)]


@needs.unix
def test_the_property_list_restarts_after_a_failure_and_spares_what_was_started():
    assert plistlib.loads(Launchd().definition(WORDS)) == {
        "Label": "tailtower",
        "ProgramArguments": WORDS,
        "RunAtLoad": True,
        "KeepAlive": {"SuccessfulExit": False},
        "AbandonProcessGroup": True,
        "ProcessType": "Interactive",
    }


def test_the_task_runs_without_a_console_a_time_limit_or_more_rights(tmp_path, monkeypatch):
    monkeypatch.setenv("USERDOMAIN", "R&D")
    monkeypatch.setenv("USERNAME", "Zoë O'Neil")
    (scripts := tmp_path / "100% a&b $塔").mkdir()
    (scripts / "pythonw.exe").touch()
    folder = "C:/Users/Zoë O'Neil/50% <&> $x"

    task = ElementTree.fromstring(Task().definition([str(scripts / "python.exe"), "service", "run", folder]))

    assert task.findtext(".//{*}Command") == f'"{scripts / "pythonw.exe"}"'
    assert shlex.split(task.findtext(".//{*}Arguments")) == ["service", "run", folder]
    assert [one.text for one in task.findall(".//{*}UserId")] == ["R&D\\Zoë O'Neil"] * 2
    wanted = {"ExecutionTimeLimit": "PT0S", "StopIfGoingOnBatteries": "false", "RunLevel": "LeastPrivilege"}
    assert {name: task.findtext(f".//{{*}}{name}") for name in wanted} == wanted

    standalone = ElementTree.fromstring(Task().definition([r"C:\my tools\tailtower.exe", "service"]))
    assert standalone.findtext(".//{*}Command").lower() == r'"c:\windows\system32\conhost.exe"'
    assert standalone.findtext(".//{*}Arguments") == r'--headless "C:\my tools\tailtower.exe" service'


@pytest.mark.parametrize("folder", [r"C:\5%\%path%\x", r"C:\$(Arg0)"])
def test_a_path_that_task_scheduler_would_change_is_refused(folder):
    with pytest.raises(TailtowerError, match="would replace"):
        Task().definition(["tailtower.exe", folder])
