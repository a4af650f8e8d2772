"""A systemd user unit."""

import os
import re
from pathlib import Path

from tailtower.autostart.manager import MARK, Manager, UnavailableError, answer, ask
from tailtower.model.errors import TailtowerError

UNIT = "tailtower.service"
SYSTEMCTL = ("systemctl", "--user")
TEMPLATE = """\
# {mark}, which replaces it. For changes: systemctl --user edit tailtower
[Unit]
Description=tailtower, which watches your coding agents
StartLimitIntervalSec=300
StartLimitBurst=10

[Service]
# systemd refuses quotes and backslashes in the program's own path, but not in an argument.
ExecStart=/bin/sh -c 'exec "$$@"' tailtower {command}
Restart=on-failure
RestartSec=2
# A tmux server that tailtower started is in this unit's group, with the user's agents in it.
KillMode=process
OOMPolicy=continue

[Install]
WantedBy=default.target
"""


class Systemd(Manager):
    name, noun = "systemd", "systemd user unit"

    def __init__(self) -> None:
        base = Path(os.environ.get("XDG_CONFIG_HOME", ""))
        self.path = (base if base.is_absolute() else Path.home() / ".config") / "systemd/user" / UNIT
        # A unit of this name may lie in any folder that systemd searches.
        if not self.path.exists() and (known := self._property("FragmentPath")) and os.path.exists(known):
            self.path = Path(known).resolve()

    def definition(self, command: list[str]) -> bytes:
        return TEMPLATE.format(mark=MARK, command=" ".join(map(_quoted, command))).encode()

    def check(self) -> None:
        try:
            ask(*SYSTEMCTL, "show", "--property=Version")
        except TailtowerError as error:
            raise UnavailableError(
                f"no systemd runs for this user ({error}). Put `tailtower start` in your shell's profile instead. "
                "In WSL, systemd=true under [boot] in /etc/wsl.conf switches systemd on"
            ) from None

    def enable(self) -> None:
        # By its path, which links it in if systemd has another XDG_CONFIG_HOME than this shell.
        ask(*SYSTEMCTL, "enable", str(self.path))
        ask(*SYSTEMCTL, "daemon-reload")

    def is_enabled(self) -> bool:
        return self._property("UnitFileState") == "enabled"

    def start(self) -> None:
        answer(*SYSTEMCTL, "reset-failed", UNIT)
        ask(*SYSTEMCTL, "start", UNIT)

    def stop(self) -> None:
        answer(*SYSTEMCTL, "stop", UNIT)

    def remove(self) -> None:
        answer(*SYSTEMCTL, "disable", UNIT)
        # With no systemd to ask, the link would stay.
        (self.path.parent / "default.target.wants" / UNIT).unlink(missing_ok=True)
        self.path.unlink(missing_ok=True)
        answer(*SYSTEMCTL, "daemon-reload")
        answer(*SYSTEMCTL, "reset-failed", UNIT)

    def advice(self) -> list[str]:
        user = str(os.getuid())  # type: ignore[attr-defined, unused-ignore]
        if answer("loginctl", "show-user", user, "--property=Linger") == "Linger=yes\n":
            return []
        return ["It stops at your last logout. On a server, `loginctl enable-linger` keeps it running from boot."]

    def _property(self, name: str) -> str:
        return (answer(*SYSTEMCTL, "show", UNIT, f"--property={name}") or "").removesuffix("\n").partition("=")[2]


def _quoted(word: str) -> str:
    """By systemd.syntax(7) and systemd.service(5): `%` starts a specifier, and `$` a variable."""
    escaped = re.sub(rb"""[^ -~]|["'\\]""", lambda found: b"\\x%02x" % found[0][0], os.fsencode(word)).decode()
    return '"' + escaped.replace("%", "%%").replace("$", "$$") + '"'
