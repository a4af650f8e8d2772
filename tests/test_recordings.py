"""Logs written by the real agents, against the totals that their model's script fixed."""

import json

import pytest

from tests.support.server import run
from tests.support.tower import RECORDINGS, install

pytestmark = pytest.mark.slow
SCENARIOS = sorted(path.parent.relative_to(RECORDINGS).as_posix() for path in RECORDINGS.glob("*/*/expected.json"))


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_sessions_match_the_script(scenario, home):
    install(scenario, home)
    expected = json.loads((RECORDINGS / scenario / "expected.json").read_bytes())["sessions"]

    listed = {session["native_id"]: session for session in json.loads(run("sessions", "--all", "--json").stdout)}

    assert listed.keys() == {session["native_id"] for session in expected}
    for wanted in expected:
        found = listed[wanted["native_id"]]
        assert {key: found[key] for key in wanted} == wanted
        assert (found["unreadable"], found["unknown"]) == (0, 0)
