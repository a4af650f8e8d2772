import json

import pytest

from benchmarks.history import write_history
from benchmarks.tower import check
from tests.support.server import run


def test_the_benchmarks_history_is_seeded_and_its_truth_is_checked(home, tmp_path, monkeypatch):
    # The text is this Python's own source, so a seed alone promises no fork.
    monkeypatch.setattr("benchmarks.history.FORK_SHARE", 0.5)
    shape = {
        "megabytes": 8,
        "count": 60,
        "seed": 1,
        "largest": 1,
        "mix": {"claude": 7, "dsh": 1, "codex": 1, "opencode": 1},
    }
    truth = write_history(home, **shape)
    assert write_history(tmp_path / "again", **shape).keys() == truth.keys()
    sessions = json.loads(run("sessions", "--all", "--json").stdout)
    assert {session["source"] for session in sessions} == shape["mix"].keys()
    assert any(session["parent"] for session in sessions)
    assert any(session["inherited_before"] for session in sessions)
    check(sessions, truth, "Here")
    sessions[0]["tokens"]["output"] += 1
    with pytest.raises(SystemExit, match="1 sessions are wrong"):
        check(sessions, truth, "Here")
