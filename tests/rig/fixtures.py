"""Import these into a conftest.py to write scenarios beside it."""

import sys

import pytest

from tests.rig.stage import Rig
from tests.support.server import Served


@pytest.fixture
def rig(monkeypatch):
    if sys.platform == "win32":
        pytest.skip("the agents' drivers need a Unix system")
    rig = Rig(lambda: Served("--no-stream-mode", home=rig.home))
    try:
        monkeypatch.setenv("HOME", str(rig.home))
        yield rig
    finally:
        rig.close()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.when == "call" and report.failed and "rig" in item.funcargs:
        report.sections += item.funcargs["rig"].report()
    return report
