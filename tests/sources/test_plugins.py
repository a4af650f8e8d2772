"""Sources from other packages, and sources that fail."""

import json

import pytest

from tailtower.sources.dsh import DshSource
from tests.support.server import run
from tests.support.tower import Opened, install


def declare(folder, target):
    info = folder / "broken-1.dist-info"
    info.mkdir(parents=True)
    (info / "METADATA").write_text("Name: broken\nVersion: 1\n")
    (info / "entry_points.txt").write_text(f"[tailtower.sources]\nbroken = {target}\n")


@pytest.mark.parametrize("target", ["no_such_module:Source", "json:JSONDecoder"])
def test_a_source_that_cannot_load_leaves_the_others_working(home, tmp_path, monkeypatch, target):
    install("claude/killed", home)
    declare(tmp_path / "site", target)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"))
    done = run("sessions", "--all", "--json")
    assert (len(json.loads(done.stdout)), "the source broken cannot load" in done.stderr) == (1, True)


@pytest.mark.parametrize("member", ["default_roots", "identify", "decoder", "signal_folders", "signals", "notes"])
def test_a_source_that_raises_leaves_the_others_working(home, monkeypatch, caplog, member):
    install("claude/killed", home)
    install("dsh/plain", home)
    monkeypatch.setattr(DshSource, member, lambda *_: 1 / 0)
    with Opened() as tower:
        assert tower.look().look().session("d7e0").turns == 2
    assert caplog.text.count("ZeroDivisionError") == 1
