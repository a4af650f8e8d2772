"""The machines of a fleet."""

from typing import NamedTuple

from msgspec import Struct

from tailtower.model.errors import NotFoundError
from tailtower.model.text import Id


class Member(Struct, kw_only=True):
    """`local` is this machine, which is `reachable` while it is connected. Its `problem` says why it is not, or why
    it publishes nothing though it is.

    `last_seen` is by this machine's clock. A `steerable` one takes actions from this one.
    """

    name: Id
    local: bool = False
    reachable: bool
    last_seen: float | None = None
    steerable: bool = False
    problem: str | None = None


class MachineNames(NamedTuple):
    """The user names and host names that stream mode hides."""

    users: frozenset[str] = frozenset()
    hosts: frozenset[str] = frozenset()


NO_NAMES = MachineNames()


def hosted(own_id: str, host: str) -> str:
    return f"{own_id}@{host}"


def only_here(host: str | None) -> None:
    """Outside a fleet, an answer for this machine must not pass for that of the one that was named."""
    if host:
        raise NotFoundError(f"this tailtower cannot reach a machine named {host[:80]!r}")


def no_member(host: str) -> NotFoundError:
    return NotFoundError(f"the fleet has no member {host[:80]!r}")
