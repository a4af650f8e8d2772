import io

import pytest

from tailtower.app import port
from tailtower.app.running import Running


@pytest.mark.parametrize(("theirs", "ours", "choice"), [("on", "off", "r"), ("on", "on", "o"), ("off", "on", "o")])
def test_enter_replaces_only_a_demo_that_is_in_the_way_of_real_agents(monkeypatch, theirs, ours, choice):
    monkeypatch.setattr(port, "on_terminal", lambda: True)
    monkeypatch.setattr("sys.stdin", io.StringIO("\n"))
    assert port._ask(Running(pid=1, port=8787, options={"demo": theirs}), {"demo": ours}) == choice
