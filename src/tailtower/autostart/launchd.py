"""A launchd agent."""

import os
import plistlib
import re
import time
from pathlib import Path

from tailtower.autostart.manager import MARK, Manager, UnavailableError, answer, ask

LABEL = "tailtower"


class Launchd(Manager):
    name, noun = "launchd", "launchd agent"

    def __init__(self) -> None:
        self.path = Path.home() / "Library/LaunchAgents" / f"{LABEL}.plist"
        self._domain = f"gui/{os.getuid()}"  # type: ignore[attr-defined, unused-ignore]
        self._target = f"{self._domain}/{LABEL}"

    def definition(self, command: list[str]) -> bytes:
        job = {
            "Label": LABEL,
            "ProgramArguments": command,
            "RunAtLoad": True,
            "KeepAlive": {"SuccessfulExit": False},
            # What the server started, such as tmux, is not ended with it.
            "AbandonProcessGroup": True,
            # Any other type is throttled, and so would be the agents that it starts.
            "ProcessType": "Interactive",
        }
        return plistlib.dumps(job).replace(b"<dict>", f"<!-- {MARK} -->\n<dict>".encode(), 1)

    def check(self) -> None:
        if answer("launchctl", "print", self._domain) is None:
            raise UnavailableError(
                "you are not logged in at this Mac's screen, where launchd runs agents. "
                "Log in there once, or put `tailtower start` in your shell's profile"
            )

    def enable(self) -> None:
        ask("launchctl", "enable", self._target)

    def is_enabled(self) -> bool:
        listed = answer("launchctl", "print-disabled", self._domain) or ""
        return not re.search(rf'"{LABEL}" => (?:true|disabled)', listed)

    def start(self) -> None:
        if answer("launchctl", "print", self._target) is None:
            ask("launchctl", "bootstrap", self._domain, str(self.path))
        else:
            ask("launchctl", "kickstart", self._target)

    def stop(self) -> None:
        answer("launchctl", "bootout", self._target)
        # bootout returns before the job is gone, and until then it cannot be loaded again.
        deadline = time.monotonic() + 25
        while answer("launchctl", "print", self._target) is not None and time.monotonic() < deadline:
            time.sleep(0.1)

    def remove(self) -> None:
        self.path.unlink(missing_ok=True)
