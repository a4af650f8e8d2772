"""What members say to each other."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from tailtower.model.files import Where
from tailtower.model.steering import Obstacle

Token = Annotated[str, Meta(pattern=r"\A[0-9a-f]{1,32}\Z")]


class Beat(Struct, kw_only=True):
    """`run` is new at each start. The next beat is due `every` seconds after `sent`, unless it is `leaving`."""

    run: Token
    number: int = 0
    sent: float
    every: Annotated[float, Meta(gt=0, le=60)]
    steered_by: tuple[str, ...] = ()
    leaving: bool = False


class BaseAsk(Struct, tag=True):
    pass


class AskEvents(BaseAsk):
    session: str
    limit: int
    before: int | None


class AskFollow(BaseAsk):
    session: str


class AskJobOutput(BaseAsk):
    session: str
    job: str


class AskFiles(BaseAsk):
    session: str


class AskFolder(BaseAsk):
    session: str
    where: Where


class AskFile(BaseAsk):
    session: str
    where: Where


class AskNickname(BaseAsk):
    session: str
    nickname: str | None


class AskSeen(BaseAsk):
    sessions: list[str]


Ask = AskEvents | AskFollow | AskJobOutput | AskFiles | AskFolder | AskFile | AskNickname | AskSeen


class Call(Struct, forbid_unknown_fields=True):
    """It opens with `ask`. Its asker then says that it still waits, or that it has left."""

    run: Token
    id: Token
    step: Literal["open", "wait", "leave"]
    ask: Ask | None = None


class Failure(Struct):
    kind: Literal["not_found", "forbidden", "bad_request", "agent", "other"]
    message: str
    obstacle: Obstacle | None = None
