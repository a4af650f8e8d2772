"""What the bucket says of the other members, and whether that can still be believed. No I/O."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import msgspec
from msgspec.structs import replace

from tailtower.fleet.arrival import arrived
from tailtower.fleet.wire import Beat
from tailtower.model.fleet import Member
from tailtower.model.session import Session
from tailtower.model.status import Status
from tailtower.model.steering import Obstacle, Steering
from tailtower.model.updates import MembersChanged, SessionChanged, SessionGone, Update

MISSED_BEATS = 3
# Clocks that differ by less are taken to agree, so that times do not jitter with the network.
SKEW_SECONDS = 2


@dataclass
class Peer:
    """`heard` is when its `beat` was stored, by `time.monotonic`. `shift` turns its times into this machine's."""

    name: str
    beat: Beat | None = None
    heard: float = float("-inf")
    last_seen: float | None = None
    shift: float = 0.0
    reachable: bool = False
    published: dict[str, Session] = field(default_factory=dict)
    shown: dict[str, Session] = field(default_factory=dict)


class Mirror:
    def __init__(self, name: str, announce: Callable[[Update], None], lost: Callable[[str], None]) -> None:
        self.name = name
        self.peers: dict[str, Peer] = {}
        self.sessions: dict[str, Session] = {}
        self.problem: str | None = "connecting"
        self._announce, self._lost = announce, lost

    def members(self) -> list[Member]:
        own = Member(name=self.name, local=True, reachable=not self.problem, steerable=True, problem=self.problem)
        return [own, *(self.member(name) for name in sorted(self.peers))]

    def member(self, name: str) -> Member:
        peer = self.peers[name]
        return Member(name=name, reachable=peer.reachable, last_seen=peer.last_seen, steerable=not self._obstacle(peer))

    def missing(self, host: str | None = None) -> list[Member]:
        """With this machine among them while it is cut off, since it then cannot know who else there is."""
        return [one for one in self.members() if not one.reachable and host in (None, one.name) and host != self.name]

    def keys(self) -> Iterator[str]:
        return (key for peer in self.peers.values() for key in peer.published)

    def set_problem(self, problem: str | None) -> None:
        if problem != self.problem:
            self.problem = problem
            self.check()
            self._announce(MembersChanged(self.members()))

    def take_beat(self, name: str, beat: Beat, age: float) -> None:
        """`age` is how long ago the server stored it."""
        peer = self.peers.setdefault(name, Peer(name))
        before, shift = (peer.reachable, self._obstacle(peer), peer.shift), time.time() - age - beat.sent
        if peer.beat and peer.beat.run != beat.run:
            self._lost(name)
        is_new, peer.beat = peer.beat is None, beat
        peer.heard, peer.last_seen = time.monotonic() - age, time.time() - age
        if abs(shift - peer.shift) > SKEW_SECONDS:
            peer.shift = shift if abs(shift) > SKEW_SECONDS else 0.0
        peer.reachable = self._is_fresh(peer)
        if is_new or before != (peer.reachable, self._obstacle(peer), peer.shift):
            self._changed(peer)

    def take_session(self, key: str, value: bytes | None) -> None:
        name = key.partition(".")[0]
        peer = self.peers.setdefault(name, Peer(name))
        if value:
            peer.published[key] = msgspec.json.decode(value, type=Session)
            self._show(peer, key)
        elif peer.published.pop(key, None):
            gone = peer.shown.pop(key).id
            self.sessions.pop(gone, None)
            self._announce(SessionGone(gone))

    def check(self) -> None:
        for peer in self.peers.values():
            if peer.reachable != self._is_fresh(peer):
                peer.reachable = not peer.reachable
                self._changed(peer)

    def _is_fresh(self, peer: Peer) -> bool:
        beat = peer.beat
        if self.problem or beat is None or beat.leaving:
            return False
        return time.monotonic() - peer.heard < MISSED_BEATS * beat.every

    def _obstacle(self, peer: Peer) -> Obstacle | None:
        if not (peer.reachable and peer.beat):
            return "unreachable"
        return None if self.name in peer.beat.steered_by else "not_from_here"

    def _changed(self, peer: Peer) -> None:
        if not peer.reachable:
            self._lost(peer.name)
        self._announce(MembersChanged(self.members()))
        for key in peer.published:
            self._show(peer, key)

    def _show(self, peer: Peer, key: str) -> None:
        session = arrived(peer.published[key], peer.name, peer.shift)
        if (obstacle := self._obstacle(peer)) and (steering := session.steering):
            cannot = dict.fromkeys([*steering.can, *steering.cannot], obstacle)
            session = replace(session, steering=Steering(can=[], cannot=cannot))
        if not peer.reachable and session.state != "finished":
            session = _out_of_reach(session)
        if session != peer.shown.get(key):
            peer.shown[key] = self.sessions[session.id] = session
            self._announce(SessionChanged(session))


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
        unseen=False,
    )
