import pytest


@pytest.fixture(autouse=True)
def machine(monkeypatch):
    monkeypatch.setattr("getpass.getuser", lambda: "dev")
    monkeypatch.setattr("socket.gethostname", lambda: "devbox.corp.test")
