"""Another member, and its sessions as this machine shows them. A summary is kept as it came, until it is wanted."""

import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

import msgspec
from msgspec.structs import replace

from tailtower.fleet.arrival import arrived, moved
from tailtower.fleet.wire import Beat
from tailtower.model.fleet import hosted
from tailtower.model.session import Session, SessionQuery, place_in_list
from tailtower.model.status import State, Status
from tailtower.model.steering import Obstacle, Steering

_decode = msgspec.json.Decoder(Session).decode


class Listing(msgspec.Struct, gc=False):
    """A `summary`, with what it takes to find, filter and sort it. Ids and times are its own machine's."""

    key: str
    summary: bytes
    id: str
    parent: str | None
    nickname: str | None
    state: State
    updated: float | None
    empty: bool


def listing_of(key: str, summary: bytes) -> Listing | None:
    """None for what is no summary of the sender's own session."""
    try:
        one = _decode(summary)
    except (ValueError, RecursionError):
        return None
    if one.host is not None or not one.id or one.parent == one.id:
        return None
    return Listing(key, summary, one.id, one.parent, one.nickname, one.state, one.updated, one.empty)


@dataclass
class Peer:
    """`heard` is when its `beat` was sent, by `time.monotonic`. `shift` turns its times into this machine's.

    `listings` are by session id, and `slots` give the id that each key holds.
    """

    name: str
    beat: Beat | None = None
    heard: float = float("-inf")
    last_seen: float | None = None
    shift: float = 0.0
    reachable: bool = False
    takes_actions: bool = False
    is_misread: bool = False
    listings: dict[str, Listing] = field(default_factory=dict)
    slots: dict[str, str] = field(default_factory=dict)

    @property
    def obstacle(self) -> Obstacle | None:
        if not self.reachable:
            return "unreachable"
        return None if self.takes_actions else "not_from_here"

    def matching(self, query: SessionQuery) -> Iterator[tuple[tuple[int, float, str], "Peer", Listing]]:
        """Each after what `list_order` would make of it."""
        for one in self.listings.values():
            is_blank = one.empty and one.state not in ("needs_you", "working")
            if (one.parent in self.listings and not query.subagents) or (is_blank and not query.empty):
                continue
            updated = moved(one.updated, self.shift) if one.updated else 0
            if query.active_since is None or one.state != "finished" or updated >= query.active_since:
                state = one.state if self.reachable else "finished"
                yield place_in_list(state, updated, hosted(one.id, self.name)), self, one

    def show(self, listing: Listing) -> Session:
        session = arrived(_decode(listing.summary), self.name, self.shift)
        if (obstacle := self.obstacle) and (steering := session.steering):
            session.steering = Steering(can=[], cannot=dict.fromkeys([*steering.can, *steering.cannot], obstacle))
        if obstacle and session.attention:
            session.attention = replace(session.attention, request=None)
        if not self.reachable:
            # Nobody could mark it as seen.
            session.unseen = False
            return session if session.state == "finished" else _out_of_reach(session)
        if session.status.ticking and (started := session.status.turn_started):
            session.status = replace(session.status, seconds=max(0, time.time() - started))
            session.status.__post_init__()
        return session


class Shown(Mapping[str, Session]):
    """Every other member's sessions, by the ids that they have here."""

    def __init__(self, peers: dict[str, Peer]) -> None:
        self._peers = peers

    def __getitem__(self, session_id: str) -> Session:
        own, _, host = session_id.rpartition("@")
        return self._peers[host].show(self._peers[host].listings[own])

    def __contains__(self, session_id: object) -> bool:
        own, _, host = str(session_id).rpartition("@")
        return host in self._peers and own in self._peers[host].listings

    def __iter__(self) -> Iterator[str]:
        return (hosted(own, peer.name) for peer in self._peers.values() for own in peer.listings)

    def __len__(self) -> int:
        return sum(len(peer.listings) for peer in self._peers.values())


def _out_of_reach(session: Session) -> Session:
    status = Status(mark="○", doing="unreachable", todo=session.status.todo, recent=session.status.recent)
    return replace(
        session,
        state="finished",
        reason="unreachable",
        certainty="unsure",
        attention=None,
        activity="done",
        status=status,
        tokens_per_second=None,
        jobs=[],
        collisions=[],
        subagents=[replace(one, state="finished") for one in session.subagents],
    )
