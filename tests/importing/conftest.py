import shutil
from pathlib import Path

import pytest

SAMPLES = Path(__file__).with_name("samples")


@pytest.fixture
def old(home, monkeypatch):
    """The sample set-ups of both tools, in one folder that their variables name."""
    folder = shutil.copytree(SAMPLES, home / "old")
    monkeypatch.setenv("AGENTTAIL_CONFIG_DIR", str(folder))
    monkeypatch.setenv("AGENT_CONNECT_CONFIG_DIR", str(folder))
    return folder
