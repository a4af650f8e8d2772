"""Installing the service, and asking after it. `init` and `doctor` come here too."""

import contextlib
import os
import sys
import time
from pathlib import Path
from typing import Literal

import msgspec
import psutil

from tailtower.app.client import Client
from tailtower.app.running import Running, all_running
from tailtower.autostart.files import AGAIN, Folder, Phase, Saved
from tailtower.autostart.manager import Manager
from tailtower.config.file import load_config
from tailtower.config.folders import private_dir
from tailtower.model.errors import TailtowerError
from tailtower.model.itself import is_standalone, own_command

SETTLE_SECONDS = 30


class Plan(msgspec.Struct, kw_only=True):
    """What `install` would do, in sentences. With no `changes`, all is in place."""

    changes: list[str]
    left_out: list[str]
    notes: list[str]


class Status(msgspec.Struct, kw_only=True):
    """`address` and `pid` are those of the server that runs, which in `standing_by` was started by hand."""

    installed: bool
    state: Phase | Literal["stopped", "not_installed", "foreign"]
    summary: str
    manager: str
    unit: str
    log: str
    enabled: bool = False
    address: str | None = None
    pid: int | None = None
    problem: str | None = None
    left_out: list[str] = []

    def check_started(self) -> None:
        if self.state not in ("running", "standing_by"):
            raise TailtowerError(f"the service is {self.summary}: {self.problem or 'see `tailtower service log`'}")


def system_manager() -> Manager:
    from tailtower.autostart.launchd import Launchd
    from tailtower.autostart.systemd import Systemd
    from tailtower.autostart.task import Task

    return Task() if sys.platform == "win32" else Launchd() if sys.platform == "darwin" else Systemd()


def plan() -> Plan:
    """Changes nothing. Where `install` would refuse, it raises the same TailtowerError."""
    manager, folder = system_manager(), Folder()
    saved = _to_save(manager, folder)
    return Plan(
        changes=_changes(manager, folder, saved),
        left_out=saved.left_out,
        notes=[*left_out_notes(saved.left_out), *manager.advice(), *_control_notes()],
    )


def install(*, force: bool = False) -> Status:
    """Starts it too, and waits for the outcome. Without `force`, it will not end agents that are at work."""
    manager, folder = system_manager(), Folder()
    saved = _to_save(manager, folder)
    if not _changes(manager, folder, saved) and (keeping := folder.keeping()) and keeping.phase != "failing":
        folder.write_saved(saved)
        return _settled(manager, folder)
    _stop(manager, folder, force)
    private_dir(folder.path)
    folder.write_saved(saved)
    manager.write(manager.definition(saved.command))
    manager.enable()
    manager.start()
    return _settled(manager, folder)


def restart(*, force: bool = False) -> Status:
    manager, folder = system_manager(), Folder()
    if not _is_installed(manager):
        raise TailtowerError("the service is not installed: run `tailtower service install`")
    manager.check()
    _stop(manager, folder, force)
    manager.start()
    return _settled(manager, folder)


def remove(*, force: bool = False) -> bool:
    """Whether it was installed. The config, the pairings and the history stay."""
    manager, folder = system_manager(), Folder()
    if was_installed := _is_installed(manager):
        _stop(manager, folder, force)
        manager.remove()
    for path in (folder.saved, folder.state, folder.log, folder.older_log):
        path.unlink(missing_ok=True)
    return was_installed


def status() -> Status:
    return _status(system_manager(), Folder())


def left_out_notes(names: list[str]) -> list[str]:
    advice = "The service saves no secret, no variable of an agent's provider, and no PORT: put them in the config."
    return [f"Left out: {', '.join(names)}. {advice}"] if names else []


def _control_notes() -> list[str]:
    advice = "The service shows no control token. To steer from a browser, pair it once: `tailtower pair --control`."
    return [advice] if load_config().server.allow_control else []


