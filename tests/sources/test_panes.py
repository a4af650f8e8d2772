"""Panes and their titles, in a real tmux."""

import sys

import psutil
import pytest

from tailtower.sources import panes
from tests.rig.stage import Rig

# Like an editor with a terminal of its own.
NESTING = "import pty; pty.spawn(['sleep', '60'])"


@pytest.fixture
def rig():
    if sys.platform == "win32":
        pytest.skip("tmux needs a Unix system")
    rig = Rig()
    yield rig
    rig.close()


def test_a_process_has_its_own_panes_title_and_one_in_a_nested_terminal_has_none(rig):
    plain = rig.tmux.open(["sh", "-c", "sleep 60; true"], {})
    inside = rig.until(plain.process.children, "the command")[0]
    rig.tmux.run("select-pane", "-t", plain.id, "-T", "✋  Action Required (商店)   ")
    assert panes.pane_of(inside.pid) == (str(rig.tmux.socket), plain.id)
    assert rig.until(lambda: panes.title_of(inside.pid), "the title") == "✋  Action Required (商店)"

    editor = rig.tmux.open([sys.executable, "-c", NESTING], {})
    nested = rig.until(lambda: [child for child in editor.process.children() if child.name() == "sleep"], "sleep")[0]
    assert panes.pane_of(editor.process.pid).id == editor.id
    assert panes.pane_of(nested.pid) is None


def test_a_process_outside_tmux_or_a_dead_one_has_no_title(rig):
    child = rig.family.start(["sleep", "60"], env={**rig.environment, "TMUX": "nonsense", "TMUX_PANE": "%0"})
    assert panes.title_of(child.pid) is None
    psutil.Process(child.pid).kill()
    child.wait()
    assert panes.title_of(child.pid) is None
