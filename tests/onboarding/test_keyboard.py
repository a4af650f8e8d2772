import _thread
import os
import sys
import threading
from types import SimpleNamespace

import pytest

from tailtower.onboarding import keyboard
from tests import needs


def test_on_windows_a_stray_key_is_no_enter(monkeypatch):
    typed = ["x"]
    console = SimpleNamespace(kbhit=lambda: len(typed), getwch=lambda: typed.pop(0))
    monkeypatch.setitem(sys.modules, "msvcrt", console)
    monkeypatch.setattr(keyboard, "sys", SimpleNamespace(platform="win32"))

    assert not keyboard.pressed_enter()
    typed += "y\r"
    assert keyboard.pressed_enter()
    assert not keyboard.pressed_enter()


def test_a_stop_that_does_not_wake_the_read_is_heard_without_enter(monkeypatch):
    keys, line = needs.terminal()
    with os.fdopen(keys, "wb"), os.fdopen(line, encoding="utf-8") as typed:
        monkeypatch.setattr(sys, "stdin", typed)
        # Like a signal that came just before the read, this only leaves a note for the interpreter.
        stop = threading.Timer(0.05, _thread.interrupt_main)
        pressed = []
        enter = threading.Timer(10, lambda: (pressed.append("Enter"), os.write(keys, b"\n")))

        def wait_for_a_line():
            stop.start()
            keyboard.read_line()

        enter.start()
        with pytest.raises(KeyboardInterrupt):
            wait_for_a_line()
        enter.cancel()
        assert pressed == []
