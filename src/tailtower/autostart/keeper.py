"""The process that the system starts. It runs the server, starts it again, and writes the log.

All three systems get the same behaviour this way. Task Scheduler would not restart a program that exits with an error,
and none of them knows to make room for a server that was started by hand.
"""

import contextlib
import logging
import os
import signal
import subprocess
import sys
import time
from logging.handlers import RotatingFileHandler
from pathlib import Path
from typing import Any, NoReturn

import msgspec
from filelock import FileLock, Timeout

from tailtower import __version__
from tailtower.app.background import START_SECONDS, watching_server
from tailtower.autostart.files import Folder, Phase
from tailtower.autostart.reports import Report, trace_of
from tailtower.config.folders import private_dir
from tailtower.config.locks import run_lock
from tailtower.model.errors import TailtowerError
from tailtower.model.itself import own_command

LOG_BYTES = 1_000_000
SHORTEST_PAUSE, LONGEST_PAUSE = 1, 60
STEADY_SECONDS = 60
LOOK_SECONDS = 1
STOP_SECONDS = 15


class PrivateLog(RotatingFileHandler):
    def __init__(self, path: Path) -> None:
        super().__init__(path, maxBytes=LOG_BYTES, backupCount=1, encoding="utf-8")
        self.setFormatter(logging.Formatter("%(asctime)s %(message)s", "%Y-%m-%d %H:%M:%S"))

    def _open(self) -> Any:
        return open(self.baseFilename, "a", encoding="utf-8", opener=lambda path, flags: os.open(path, flags, 0o600))

    def say(self, text: str) -> None:
        self.handle(logging.makeLogRecord({"msg": text}))


def keep(folder: Folder) -> None:
    with contextlib.closing(PrivateLog(private_dir(folder.path) / folder.log.name)) as log:
        try:
            with FileLock(folder.path / "keeper.lock", mode=0o600, timeout=1):
                _take_on(folder.read_saved().variables)
                signal.signal(signal.SIGTERM, _leave)
                Keeper(folder, log).run()
        except SystemExit:
            log.say("the service was stopped")
        except Timeout:
            log.say("the service is already running")
        except TailtowerError as error:  # The system would try again after a failure, and to no end.
            log.say(str(error))
        except Exception as error:
            log.say(f"the keeper failed: {trace_of(error)}")
            raise SystemExit(1) from None


def _leave(*_: object) -> NoReturn:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)  # A second one would cut short the wait for the server.
    sys.exit(0)


def _take_on(variables: dict[str, str | None]) -> None:
    for name, value in variables.items():
        if value is None:
            os.environ.pop(name, None)
        else:
            os.environ[name] = value
    os.chdir(Path.home())


def next_pause(last: float, lived: float) -> float:
    return SHORTEST_PAUSE if lived >= STEADY_SECONDS else min(max(2 * last, SHORTEST_PAUSE), LONGEST_PAUSE)


class Keeper:
    def __init__(self, folder: Folder, log: PrivateLog) -> None:
        self._folder, self._log = folder, log
        self._last_cause: str | None = None

    def run(self) -> NoReturn:
        self._note("starting")
        pause = 0.0
        while True:
            self._stand_by()
            began = time.monotonic()
            cause = self._serve()
            # A server that `--replace` has stopped pauses too, which lets the new one take the port.
            pause = next_pause(pause, time.monotonic() - began) if cause else SHORTEST_PAUSE
            self._note("failing" if cause else "starting", cause=cause)
            if cause and cause != self._last_cause:
                self._log.say(f"the server failed, and is started again: {cause}")
            self._last_cause = cause
            time.sleep(pause)

    def _stand_by(self) -> None:
        known = None
        while running := watching_server():
            if running.pid != known:
                known = running.pid
                self._log.say(f"standing by while another tailtower runs (pid {known})")
                self._note("standing_by", known)
            time.sleep(LOOK_SECONDS)

    def _serve(self) -> str | None:
        """Runs one server to its end, and gives the cause if it failed. It stops when its stdin closes."""
        cause = None
        with contextlib.ExitStack() as starting:
            with contextlib.suppress(Timeout):  # `tailtower start` takes this too.
                starting.enter_context(run_lock("start").acquire(timeout=START_SECONDS))
            if watching_server():
                return None
            server = _spawn()
            assert server.stdin is not None
            assert server.stdout is not None
            try:
                for line in server.stdout:
                    report = msgspec.json.decode(line, type=Report)
                    if report.serving:
                        starting.close()
                        self._note("running", report.serving)
                        self._last_cause = None
                        self._log.say(f"tailtower {__version__} {report.text}")
                    elif report.is_fatal:
                        cause = report.text
                    else:
                        self._log.say(report.text)
            finally:
                server.stdin.close()
                with contextlib.suppress(subprocess.TimeoutExpired):
                    server.wait(STOP_SECONDS)
                server.kill()
                server.stdout.close()
        if status := server.wait():
            return cause or (f"it was ended by signal {-status}" if status < 0 else f"it ended with status {status}")
        self._log.say("the server was stopped")
        return None

    def _note(self, phase: Phase, server: int | None = None, cause: str | None = None) -> None:
        with contextlib.suppress(OSError):  # A full disk is no reason to stop serving.
            self._folder.note(phase, server, cause)


def _spawn() -> "subprocess.Popen[bytes]":
    flags = 0
    if sys.platform == "win32":
        flags = subprocess.CREATE_NO_WINDOW
    # Under pythonw, each program that the server ran would open a console. This one's is hidden, and they share it.
    program, *words = own_command("service", "serve")
    command = [program.replace("pythonw.exe", "python.exe"), *words]
    pipe = subprocess.PIPE
    return subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, creationflags=flags)
