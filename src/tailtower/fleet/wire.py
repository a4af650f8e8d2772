"""What members say to each other."""

from typing import Annotated, Literal

from msgspec import Meta, Raw, Struct

from tailtower.model.audit import Surface
from tailtower.model.files import Where
from tailtower.model.fleet import NO_NAMES, MachineNames
from tailtower.model.search import SearchQuery
from tailtower.model.steering import Obstacle
from tailtower.model.text import Id
from tailtower.model.updates import Hello, JobOutputChanged, NewEvent, Reset
from tailtower.model.usage import Grouping

LATEST_TIME = 2**34
Time = Annotated[float, Meta(ge=0, le=LATEST_TIME)]
Token = Annotated[str, Meta(pattern=r"\A[0-9a-f]{1,32}\Z")]
LONGEST_WHO = 100


class Beat(Struct, kw_only=True):
    """`run` is new at each start. The next beat is due `every` seconds after `sent`, unless it is `leaving`.

    `at` is the same moment by the NATS server's clock. `in_step` means that no unfinished session before it is stale.
    `names` are for the others to hide in stream mode.
    """

    run: Token
    number: int = 0
    sent: Time
    at: Time | None = None
    every: Annotated[float, Meta(gt=0, le=60)]
    steered_by: tuple[str, ...] = ()
    in_step: bool = True
    leaving: bool = False
    names: MachineNames = NO_NAMES


class BaseAsk(Struct, tag=True):
    pass


class AskEvents(BaseAsk):
    session: str
    limit: int
    before: int | None


class AskFollow(BaseAsk):
    """Answered by `Followed`s. `after` is the `id` of the last that came."""

    session: str
    after: str | None = None


class Followed(Struct):
    id: Id
    update: Hello | NewEvent | JobOutputChanged | Reset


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


class AskRequest(BaseAsk):
    request: str


class AskLaunchpad(BaseAsk):
    pass


class AskModels(BaseAsk):
    agent: str


class AskScreen(BaseAsk):
    session: str


class Intent(Struct):
    """What the target's audit log says of an action that it refuses. `surface` and `who` are the sender's own word."""

    action: Annotated[str, Meta(pattern=r"\A[a-z_]{1,20}\Z")]
    session: Annotated[str, Meta(max_length=300)] | None
    surface: Surface
    who: Annotated[str, Meta(max_length=LONGEST_WHO)]


class AskTicket(BaseAsk):
    intent: Intent


class Ticket(Struct):
    number: Id


class AskAction(BaseAsk):
    """A part of an action's JSON. The one with no `more` to follow runs it."""

    intent: Intent
    ticket: Token
    offset: int
    data: bytes
    more: bool


Steer = AskRequest | AskLaunchpad | AskModels | AskScreen | AskTicket | AskAction


class AskSearch(BaseAsk):
    """Answered by `ScanStep`s, which hold one hit more than the limit if there is one."""

    query: SearchQuery
    scan: bool


class AskUsage(BaseAsk):
    """The `itemized` sessions are wanted reply by reply."""

    by: Grouping
    since: float | None
    until: float | None
    itemized: frozenset[str] = frozenset()


class AskDigest(BaseAsk):
    since: float | None
    limit: int | None


Sum = AskSearch | AskUsage | AskDigest
Ask = Steer | Sum | AskEvents | AskFollow | AskJobOutput | AskFiles | AskFolder | AskFile | AskNickname | AskSeen


class Call(Struct, forbid_unknown_fields=True):
    """It opens with `ask`. Its asker then says that it still waits, how many bytes it has `taken`, or that it left.

    A `ping` is answered by whoever holds the name. `ask` is read apart, so that an unknown one can be refused.
    """

    run: Token
    id: Token
    step: Literal["open", "wait", "took", "leave", "ping"]
    ask: Raw = Raw(b"null")
    taken: int = 0


class Failure(Struct):
    kind: Literal["not_found", "forbidden", "bad_request", "agent", "other"]
    message: str
    obstacle: Obstacle | None = None
