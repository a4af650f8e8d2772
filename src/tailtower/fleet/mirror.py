"""What the bucket says of the other members, and whether that can still be believed. No I/O."""

import logging
import time
from collections.abc import Callable, Collection

from tailtower.fleet.peer import Listing, Peer, Shown, listing_of
from tailtower.fleet.wire import Beat
from tailtower.model.fleet import Member, hosted
from tailtower.model.updates import IndexingChanged, MembersChanged, SessionChanged, SessionGone, Update

MISSED_BEATS = 3
# Clocks that differ by less are taken to agree, so that times do not jitter with the network.
SKEW_SECONDS = 2
MOST_SESSIONS = 100_000
# Past this many finished sessions between two checks, views are told to load their lists again instead.
MOST_ANNOUNCED = 200
LOAD_AGAIN = IndexingChanged(None)
logger = logging.getLogger(__name__)


class Mirror:
    """`problem` says why this machine is cut off, and `notice` why, though connected, it publishes nothing."""

    def __init__(self, name: str, announce: Callable[[Update], None], lost: Callable[[str], None]) -> None:
        self.name = name
        self.peers: dict[str, Peer] = {}
        self.sessions = Shown(self.peers)
        self.problem: str | None = "connecting"
        self.notice: str | None = None
        self._announce, self._lost = announce, lost
        self._finished_changes, self._has_left = 0, False
        self._early: dict[str, bytes] = {}

    def members(self) -> list[Member]:
        problem = self.problem or self.notice
        own = Member(name=self.name, local=True, reachable=not self.problem, steerable=True, problem=problem)
        return [] if self._has_left else [own, *(self.member(name) for name in sorted(self.peers))]

    def member(self, name: str) -> Member:
        peer = self.peers[name]
        return Member(name=name, reachable=peer.reachable, last_seen=peer.last_seen, steerable=not peer.obstacle)

    def missing(self, host: str | None = None) -> list[Member]:
        """With this machine among them while it is cut off, since it then cannot know who else there is."""
        return [one for one in self.members() if not one.reachable and host in (None, one.name) and host != self.name]

    def set_problem(self, problem: str | None) -> None:
        if problem != self.problem:
            self.problem = problem
            self.check()
            self._announce(MembersChanged(self.members()))

    def set_notice(self, notice: str | None) -> None:
        if notice != self.notice:
            self.notice = notice
            if notice:
                logger.warning("fleet: %s", notice)
            self._announce(MembersChanged(self.members()))

    def take_beat(self, name: str, beat: Beat, age: float) -> None:
        """`age` is how long ago it was sent."""
        if (peer := self.peers.get(name)) is None:
            peer = self.peers[name] = Peer(name)
        before, shift = peer.beat and (peer.obstacle, peer.shift), time.time() - age - beat.sent
        if peer.beat and peer.beat.run != beat.run:
            self._lost(name)
        peer.beat, peer.takes_actions = beat, self.name in beat.steered_by
        peer.heard, peer.last_seen = time.monotonic() - age, time.time() - age
        if abs(shift - peer.shift) > SKEW_SECONDS:
            peer.shift = shift if abs(shift) > SKEW_SECONDS else 0.0
        peer.reachable = self._is_fresh(peer)
        if before != (peer.obstacle, peer.shift):
            self._changed(peer)
        if before is None:
            for key in [key for key in self._early if key.startswith(f"{name}.")]:
                self.take_session(key, self._early.pop(key))

    def take_session(self, key: str, value: bytes | None) -> None:
        """It may come before its member's heartbeat, since a newer beat takes an undelivered one out of the bucket."""
        if (peer := self.peers.get(key.partition(".")[0])) is None:
            self._early.pop(key, None)
            if value and len(self._early) < MOST_SESSIONS:
                self._early[key] = value
            return
        old = peer.listings.get(peer.slots.get(key, ""))
        if old and old.key == key and old.summary == value:
            return
        new = listing_of(key, value) if value and (old or len(peer.slots) < MOST_SESSIONS) else None
        if value and not new and not peer.is_misread:
            peer.is_misread = True
            logger.warning("fleet: some sessions of %s cannot be read here: is its tailtower newer?", peer.name)
        peer.slots.pop(key, None)
        if old and old.key == key and not (new and new.id == old.id):
            del peer.listings[old.id]
            if self._is_news(old):
                self._announce(SessionGone(hosted(old.id, peer.name)))
        if new:
            was = peer.listings.get(new.id, new)
            peer.slots[key], peer.listings[new.id] = new.id, new
            if was.state != "finished" or self._is_news(new):
                self._announce(SessionChanged(peer.show(new)))

    def keep_only(self, keys: Collection[str]) -> None:
        self._early.clear()
        for key in [key for peer in self.peers.values() for key in peer.slots if key not in keys]:
            self.take_session(key, None)

    def doubt(self, name: str) -> None:
        """It stays unreachable until its next heartbeat."""
        self.peers[name].heard = float("-inf")

    def forget(self, name: str) -> None:
        if peer := self.peers.get(name):
            for key in list(peer.slots):
                self.take_session(key, None)
            del self.peers[name]
            self._lost(name)
            self._announce(MembersChanged(self.members()))

    def leave(self) -> None:
        self._has_left = True
        for name in list(self.peers):
            self.forget(name)
        self.check()
        self._announce(MembersChanged([]))

    def check(self) -> None:
        for peer in self.peers.values():
            if peer.reachable != self._is_fresh(peer):
                peer.reachable = not peer.reachable
                self._changed(peer)
        if self._finished_changes > MOST_ANNOUNCED:
            self._announce(LOAD_AGAIN)
        self._finished_changes = 0

    def _is_fresh(self, peer: Peer) -> bool:
        beat = peer.beat
        if self.problem or beat is None or beat.leaving or not beat.in_step:
            return False
        return time.monotonic() - peer.heard < MISSED_BEATS * beat.every

    def _is_news(self, listing: Listing) -> bool:
        self._finished_changes += listing.state == "finished"
        return listing.state != "finished" or self._finished_changes <= MOST_ANNOUNCED

    def _changed(self, peer: Peer) -> None:
        if not peer.reachable:
            self._lost(peer.name)
        self._announce(MembersChanged(self.members()))
        for listing in peer.listings.values():
            if self._is_news(listing):
                self._announce(SessionChanged(peer.show(listing)))
