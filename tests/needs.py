"""What tests need from outside Python."""

import os
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
TOOLS = ROOT / ".tools"


def missing(advice):
    """Skips with advice, except in CI, where nothing may skip."""
    if os.environ.get("CI"):
        pytest.fail(advice)
    pytest.skip(advice)


def program(*names, package):
    found = next(filter(None, map(shutil.which, names)), None)
    return found or missing(f"{names[0]} is not on PATH: install the package {package}")
