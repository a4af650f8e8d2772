"""A desktop of one's own: Xvfb, openbox and a private D-Bus. A tray, a compositor and dunst start when asked for."""

import contextlib
import os
import re
import subprocess
import sys
from importlib.util import find_spec

from jeepney import DBusAddress, new_method_call
from jeepney.io.blocking import open_dbus_connection

from tests.needs import missing, program
from tests.support.server import COMMAND, wait_until

WIDTH, HEIGHT = 1000, 700
# With no folder of services, the bus starts nothing by itself.
BUS = """<busconfig><type>session</type><listen>unix:tmpdir=/tmp</listen><policy context="default">
<allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy></busconfig>"""
SERVICE, PATH = "org.freedesktop.Notifications", "/org/freedesktop/Notifications"
DUNST = "[global]\nmarkup = full\nmouse_left_click = do_action\n"
PACKAGES = {
    "Xvfb": "xvfb",
    "xprop": "x11-utils",
    "xwininfo": "x11-utils",
    "xmessage": "x11-utils",
    "import": "imagemagick",
    "convert": "imagemagick",
    "dunstctl": "dunst",
    "dbus-send": "dbus-bin",
}


class Desktop(contextlib.ExitStack):
    """`env` is what a program needs to show on it. Its browser only writes each address to a file."""

    def __init__(self, folder, scale=1):
        super().__init__()
        if sys.platform != "linux":
            missing("the HUD's window is tested under X11")
        if not find_spec("PySide6"):
            missing("Qt is not installed: run `uv run --extra hud scripts/test.py`")
        self.folder, self.env, self._scale = folder, {}, scale

    def __enter__(self):
        with contextlib.ExitStack() as on_failure:
            on_failure.callback(self.close)
            size = f"{WIDTH * self._scale}x{HEIGHT * self._scale}x24"
            screen = self._first_line("Xvfb", "-displayfd", "1", "-screen", "0", size, "-nolisten", "tcp", "-noreset")
            (config := self.folder / "bus.conf").write_text(BUS)
            bus = self._first_line("dbus-daemon", f"--config-file={config}", "--print-address")
            (browser := self.folder / "browser").write_text(f'#!/bin/sh\necho "$1" >> "{self.folder}/opened"\n')
            browser.chmod(0o700)
            (self.folder / "opened").write_text("")
            self.env = {"DISPLAY": f":{screen}", "DBUS_SESSION_BUS_ADDRESS": bus, "BROWSER": str(browser)}
            self.env["QT_SCALE_FACTOR"] = str(self._scale)
            # openbox runs this once it manages windows.
            self._first_line("openbox", "--sm-disable", "--startup", "echo ready")
            on_failure.pop_all()
        return self

    def start(self, name, *arguments, env=None, **options):
        environment = {**os.environ, **self.env, **(env or {})}
        options = {"stderr": subprocess.DEVNULL, "stdin": subprocess.DEVNULL, **options}
        process = subprocess.Popen([_found(name), *map(str, arguments)], env=environment, text=True, **options)
        self.enter_context(process)
        self.callback(process.terminate)
        return process

    def ask(self, name, *arguments):
        command = [_found(name), *map(str, arguments)]
        done = subprocess.run(command, env={**os.environ, **self.env}, capture_output=True, timeout=20, check=False)
        return done.stdout.decode("latin-1")

    def hud(self, *flags, **options):
        return self.start(*COMMAND, "hud", *flags, **{"stderr": None, **options})

    def window(self, title):
        found = self.ask("xdotool", "search", "--onlyvisible", "--name", title).split()
        return int(found[0]) if found else None

    def card(self, words=""):
        """Its window, once its title has these words."""
        return wait_until(lambda: self.window(f"^tailtower: .*{words}"), describe=self.tree)

    def tree(self):
        return self.ask("xwininfo", "-root", "-tree")

    def box(self, window):
        info = self.ask("xwininfo", "-id", window)
        return tuple(int(re.search(rf"{name}: +(-?\d+)", info)[1]) for name in ("t X", "t Y", "Width", "Height"))

    def stack(self):
        """From the bottom up."""
        listed = self.ask("xprop", "-root", "_NET_CLIENT_LIST_STACKING")
        return [int(number, 16) for number in re.findall(r"0x\w+", listed)]

    def pixels(self, window):
        """Each as three characters."""
        raw = self.ask("import", "-silent", "-window", window, "-depth", "8", "rgb:-")
        return [raw[at : at + 3] for at in range(0, len(raw), 3)]

    def shows(self, window, colour):
        return bytes.fromhex(colour[1:]).decode("latin-1") in self.pixels(window)

    def click(self, x, y, button=1):
        self.ask("xdotool", "mousemove", x, y, "click", button)

    def opened(self):
        return (self.folder / "opened").read_text().split()

    def tray(self):
        self.start("trayer", "--edge", "top", "--align", "left", "--widthtype", "pixel", "--width", 100)
        wait_until(lambda: self.window("^panel$"))

    def dunst(self):
        (config := self.folder / "dunstrc").write_text(DUNST)
        self.start("dunst", "-conf", config)
        _found("dbus-send")
        wait_until(lambda: self.notifications_shown() is not None)

    def notifications_shown(self):
        count = self.ask("dunstctl", "count", "displayed").strip()
        return int(count) if count.isdigit() else None

    def notifications_closed(self):
        """Each one's title, and its body as it was sent."""
        # `dunstctl history` would need systemd.
        dunst = DBusAddress(PATH, SERVICE, "org.dunstproject.cmd0")
        with open_dbus_connection(self.env["DBUS_SESSION_BUS_ADDRESS"]) as bus:
            (history,) = bus.send_and_get_reply(new_method_call(dunst, "NotificationListHistory")).body
        return [(one["summary"][1], one["body"][1]) for one in history]

    def _first_line(self, *command):
        line = self.start(*command, stdout=subprocess.PIPE).stdout.readline().strip()
        assert line, f"{command[0]} did not start"
        return line


def _found(name):
    return program(name, package=PACKAGES.get(name, name))
