"""Bodies that only the HTTP API has."""

from msgspec import Struct

from tailtower.model.fleet import Member
from tailtower.model.pairing import PairedBrowser
from tailtower.model.session import Place
from tailtower.model.steering import Obstacle
from tailtower.model.text import HideAfter, Id, PrivacyLevel
from tailtower.server.access import LockReason


class Lock(Struct):
    """Why the caller cannot act, and the one command that unlocks it."""

    reason: LockReason
    command: Id


class Info(Struct, kw_only=True):
    """`config_problem` says why the config file, as now saved, is not in force. `lock` is null if the caller
    may act. `paired` is the caller's pairing, if its token is a paired one. The command `restart` starts this server
    again at the same addresses, with control. One in the `background` takes no flags. `storage_problem` says why what
    is read cannot be saved. `masking` changes whenever the privacy rules may have.
    """

    version: Id
    privacy: PrivacyLevel
    masking: Id
    demo: bool
    background: bool
    prices_date: Id
    places: list[Place]
    config_problem: str | None
    storage_problem: str | None
    hide_after: HideAfter
    search_index: bool
    lock: Lock | None
    restart: Id
    paired: PairedBrowser | None
    public_url: str | None
    members: list[Member]


class Failure(Struct, omit_defaults=True):
    """With `stock`, the error says no more than its obstacle does, and a client may use its own words."""

    error: str
    obstacle: Obstacle | None = None
    stock: bool = False


class NicknameBody(Struct, forbid_unknown_fields=True):
    """Null or blank takes the nickname away."""

    nickname: str | None


class SeenBody(Struct, forbid_unknown_fields=True):
    sessions: list[str]


class BoardBody(Struct, forbid_unknown_fields=True):
    hide_after: HideAfter


class Done(Struct):
    pass


class SignInCode(Struct):
    """Good once, for a minute."""

    code: Id


class SignedIn(Struct):
    token: Id


class PairBody(Struct, forbid_unknown_fields=True):
    """`name` is what the device calls itself, such as "Safari on iPhone". It is cut to 60 characters."""

    name: str = ""


class OfferBody(Struct, forbid_unknown_fields=True):
    """With `local`, the link is for the loopback address even if there is a public URL."""

    control: bool = False
    local: bool = False


class RevokeBody(Struct, forbid_unknown_fields=True):
    id: str


class Gpu(Struct):
    """`load` runs from 0 to 1, and memory is in bytes."""

    name: str
    load: float | None
    memory_used: int
    memory_total: int


class Meters(Struct):
    """`cpu` runs from 0 to 1 over all cores, and memory is in bytes. Only NVIDIA's GPUs are seen."""

    cpu: float
    memory_used: int
    memory_total: int
    gpus: list[Gpu]
