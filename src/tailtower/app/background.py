"""Starting a server that outlives the command which asked for it."""

import os
import subprocess
import sys
import threading
import time
from collections.abc import Mapping
from pathlib import Path

from filelock import Timeout

from tailtower.app.running import Running, all_running
from tailtower.config.folders import config_dir, data_dir, write_private
from tailtower.config.locks import run_lock
from tailtower.model.errors import TailtowerError
from tailtower.model.itself import own_command

START_SECONDS = 30
FAILED = "the server failed: "


def log_path() -> Path:
    return data_dir() / "server.log"


def ensure_server(variables: Mapping[str, str] = {}) -> Running:
    """The server that watches this user's agents. If there is none, one is started with the saved settings."""
    try:
        with run_lock("start").acquire(timeout=START_SECONDS):
            return watching_server() or _start(variables)
    except Timeout:
        raise TailtowerError("another start of tailtower has not finished") from None


def start_hud(port: int | None = None) -> None:
    """It ends when its stdin closes, which the system sees to when this process ends, however it does."""
    hud = _spawn("hud", *(("--port", str(port)) if port else ()), "--with-parent", stdin=subprocess.PIPE)
    threading.Thread(target=hud.wait, name="hud", daemon=True).start()


def _spawn(
    *words: str, stdin: int = subprocess.DEVNULL, stderr: int | None = None, variables: Mapping[str, str] = {}
) -> "subprocess.Popen[bytes]":
    """Runs a tailtower command out of reach of this terminal's Ctrl+C. Its stdout, where a token goes, is dropped."""
    environment = {**os.environ, "TAILTOWER_CONFIG_DIR": str(config_dir()), **variables}
    # In the shell of a project or an agent, this names the port of something else.
    environment.pop("PORT", None)
    flags = 0
    if sys.platform == "win32":
        flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
    return subprocess.Popen(
        own_command(*words),
        stdin=stdin,
        stdout=subprocess.DEVNULL,
        stderr=stderr,
        cwd=Path.home(),
        env=environment,
        start_new_session=True,
        creationflags=flags,
    )


def watching_server() -> Running | None:
    return next((one for one in all_running() if not one.is_demo), None)


def _start(variables: Mapping[str, str]) -> Running:
    write_private(log := log_path(), b"")
    server = _spawn("service", "serve", "--alone", stderr=subprocess.DEVNULL, variables=variables)
    deadline = time.monotonic() + START_SECONDS
    while True:
        # Asked first: a server that lost the port to one started by hand has ended, and that one will do.
        ended = server.poll() is not None
        if running := watching_server():
            return running
        if ended:
            cause = log.read_text("utf-8", "replace").partition(FAILED)[2].strip()
            cause = cause or f"it ended with status {server.returncode}. Run `tailtower` to see why"
            raise TailtowerError(f"the server did not start: {cause}")
        if time.monotonic() > deadline:
            server.kill()
            raise TailtowerError(f"the server did not start within {START_SECONDS} s: see {log}")
        time.sleep(0.03)
