"""What an agent asks of a person, in full."""

from typing import Annotated, Any, Literal

from msgspec import Struct

from tailtower.model.events import Change
from tailtower.model.steering import Channel, Obstacle
from tailtower.model.text import HostedId, Moment, NotOnStream


class Option(Struct):
    label: str
    description: str | None = None


class Question(Struct):
    """With `many`, several options may be chosen. With `free`, the answer may be the person's own words."""

    text: str
    options: list[Option]
    header: str | None = None
    many: bool = False
    free: bool = True


class Request(Struct, kw_only=True):
    """It never changes: other input is another request, with another `id`, and this one as its `previous`.

    `input` holds the arguments that no other field shows. `title` is the agent's own wording, and proves nothing.
    Another machine's request has a `refusal` if it cannot be approved or answered from this one.
    """

    id: HostedId = ""
    session: HostedId
    kind: Literal["permission", "question", "plan"] = "permission"
    channel: Channel
    since: Moment = 0.0
    tool: str | None = None
    command: Annotated[str | None, NotOnStream()] = None
    cwd: str | None = None
    paths: tuple[str, ...] = ()
    changes: Annotated[tuple[Change, ...], NotOnStream()] = ()
    input: Annotated[dict[str, Any] | None, NotOnStream()] = None
    plan: Annotated[str | None, NotOnStream()] = None
    questions: Annotated[tuple[Question, ...], NotOnStream()] = ()
    title: Annotated[str | None, NotOnStream()] = None
    approvable: bool = False
    refusal: Obstacle | None = None
    previous: "Request | None" = None
