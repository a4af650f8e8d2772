"""Showing a native notification."""

import contextlib
import html
import logging
import sys
from collections.abc import Callable, Iterator
from typing import Any

from PySide6.QtCore import QSocketNotifier
from PySide6.QtWidgets import QSystemTrayIcon

from tailtower.desktop.alerts import Alert
from tailtower.model.language import t

SERVICE, PATH = "org.freedesktop.Notifications", "/org/freedesktop/Notifications"
ANSWER_SECONDS = 2
logger = logging.getLogger(__name__)
Opener = Callable[[str | None], object]


class TrayNotifier:
    """Qt's, which on macOS and Windows is the system's own and shows plain text."""

    def __init__(self, tray: QSystemTrayIcon, open_session: Opener) -> None:
        self._tray = tray
        self._last: str | None = None
        tray.messageClicked.connect(lambda: open_session(self._last))

    def show(self, alert: Alert) -> None:
        self._last = alert.session
        self._tray.showMessage(alert.title, alert.body, self._tray.icon())

    def withdraw(self, session: str) -> None:
        """Qt has no call for it."""


class BusNotifier:
    """The desktop's notification service. Qt reaches it only where there is a tray, and lets it render markup."""

    def __init__(self, open_session: Opener) -> None:
        self._open_session = open_session
        self._bus: Any = None
        self._signals: Any = None
        self._readable: QSocketNotifier | None = None
        self._shown: dict[str | None, int] = {}
        self._warned = False

    def show(self, alert: Alert) -> None:
        with self._guarded():
            # The title is plain by the specification.
            marked_up = "body-markup" in self._call("GetCapabilities")[0]
            body = html.escape(alert.body, quote=False) if marked_up else alert.body
            actions, replaced = ["default", t("Open", "打开")], self._shown.get(alert.session, 0)
            fields: list[object] = ["tailtower", replaced, "", alert.title, body, actions, {}, -1]
            self._shown[alert.session] = self._call("Notify", "susssasa{sv}i", *fields)[0]
            self._hear()

    def withdraw(self, session: str) -> None:
        if number := self._shown.pop(session, None):
            with self._guarded():
                self._call("CloseNotification", "u", number)
                self._hear()

    def _connect(self) -> None:
        from jeepney import MatchRule, message_bus
        from jeepney.io.blocking import open_dbus_connection

        self._bus = open_dbus_connection()
        wanted = {"type": "signal", "interface": SERVICE, "path": PATH}
        self._signals = self._bus.filter(MatchRule(**wanted), bufsize=100).queue
        self._bus.send_and_get_reply(message_bus.AddMatch(MatchRule(sender=SERVICE, **wanted)), timeout=ANSWER_SECONDS)
        self._readable = QSocketNotifier(self._bus.sock.fileno(), QSocketNotifier.Type.Read)
        self._readable.activated.connect(self._hear)

    def _call(self, method: str, signature: str | None = None, *arguments: object) -> Any:
        from jeepney import DBusAddress, new_method_call
        from jeepney.wrappers import unwrap_msg

        if not self._bus:
            self._connect()
        call = new_method_call(DBusAddress(PATH, SERVICE, SERVICE), method, signature, arguments)
        return unwrap_msg(self._bus.send_and_get_reply(call, timeout=ANSWER_SECONDS))

    def _hear(self) -> None:
        from jeepney import HeaderFields

        with self._guarded(), contextlib.suppress(TimeoutError):
            while True:
                signal = self._bus.recv_until_filtered(self._signals, timeout=0)
                member = signal.header.fields[HeaderFields.member]
                for session in [one for one, number in self._shown.items() if (number,) == signal.body[:1]]:
                    if member == "ActionInvoked":
                        self._open_session(session)
                    elif member == "NotificationClosed":
                        del self._shown[session]

    @contextlib.contextmanager
    def _guarded(self) -> Iterator[None]:
        """A failure is told once, and the next notification connects afresh."""
        from jeepney import DBusErrorResponse

        try:
            yield
        except (OSError, KeyError, ValueError, RuntimeError, DBusErrorResponse) as error:
            if not self._warned:
                logger.warning("no notification service answers on the session's D-Bus: %s", error)
            if self._readable:
                self._readable.setEnabled(False)
            if self._bus:
                self._bus.close()
            self._bus, self._warned = None, True
            self._shown.clear()


def notifier_for(tray: QSystemTrayIcon, open_session: Opener) -> TrayNotifier | BusNotifier:
    return TrayNotifier(tray, open_session) if sys.platform in ("darwin", "win32") else BusNotifier(open_session)
