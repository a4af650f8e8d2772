import sys
from types import SimpleNamespace

from tailtower.onboarding import keyboard


def test_on_windows_a_stray_key_is_no_enter(monkeypatch):
    typed = ["x"]
    console = SimpleNamespace(kbhit=lambda: len(typed), getwch=lambda: typed.pop(0))
    monkeypatch.setitem(sys.modules, "msvcrt", console)
    monkeypatch.setattr(keyboard, "sys", SimpleNamespace(platform="win32"))

    assert not keyboard.pressed_enter()
    typed += "y\r"
    assert keyboard.pressed_enter()
    assert not keyboard.pressed_enter()
