"""With no tmux, or no terminal program, `run` and `takeover` give sessions that the server owns."""

import pytest

from tests.rig.dsh.driver import Dsh
from tests.rig.owned import Owned
from tests.rig.processes import is_alive
from tests.rig.terminals import PlainClaude, command, install_terminals, path_without_tmux, refusal

pytestmark = pytest.mark.agents


def test_with_no_tmux_on_path(rig):
    config = install_terminals(rig, "claude")
    bare = {"PATH": path_without_tmux(rig)}
    agent = PlainClaude(rig)
    agent.turn("Remember the colour", "I will.")
    assert "tailtower takeover" in refusal(rig, "send", agent.id, "Hello", variables=bare)
    assert "--allow-control" in refusal(rig, "takeover", agent.id, variables=bare)
    rig.serve_control('[agents.claude]\ncommand = ["false"]', **bare)
    assert rig.server.client.post("/api/actions", json={"type": "takeover", "session": agent.id}).is_error
    assert is_alive(agent.process)

    server = rig.serve_control(config, **bare)
    command(rig, "takeover", agent.id, variables=bare, input=server.token)
    assert not is_alive(agent.process)
    agent.expect(owned=True, steering={"channel": "owned"})
    agent.script.cues.append("Which colour?")
    server.act("send", session=agent.id, text="Which colour?")
    assert "Remember the colour" in str(agent.wait_for_request().body)

    fresh = Owned(rig, "claude")
    fresh.adopt(command(rig, "run", fresh.awaits("Start afresh"), variables=bare, input=server.token)["session"])
    fresh.expect(owned=True, state="working", permission_tier="asks")


def test_dsh_is_taken_over_even_outside_the_workspaces_but_only_while_it_runs(rig):
    server = rig.serve_control(install_terminals(rig, "dsh"), TAILTOWER_CONTROL_WORKSPACES="[]")
    agent = Dsh(rig)
    agent.turn("Remember the shape", "I will.")
    server.act("takeover", session=agent.id)
    assert not is_alive(agent.process)
    agent.expect(owned=True)
    agent.script.cues.append("Which shape?")
    server.act("send", session=agent.id, text="Which shape?")
    assert "Remember the shape" in str(agent.wait_for_request().body)

    server.act("end", session=agent.id)
    for verb in ("resume", "takeover"):
        assert server.act(verb, session=agent.id, status=409)["obstacle"] == "outside_workspaces"
