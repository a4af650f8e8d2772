"""An agent with no source, started by a real server."""

import json

import pytest

from tailtower.config.folders import config_path
from tests.support import fake_agent
from tests.support.server import Served, wait_until

pytestmark = pytest.mark.server


def replies(server, session):
    return [event["text"] for event in server.events(session) if event["kind"] == "reply"]


def test_it_is_shown_as_it_works_and_resumed_by_the_next_server(home):
    (workspace := home / "shop").mkdir()
    config_path().parent.mkdir(parents=True, exist_ok=True)
    config_path().write_text(
        f"[control]\nworkspaces = [{json.dumps(str(workspace))}]\n[ask]\nagents = []\n"
        f'[agents.mine]\nlabel = "My Agent"\ncommand = {json.dumps(fake_agent.command())}\n'
    )
    with Served("--no-stream-mode", "--allow-control") as server:
        text = "title A fix\ntodo\nedit a.py\nsay Still at it\nhang"
        session = server.act("start", agent="mine", workspace=str(workspace), text=text)["session"]
        server.act("approve", session=session, request=server.request_of(session)["id"])
        wait_until(lambda: replies(server, session) == ["Outcome: once", "Still at it"])
        shown = server.get(f"/api/sessions/{session}")
        assert (shown["state"], shown["source_label"], shown["title"]) == ("working", "My Agent", "A fix")
        assert (shown["files_edited"], shown["todo"]) == ([str(workspace / "a.py")], {"done": 1, "total": 2})
        server.act("stop", session=session)
        server.wait_for(id=session, state="interrupted")
    with Served("--no-stream-mode", "--allow-control") as server:
        assert server.act("ask", session=session, question="How far?")["answer"]["text"] == "Still at it"
        server.act("resume", session=session, text="say Back")
        shown = server.wait_for(id=session, state="ready", turns=2)
        assert replies(server, session) == ["Outcome: once", "Still at it", "Back"]
        assert (shown["model"], shown["tokens"]["output"], shown["unreadable"]) == ("fake-small", 40, 0)
        assert [one["id"] for one in server.sessions()] == [session]
