"""What tests need from outside Python."""

import os
import shutil
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
TOOLS = ROOT / ".tools"
linux = pytest.mark.skipif(sys.platform != "linux", reason="it needs the process table, locks or programs of Linux")
unix = pytest.mark.skipif(sys.platform == "win32", reason="it needs the modes, links, signals or paths of Unix")


def missing(advice):
    """Skips with advice, except in CI on Linux, which has every program."""
    if os.environ.get("CI") and sys.platform == "linux":
        pytest.fail(advice)
    pytest.skip(advice)


def terminal():
    """The two ends of a pseudo-terminal: the keyboard's and the program's."""
    if sys.platform == "win32":
        pytest.skip("Windows has no pseudo-terminals")
    return os.openpty()


def program(*names, package):
    found = next(filter(None, map(shutil.which, names)), None)
    return found or missing(f"{names[0]} is not on PATH: install the package {package}")
