"""Stands in for systemctl, loginctl, launchctl and schtasks: it notes each call, and runs what the definition says."""

import json
import os
import re
import shlex
import signal
import sys
from pathlib import Path

FOLDER = Path(sys.argv[1])
PROGRAM, *WORDS = sys.argv[2:]
DEFINITION, PID, ENABLED = (FOLDER / name for name in ("definition", "pid", "enabled"))


def unit_command(text):
    line = re.search(r"^ExecStart=(.*)", text, re.MULTILINE)[1].replace("%%", "%").replace("$$", "$")
    words = [word.encode() for word in shlex.split(line)]
    return [re.sub(rb"\\x(..)", lambda found: bytes([int(found[1], 16)]), word) for word in words]


def start(command):
    """With next to nothing of the caller's environment, as at a login."""
    login = {"HOME": os.environ["HOME"], "PATH": "/usr/bin:/bin", "XDG_CACHE_HOME": str(FOLDER / "wrong")}
    login |= {name: os.environ[name] for name in ("BROWSER",) if name in os.environ}
    output = (os.POSIX_SPAWN_OPEN, 1, str(FOLDER / "journal"), os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600)
    pid = os.posix_spawn(command[0], command, login, file_actions=[output, (os.POSIX_SPAWN_DUP2, 1, 2)], setsid=True)
    PID.write_text(str(pid))


def stop():
    if PID.exists():
        pid = int(PID.read_text())
        PID.unlink()
        os.kill(pid, signal.SIGTERM)


def systemctl(_user, verb, *rest):
    if (FOLDER / "absent").exists():
        sys.exit("Failed to connect to bus: No medium found")
    if verb == "enable":
        ENABLED.write_text(rest[0])
    elif verb == "disable":
        ENABLED.unlink(missing_ok=True)
    elif verb == "start":
        start(unit_command(Path(ENABLED.read_text()).read_text()))
    elif verb == "stop":
        stop()
    elif rest[-1:] == ("--property=UnitFileState",):
        print("UnitFileState=enabled" if ENABLED.exists() else "UnitFileState=disabled")
    elif rest[-1:] == ("--property=FragmentPath",):
        print(f"FragmentPath={ENABLED.read_text() if ENABLED.exists() else ''}")


def launchctl(verb, target, *rest):
    import plistlib

    if verb == "bootstrap":
        start(plistlib.loads(Path(rest[0]).read_bytes())["ProgramArguments"])
    elif verb == "bootout":
        stop()
    elif verb == "print" and target.endswith("/tailtower") and not PID.exists():
        sys.exit(113)


def schtasks(verb, *rest):
    from xml.etree import ElementTree

    if verb == "/Create":
        DEFINITION.write_bytes(Path(rest[-1]).read_bytes())
    elif rest == ("/?",):
        return
    elif not DEFINITION.exists():
        sys.exit("ERROR: The system cannot find the file specified.")
    elif verb == "/Query":
        print(DEFINITION.read_text("utf-16"))
    elif verb == "/Run":
        _headless, *command = shlex.split(ElementTree.parse(DEFINITION).findtext(".//{*}Arguments"))
        start(command)
    elif verb == "/End":
        stop()
    elif verb == "/Delete":
        DEFINITION.unlink()


def loginctl(*_):
    print("Linger=no")


PROGRAMS = {"systemctl": systemctl, "launchctl": launchctl, "schtasks": schtasks, "loginctl": loginctl}
with open(FOLDER / "calls", "a") as calls:
    print(json.dumps([PROGRAM, *WORDS]), file=calls)
PROGRAMS[PROGRAM](*WORDS)
