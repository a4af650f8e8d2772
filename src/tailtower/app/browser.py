"""Opening the page."""

import os
import sys


def open_browser(address: str) -> bool:
    import webbrowser

    # With no display, the module would start a text browser in this terminal, and the page needs scripts.
    shown = any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")))
    return (shown or sys.platform != "linux") and webbrowser.open(address)
