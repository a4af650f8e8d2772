import io
from unittest.mock import Mock

import pytest

from tailtower.app import person


@pytest.mark.parametrize(("given", "secret"), [(b"key\n", "key\n"), (b"", ""), (b"\xff\n", "")])
def test_a_secret_is_piped_in_or_is_empty(given, secret, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(given), "utf-8"))
    assert person.read_secret("Token: ") == secret


def test_ctrl_d_gives_no_secret(monkeypatch):
    monkeypatch.setattr(person, "on_terminal", lambda: True)
    monkeypatch.setattr("getpass.getpass", Mock(side_effect=EOFError))
    assert person.read_secret("Token: ") == ""


@pytest.mark.parametrize(("given", "agreed"), [(b" Yes\r\n", True), (b"\n", False), (b"", False), (b"y\xe4\n", False)])
def test_only_a_readable_yes_agrees(given, agreed, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(given), "utf-8"))
    assert person.agrees("Go on?") is agreed
