"""The card, the tray and the notifications, fed from the server. One timer is set, for the next thing to change."""

import logging
import math
import threading
import time
from functools import partial
from urllib.parse import quote

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtGui import QScreen
from PySide6.QtWidgets import QApplication, QMenu

from tailtower.app.browser import open_browser
from tailtower.app.client import Client
from tailtower.app.feed import Feed, Snapshot
from tailtower.app.remote import to_server
from tailtower.app.running import find_running
from tailtower.config.live import LiveConfig
from tailtower.desktop import theme
from tailtower.desktop.alerts import Alerts, rules_of
from tailtower.desktop.card import Card
from tailtower.desktop.glance import glance_at, next_change
from tailtower.desktop.notifier import notifier_for
from tailtower.desktop.tray import Tray
from tailtower.model.errors import TailtowerError
from tailtower.model.glance import JUST_SECONDS
from tailtower.model.language import t

MENU_STYLE = f"""
QMenu {{ background: {theme.PANEL}; color: {theme.TEXT}; border: 1px solid {theme.LINE}; padding: 4px; }}
QMenu::item {{ padding: 6px 18px 6px 12px; border-radius: 4px; }}
QMenu::item:selected {{ background: {theme.LINE}; }}
QMenu::separator {{ height: 1px; background: {theme.LINE}; margin: 4px 0; }}
"""
logger = logging.getLogger(__name__)


class Hud(QObject):
    """Its signals may be sent from any thread."""

    changed = Signal()
    ended = Signal()

    def __init__(self, app: QApplication, config: LiveConfig, port: int | None) -> None:
        super().__init__()
        self._config, self._alerts = config, Alerts(time.time())
        self._snapshot = Snapshot()
        self.card, self._tray = Card(), Tray()
        self._notifier = notifier_for(self._tray, self._open)
        self._timer = QTimer(self, singleShot=True, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._refresh)
        self.feed = Feed(partial(to_server, port), lambda _: self.changed.emit(), time.time() - JUST_SECONDS)
        self.changed.connect(self._refresh, Qt.ConnectionType.QueuedConnection)
        self.ended.connect(lambda: app.exit(0), Qt.ConnectionType.QueuedConnection)
        self.card.closed.connect(self.ended)
        self.card.clicked.connect(self._open)
        self._make_menu()
        for screen in app.screens():
            self._watch(screen)
        app.screenAdded.connect(self._watch)
        app.screenRemoved.connect(self.card.take_place, Qt.ConnectionType.QueuedConnection)
        self._refresh()
        self.card.appear()
        self._tray.show()

    def _make_menu(self) -> None:
        self._menu = menu = QMenu()
        menu.setWindowTitle("tailtower menu")
        menu.setStyleSheet(MENU_STYLE)
        menu.setFont(theme.font(13))
        menu.addAction(t("Open the board", "打开看板"), lambda: self._open(None))
        menu.addAction(t("Back to the corner", "移回角落"), lambda: self.card.go_to(None))
        hide = menu.addAction(t("Show or hide the card", "显示或隐藏卡片"), self._toggle)
        menu.addSeparator()
        menu.addAction(t("Close", "关闭"), self.ended.emit)
        # With no tray, nothing could bring a hidden card back.
        menu.aboutToShow.connect(lambda: hide.setVisible(Tray.isSystemTrayAvailable()))
        self.card.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.card.customContextMenuRequested.connect(lambda point: menu.popup(self.card.mapToGlobal(point)))
        self._tray.setContextMenu(menu)
        self._tray.activated.connect(lambda reason: self._toggle() if reason == Tray.ActivationReason.Trigger else None)

    def _watch(self, screen: QScreen) -> None:
        screen.availableGeometryChanged.connect(self.card.take_place)
        self.card.take_place()

    def _toggle(self) -> None:
        if self.card.isVisible():
            self.card.hide()
        else:
            self.card.appear()
        self._refresh()

    def _refresh(self) -> None:
        self._config.refresh()
        now, snapshot, rules = time.time(), self.feed.snapshot, rules_of(self._config.current)
        glance = glance_at(snapshot, now)
        self.card.present(glance, self._config.current.hud.pulse)
        self._tray.present(glance)
        if snapshot is not self._snapshot:
            self._snapshot = snapshot
            self._alerts.observe(snapshot, rules, now)
        for session in self._alerts.take_outdated():
            self._notifier.withdraw(session)
        for alert in self._alerts.take_due(rules, now):
            self._notifier.show(alert)
        wake = min(next_change(snapshot, now, self.card.isVisible()), self._alerts.next_time(rules, now))
        if wake == math.inf:
            self._timer.stop()
        else:
            self._timer.start(max(0, math.ceil((wake - time.time()) * 1000)))

    def _open(self, session: str | None) -> None:
        if self._snapshot.link == "live" and (running := self._snapshot.running):
            threading.Thread(target=_open_page, args=(running.port, session), daemon=True).start()


def _open_page(port: int, session: str | None) -> None:
    path = f"sessions/{quote(session, safe=':')}" if session else "board"
    try:
        # Looked up again: the token may go only to a port that this user's server holds now.
        if (running := find_running(port)) and not open_browser(Client(running).sign_in_address(path)):
            logger.warning("no browser could be opened: name one in BROWSER")
    except TailtowerError as error:
        logger.warning("%s", error)
