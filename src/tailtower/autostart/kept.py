"""The server as the keeper or `start` runs it: no browser, no token printed, and no output but its reports."""

import contextlib
import logging
import os
import signal
import sys
import threading
from collections.abc import Callable

import msgspec

from tailtower.app.background import FAILED, log_path
from tailtower.app.running import Running
from tailtower.app.start import start
from tailtower.autostart.keeper import PrivateLog
from tailtower.autostart.reports import Report, Reporter, cause_of, trace_of
from tailtower.model.errors import TailtowerError


def serve() -> int:
    # Neither a library's print nor a child process may reach the keeper.
    orders, reports = os.dup(0), os.dup(1)
    with open(os.devnull, "r+b") as nowhere:
        os.dup2(nowhere.fileno(), 0)
        os.dup2(nowhere.fileno(), 1)
    sending = threading.Lock()

    def send(report: Report) -> None:
        with sending, contextlib.suppress(OSError):
            os.write(reports, msgspec.json.encode(report) + b"\n")

    def announce(running: Running) -> None:
        options = ", ".join(f"{name} {running.options[name]}" for name in ("privacy", "control"))
        send(Report(f"serves {running.address} (pid {running.pid}), with {options}", serving=running.pid))

    threading.Thread(target=_stop_with_keeper, args=(orders,), name="keeper", daemon=True).start()
    return _serve(send, announce)


def serve_alone() -> int:
    with contextlib.closing(PrivateLog(log_path())) as log:
        return _serve(lambda report: log.say(FAILED * report.is_fatal + report.text), lambda _: None)


def _serve(send: Callable[[Report], None], announce: Callable[[Running], None]) -> int:
    reporter = Reporter(send)
    logging.basicConfig(handlers=[reporter], force=True)
    threading.excepthook = lambda failure: logging.getLogger(__name__).error(
        "a thread failed", exc_info=failure.exc_value
    )
    try:
        start({"open": False}, replace=False, demo=False, announce=announce)
    except* (TailtowerError, OSError) as failures:
        cause = cause_of(failures.exceptions[0]).replace("with --port", "with `tailtower config set server.port`")
    except* Exception as failures:
        cause = trace_of(failures)
    else:
        return 0
    reporter.report(cause, is_fatal=True)
    return 1


def _stop_with_keeper(orders: int) -> None:
    os.read(orders, 1)
    if sys.platform == "win32":
        signal.raise_signal(signal.SIGTERM)  # os.kill would end it there with no clean-up.
    else:
        os.kill(os.getpid(), signal.SIGTERM)
