"""The HUD's start. Whatever can go wrong before there is a window ends in one line, and starts no server."""

import os
import signal
import sys
from typing import TYPE_CHECKING

from filelock import Timeout

from tailtower.app.background import ensure_server
from tailtower.app.parent import when_input_ends
from tailtower.app.running import find_running
from tailtower.config.live import LiveConfig
from tailtower.config.locks import run_lock
from tailtower.model.errors import TailtowerError
from tailtower.model.itself import how_to_add

if TYPE_CHECKING:
    from PySide6.QtWidgets import QApplication

# The HUD of a server that is being replaced holds the lock until that server has ended.
HANDOVER_SECONDS = 10


def launch(port: int | None, with_parent: bool) -> None:
    config = LiveConfig()
    lock = run_lock("hud")
    try:
        held = lock.acquire(timeout=HANDOVER_SECONDS * with_parent)
    except Timeout:
        raise TailtowerError("the HUD is already running: right-click it to close it") from None
    with held:
        app = application()
        if port is None and not find_running():
            ensure_server({"TAILTOWER_HUD_WITH_SERVE": "false"})
        from tailtower.desktop.hud import Hud

        hud = Hud(app, config, port)
        if with_parent:
            when_input_ends(hud.ended.emit)
        # Python's own handler would not run while Qt waits.
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        feeding = hud.feed.start()
        app.exec()
        hud.feed.stop()
        feeding.join(2)


def application() -> "QApplication":
    if sys.platform not in ("darwin", "win32"):
        # XWayland comes first: a Wayland window can neither stay on top nor choose its place.
        platforms = [name for name, given in (("xcb", "DISPLAY"), ("wayland", "WAYLAND_DISPLAY")) if os.getenv(given)]
        if not platforms:
            raise TailtowerError("the HUD needs a desktop, and there is no display: in a terminal, use `tailtower top`")
        os.environ.setdefault("QT_QPA_PLATFORM", ";".join(platforms))
    os.environ.setdefault("QT_MAC_DISABLE_FOREGROUND_APPLICATION_TRANSFORM", "1")
    try:
        from PySide6.QtCore import QtMsgType, qInstallMessageHandler
        from PySide6.QtWidgets import QApplication
    except ModuleNotFoundError:
        raise TailtowerError(f"the HUD needs Qt: {how_to_add('hud')}") from None
    except ImportError as error:
        raise TailtowerError(f"Qt lacks a system library: {error}") from None
    said: list[str] = []

    def hear(kind: QtMsgType, _: object, message: str) -> None:
        said.append(" ".join(message.split()))
        if kind == QtMsgType.QtFatalMsg:  # Qt would abort once this returns.
            print(f"tailtower: the HUD cannot open a window: {said[0]}", file=sys.stderr, flush=True)
            os._exit(1)

    qInstallMessageHandler(hear)
    app = QApplication(["tailtower"])
    qInstallMessageHandler(None)
    app.setQuitOnLastWindowClosed(False)
    return app
