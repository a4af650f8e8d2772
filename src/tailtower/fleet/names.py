"""User names and host names, which each member tells the others so that stream mode hides them everywhere."""

import contextlib
from collections.abc import Callable, Iterable
from functools import lru_cache

from tailtower.fleet.address import parse_address
from tailtower.fleet.peer import Peer
from tailtower.model.errors import TailtowerError
from tailtower.model.fleet import NO_NAMES, MachineNames
from tailtower.model.plain import MASK
from tailtower.privacy.door import Door, DoorShutError

MOST_NAMES = 4
MOST_KEPT = 1000
LONGEST_NAME = 255


class OwnNames:
    """Those that the door lets out. What it masks does not leave, so nobody else need hide it."""

    def __init__(self, door: Callable[[], Door]) -> None:
        self._door, self._told = door, NO_NAMES

    def __call__(self) -> MachineNames:
        from tailtower.privacy.rules.personal import machine_names

        try:
            users, hosts = self._door().show(machine_names())
        except DoorShutError:
            return self._told  # What was published before is still in the bucket.
        self._told = MachineNames(_usable(frozenset(users)), _usable(frozenset(hosts)))
        return self._told


def server_names(url: str | None) -> MachineNames:
    """A failure to connect names the server's host, before any heartbeat could."""
    with contextlib.suppress(TailtowerError):
        if not (address := parse_address(url or "")).is_loopback:
            return MachineNames(hosts=frozenset([address.host]))
    return NO_NAMES


def names_of(peers: Iterable[Peer], earlier: MachineNames) -> MachineNames:
    """With the `earlier` ones, since what a member said can be shown again after it has left."""
    told = [peer.beat.names for peer in peers if peer.beat]
    kept = earlier if len(earlier.users) + len(earlier.hosts) < MOST_KEPT else NO_NAMES
    return MachineNames(
        kept.users.union(*(_usable(names.users) for names in told)),
        kept.hosts.union(*(_usable(names.hosts) for names in told)),
    )


@lru_cache(maxsize=1024)
def _usable(names: frozenset[str]) -> frozenset[str]:
    fit = (name for name in names if name.strip() and len(name) <= LONGEST_NAME and MASK not in name)
    return frozenset(sorted(fit)[:MOST_NAMES])
