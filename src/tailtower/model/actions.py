"""What a person can do to an agent, from any surface, and what comes of it."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from tailtower.model.requests import Question
from tailtower.model.steering import Obstacle
from tailtower.model.text import HostedId

# Ten screenshots in base64.
LARGEST_ACTION = 32 << 20
LONGEST_TEXT = 200_000
Text = Annotated[str, Meta(max_length=LONGEST_TEXT)]
MediaType = Literal["image/png", "image/jpeg", "image/gif", "image/webp"]


class Image(Struct, forbid_unknown_fields=True):
    """`data` is base64 in JSON."""

    media_type: MediaType
    data: bytes


class Picture(Struct):
    """An image file, by its real path."""

    path: str
    image: Image


Images = Annotated[tuple[Image, ...], Meta(max_length=10)]


class BaseAction(Struct, kw_only=True, tag_field="type", forbid_unknown_fields=True):
    @property
    def type(self) -> str:
        return str(self.__struct_config__.tag)


class Launch(BaseAction, kw_only=True):
    """`workspace` is a path or an allowed folder's ref. A full-access preset needs `confirm`. `host` is a member."""

    agent: str | None = None
    host: str | None = None
    workspace: str
    text: Text = ""
    preset: str | None = None
    model: str | None = None
    confirm: bool = False


class Start(Launch, tag="start", kw_only=True):
    """Starts a session that the server owns."""

    images: Images = ()


class Run(Launch, tag="run", kw_only=True):
    """Starts an agent in a new tmux session, or with no tmux as an owned one."""


class SessionAction(BaseAction, kw_only=True):
    session: str


class Send(SessionAction, tag="send", kw_only=True):
    """Only `as_command` lets a leading `!` or `/` run.

    With `wait`, a text that is still held after that many seconds is dropped. Without, the server keeps it.
    """

    text: Text = ""
    images: Images = ()
    as_command: bool = False
    wait: Annotated[float, Meta(ge=0, le=86400)] | None = None


class Discard(SessionAction, tag="discard", kw_only=True):
    """Drops the messages that are still held."""


class Stop(SessionAction, tag="stop", kw_only=True):
    """Ends the turn."""


class End(SessionAction, tag="end", kw_only=True):
    """Closes the agent."""


class Resume(SessionAction, tag="resume", kw_only=True):
    """Continues a session that no process owns, as an owned one. One with full access needs `confirm`."""

    text: Text = ""
    confirm: bool = False


class Takeover(SessionAction, tag="takeover", kw_only=True):
    """Ends the session's process, and resumes it in tmux or else as an owned one. A busy one needs `force`."""

    force: bool = False
    confirm: bool = False


class SetModel(SessionAction, tag="set_model", kw_only=True):
    model: str


class SetMode(SessionAction, tag="set_mode", kw_only=True):
    """Full access needs `confirm`."""

    mode: str
    confirm: bool = False


class Ask(SessionAction, tag="ask", kw_only=True):
    """A read-only consultation."""

    question: Text


class Decision(SessionAction, kw_only=True):
    request: str


class Approve(Decision, tag="approve", kw_only=True):
    """Once. It also accepts a plan."""


class Reject(Decision, tag="reject", kw_only=True):
    reason: Text = ""


class Picked(Struct, forbid_unknown_fields=True):
    """To one question: the places of the chosen options, from 0, or the person's own words."""

    options: tuple[Annotated[int, Meta(ge=0)], ...] = ()
    text: Text = ""

    @classmethod
    def from_typed(cls, typed: str, question: Question) -> "Picked":
        """Numbers count from 1, as they are shown. Anything else is the person's own words."""
        numbers = typed.replace(",", " ").replace("，", " ").split()
        if question.options and numbers and all(one.isdecimal() and len(one) < 3 and int(one) for one in numbers):
            return cls(options=tuple(int(one) - 1 for one in numbers))
        return cls(text=typed)


class Answer(Decision, tag="answer", kw_only=True):
    """One for each question, in order."""

    answers: tuple[Picked, ...]


Action = (
    Start | Run | Send | Discard | Stop | End | Resume | Takeover | SetModel | SetMode | Ask | Approve | Reject | Answer
)
Delivery = Literal["done", "delivered", "queued", "held", "unconfirmed"]


class Consultation(Struct):
    """`basis` is what the answer rests on: the whole history, a lossy excerpt, or only the session's last reply.

    `agent` is the label of the one that answered. `why` says why none did.
    """

    text: str
    basis: Literal["fork", "excerpt", "last_reply"]
    agent: str | None = None
    why: str | None = None


class Receipt(Struct, kw_only=True):
    """`delivered` and `queued` were seen in the agent's own log; `held` waits in tailtower, behind `obstacle`.

    An owned session's queue is the server's: what is `queued` there goes out when the turn ends.

    `unconfirmed` was typed once and not seen to arrive. `session` is null for an agent that has no id yet.
    """

    session: HostedId | None
    outcome: Delivery = "done"
    obstacle: Obstacle | None = None
    attach: str | None = None
    answer: Consultation | None = None
