"""The routes by which agents are steered."""

from msgspec import Struct

from tailtower.model.actions import LARGEST_ACTION, Action, Receipt
from tailtower.model.requests import Request
from tailtower.model.steering import Launchpad, Models, Screen
from tailtower.server.route import Asked, Route, SessionParameters


class RequestParameters(Struct):
    request: str


class HostParameters(Struct):
    host: str | None = None


class AgentParameters(Struct):
    agent: str
    host: str | None = None


async def act(asked: Asked) -> Receipt:
    """Carries out one action. 409 if the session or the request does not allow it now."""
    return await asked.context.actions.perform(asked.body, asked.actor)


async def get_request(asked: Asked) -> Request:
    """A request that waits for a person, unclipped."""
    return await asked.context.actions.request(asked.parameters.request)


async def reveal_request(asked: Asked) -> Request:
    """The same with nothing masked. It is noted in the audit log, and refused for another machine's."""
    return await asked.context.actions.reveal(asked.parameters.request, asked.actor)


async def get_launchpad(asked: Asked) -> Launchpad:
    """The agents that can be started, and where: on this machine, or on the member `host`."""
    return await asked.context.actions.launchpad(asked.parameters.host)


async def list_models(asked: Asked) -> Models:
    """The models that an agent offers. It may be started to ask."""
    return await asked.context.actions.models(asked.parameters.agent, asked.parameters.host)


async def get_screen(asked: Asked) -> Screen:
    """The session's tmux pane as it now looks."""
    return await asked.context.actions.screen(asked.parameters.id)


CONTROL_ROUTES = (
    Route("POST", "/api/actions", act, Receipt, body=Action, right="control", largest_body=LARGEST_ACTION),
    Route("GET", "/api/requests/{request}", get_request, Request, RequestParameters, answer="whole"),
    Route(
        "POST",
        "/api/requests/{request}/reveal",
        reveal_request,
        Request,
        RequestParameters,
        right="control",
        answer="unmasked",
    ),
    Route("GET", "/api/agents", get_launchpad, Launchpad, HostParameters, right="control"),
    Route("GET", "/api/agents/{agent}/models", list_models, Models, AgentParameters, right="control"),
    Route("GET", "/api/sessions/{id}/screen", get_screen, Screen, SessionParameters, right="control"),
)
