"""Requests that a scenario's server has on its desk."""

from tests.rig.matching import matches


def card(conversation, server=None, **fields):
    """The request that has these fields, once it is the one that the session waits with."""
    client = (server or conversation.rig.server).client

    def find():
        wait = client.get(f"/api/sessions/{conversation.id}").json().get("attention") or {}
        answer = wait.get("request") and client.get(f"/api/requests/{wait['request']}")
        return answer.json() if answer and answer.is_success and matches(answer.json(), fields) else None

    return conversation.rig.until(find, f"a request with {fields}")


def decide(server, kind, request, **fields):
    return server.act(kind, session=request["session"], request=request["id"], **fields)
