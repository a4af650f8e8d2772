"""Two requests to an X11 window manager, from the EWMH specification, that Qt has no flags for."""

import ctypes
from ctypes import c_int, c_long, c_ulong, c_void_p

CLIENT_MESSAGE = 33
SUBSTRUCTURE_NOTIFY_AND_REDIRECT = 0b11 << 19
ADD, FROM_APPLICATION, ALL_DESKTOPS = 1, 1, -1


class _ClientMessage(ctypes.Structure):
    """Xlib's XClientMessageEvent, with room for the whole XEvent."""

    _fields_ = (
        ("type", c_int),
        ("serial", c_ulong),
        ("send_event", c_int),
        ("display", c_void_p),
        ("window", c_ulong),
        ("message_type", c_ulong),
        ("format", c_int),
        ("data", c_long * 24),
    )


def pin(connection: int, window: int) -> None:
    """Takes a window that has been shown out of the taskbar and the pager, and puts it on every workspace."""
    xlib, display = ctypes.CDLL("libX11.so.6"), c_void_p(connection)
    xlib.XInternAtom.restype = xlib.XDefaultRootWindow.restype = c_ulong
    root, mask = c_ulong(xlib.XDefaultRootWindow(display)), c_long(SUBSTRUCTURE_NOTIFY_AND_REDIRECT)

    def atom(name: str) -> int:
        return int(xlib.XInternAtom(display, name.encode(), 0))

    def send(name: str, *data: int) -> None:
        message = _ClientMessage(type=CLIENT_MESSAGE, window=window, message_type=atom(name), format=32, data=data)
        xlib.XSendEvent(display, root, 0, mask, ctypes.byref(message))

    send("_NET_WM_STATE", ADD, atom("_NET_WM_STATE_SKIP_TASKBAR"), atom("_NET_WM_STATE_SKIP_PAGER"), FROM_APPLICATION)
    send("_NET_WM_DESKTOP", ALL_DESKTOPS, FROM_APPLICATION)
    xlib.XFlush(display)
