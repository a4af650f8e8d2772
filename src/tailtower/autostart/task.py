"""A logon task of Windows' Task Scheduler."""

import getpass
import os
import re
import subprocess
from pathlib import PureWindowsPath
from xml.sax.saxutils import escape

from tailtower.autostart.files import Folder
from tailtower.autostart.manager import MARK, Manager, UnavailableError, answer, ask
from tailtower.model.errors import TailtowerError

# Left to its defaults, a task ends after three days or on battery, and runs at low priority.
TEMPLATE = """\
<?xml version="1.0" encoding="UTF-16"?>
<Task version="1.3" xmlns="http://schemas.microsoft.com/windows/2004/02/mit/task">
  <RegistrationInfo>
    <Description>{mark}. It watches your coding agents.</Description>
  </RegistrationInfo>
  <Triggers>
    <LogonTrigger>
      <Enabled>true</Enabled>
      <UserId>{user}</UserId>
    </LogonTrigger>
  </Triggers>
  <Principals>
    <Principal id="User">
      <UserId>{user}</UserId>
      <LogonType>InteractiveToken</LogonType>
      <RunLevel>LeastPrivilege</RunLevel>
    </Principal>
  </Principals>
  <Settings>
    <MultipleInstancesPolicy>IgnoreNew</MultipleInstancesPolicy>
    <DisallowStartIfOnBatteries>false</DisallowStartIfOnBatteries>
    <StopIfGoingOnBatteries>false</StopIfGoingOnBatteries>
    <ExecutionTimeLimit>PT0S</ExecutionTimeLimit>
    <Priority>4</Priority>
  </Settings>
  <Actions Context="User">
    <Exec>
      <Command>{program}</Command>
      <Arguments>{arguments}</Arguments>
    </Exec>
  </Actions>
</Task>
"""


class Task(Manager):
    name, noun = "task", "logon task"

    def __init__(self) -> None:
        self.path = Folder().path / "task.xml"
        self._user = "\\".join(filter(None, (os.environ.get("USERDOMAIN"), getpass.getuser())))
        # All accounts share one list of tasks.
        self._name = f"tailtower-{getpass.getuser()}"

    @property
    def place(self) -> str:
        return self._name

    def definition(self, command: list[str]) -> bytes:
        for word in command:
            _check_literal(word)
        program, *words = _without_console(command)
        texts = {"user": self._user, "program": f'"{program}"', "arguments": subprocess.list2cmdline(words)}
        return TEMPLATE.format(mark=MARK, **{name: escape(text) for name, text in texts.items()}).encode("utf-16")

    def check(self) -> None:
        if answer("schtasks", "/Query", "/?") is None:
            raise UnavailableError("schtasks cannot be run. Put a shortcut to `tailtower start` in shell:startup")

    def is_ours(self) -> bool | None:
        registered = self._registered()
        return None if registered is None else MARK in registered

    def enable(self) -> None:
        ask("schtasks", "/Create", "/F", "/TN", self._name, "/XML", str(self.path))

    def is_enabled(self) -> bool:
        return "<Enabled>false</Enabled>" not in (self._registered() or "")

    def start(self) -> None:
        ask("schtasks", "/Run", "/TN", self._name)

    def stop(self) -> None:
        answer("schtasks", "/End", "/TN", self._name)

    def remove(self) -> None:
        ask("schtasks", "/Delete", "/F", "/TN", self._name)
        self.path.unlink(missing_ok=True)

    def _registered(self) -> str | None:
        return answer("schtasks", "/Query", "/TN", self._name, "/XML")


def _without_console(command: list[str]) -> list[str]:
    windowless = command[0].removesuffix("python.exe") + "pythonw.exe"
    if os.path.exists(windowless):
        return [windowless, *command[1:]]
    host = PureWindowsPath(os.environ.get("SYSTEMROOT", r"C:\Windows"), "System32", "conhost.exe")
    return [str(host), "--headless", *command]


def _check_literal(word: str) -> None:
    """Task Scheduler fills in `%NAME%` and `$(Arg0)`, and has no way to escape them."""
    named = (f"%{name}%" for name in word.split("%")[1:-1] if name.upper() in os.environ)
    if found := next(named, None) or next(iter(re.findall(r"\$\(Arg\d+\)", word)), None):
        raise TailtowerError(f"Task Scheduler would replace {found} in {word}: use a folder without it")
