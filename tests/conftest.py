import gc
import os
import sys

import pytest

# What a child needs to start at all. Everything else of the real environment stays out of tests.
KEPT_VARIABLES = (
    *("PATH", "CI", "PYTEST_CURRENT_TEST", "PYTEST_XDIST_WORKER"),
    *("SYSTEMROOT", "COMSPEC", "PATHEXT", "TEMP", "TMP"),
)


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """What is imported and collected stays to the end, so the garbage collector need never walk it."""
    gc.disable()
    try:
        return (yield)
    finally:
        gc.freeze()
        gc.enable()


def pytest_collection_modifyitems(items):
    # The longest go first, so that no worker is left alone with one at the end.
    items.sort(key=lambda item: not item.get_closest_marker("install"))
    # Real agents, browsers and servers have races of their own, so CI gives those tests a second try.
    if os.environ.get("CI"):
        for item in items:
            if any(map(item.get_closest_marker, ("agents", "browser", "server"))):
                item.add_marker(pytest.mark.flaky(reruns=1))


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Gives every test, and whatever it starts, a scratch home and a built environment."""
    return make_home(tmp_path / "home", monkeypatch)


def make_home(folder, monkeypatch):
    folder.mkdir()
    for name in set(os.environ) - set(KEPT_VARIABLES):
        monkeypatch.delenv(name)
    for name in ("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "WIN_PD_OVERRIDE_LOCAL_APPDATA"):
        monkeypatch.setenv(name, str(folder))
    monkeypatch.setenv("LANG", "C.UTF-8")
    if sys.platform == "win32":  # Nothing else there tells `getpass` who this is.
        monkeypatch.setenv("USERNAME", "dev")
    return folder