def _status(manager: Manager, folder: Folder) -> Status:
    found = Status(
        installed=False,
        state="not_installed",
        summary="not installed",
        manager=manager.name,
        unit=manager.place,
        log=str(folder.log),
    )
    if not (is_ours := manager.is_ours()):
        return found if is_ours is None else msgspec.structs.replace(found, state="foreign", summary=_foreign(manager))
    keeping, server = folder.keeping(), _server(folder)
    found.installed, found.enabled = True, manager.is_enabled()
    found.state = keeping.phase if keeping else "stopped"
    if server:
        found.address, found.pid = server.address, server.pid
    elif found.state in ("running", "standing_by"):
        found.state = "starting"
    found.summary = {
        "running": f"running at {found.address} (pid {found.pid})",
        "standing_by": f"standing by until the server that you started ends ({found.address}, pid {found.pid})",
        "failing": "failing, and trying again",
        "stopped": "installed, but not running",
        "starting": "starting",
    }[found.state]
    found.problem = keeping.cause if keeping else None
    try:
        saved = folder.read_saved()
        found.left_out = saved.left_out
        if not os.path.exists(saved.command[0]):
            found.problem = f"its program is gone ({saved.command[0]}): {AGAIN}"
    except TailtowerError as error:
        found.problem = str(error)
    return found


def _server(folder: Folder) -> Running | None:
    keeping = folder.keeping()
    return next((one for one in all_running() if keeping and one.pid == keeping.server), None)


def _settled(manager: Manager, folder: Folder) -> Status:
    deadline = time.monotonic() + SETTLE_SECONDS
    while time.monotonic() < deadline:
        if (keeping := folder.keeping()) and keeping.phase == "failing":
            break
        # It takes its port before it opens its databases, so only an answer shows that it has started.
        with contextlib.suppress(TailtowerError):
            if server := _server(folder):
                Client(server).working_children()
                break
        time.sleep(0.05)
    return _status(manager, folder)


def _stop(manager: Manager, folder: Folder, force: bool) -> None:
    keeping = folder.keeping()
    server = _server(folder) if keeping and keeping.phase == "running" else None
    if server and not force and (count := _at_work(server)):
        raise TailtowerError(
            f"the service owns agents that are at work ({count}), and they would end with it: "
            "stop them first, or use --force"
        )
    manager.stop()
    # Task Scheduler ends only the first process, which may be a launcher.
    if keeping and (process := keeping.process()):
        with contextlib.suppress(psutil.NoSuchProcess):
            process.terminate()
    deadline = time.monotonic() + SETTLE_SECONDS
    while (keeping and keeping.process()) or (server and server in all_running()):
        if time.monotonic() > deadline:
            raise TailtowerError("the service does not stop")
        time.sleep(0.05)


def _at_work(server: Running) -> int:
    with contextlib.suppress(TailtowerError):  # One that hangs is a reason to restart.
        return Client(server).working_children()
    return 0


def _to_save(manager: Manager, folder: Folder) -> Saved:
    from tailtower.autostart.variables import chosen_variables

    _is_installed(manager)
    _check_lasting()
    manager.check()
    return Saved(own_command("service", "run", str(folder.path)), *chosen_variables())


def _changes(manager: Manager, folder: Folder, saved: Saved) -> list[str]:
    changes = []
    if not manager.is_written(manager.definition(saved.command)) or not manager.is_ours():
        changes.append(f"Write the {manager.noun} {manager.place}, which starts tailtower now and at each login.")
    elif not manager.is_enabled():
        changes.append(f"Switch the {manager.noun} {manager.place} on.")
    with contextlib.suppress(TailtowerError):
        if folder.read_saved().variables == saved.variables:
            return changes
    names = ", ".join(name for name, value in saved.variables.items() if value is not None)
    return [*changes, f"Save {names} in {folder.saved}."]


def _is_installed(manager: Manager) -> bool:
    if (is_ours := manager.is_ours()) is False:
        raise TailtowerError(f"{_foreign(manager)}, and is left alone: rename or remove it first")
    return bool(is_ours)


def _foreign(manager: Manager) -> str:
    return f"the {manager.noun} {manager.place} was not written by tailtower"


def _check_lasting() -> None:
    """`uvx` and `pipx run` keep their environments in a folder that they tag as a cache."""
    home = Path(sys.executable if is_standalone() else sys.prefix)
    if any((above / "CACHEDIR.TAG").exists() for above in home.parents):
        raise TailtowerError(
            f"this tailtower runs from a cache ({home}), which may be emptied at any time. "
            "Install it first, as docs/install.md says"
        )
