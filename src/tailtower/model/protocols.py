"""All that a view may know of agents."""

from collections.abc import AsyncGenerator, Callable, Coroutine, Mapping, Sequence
from contextlib import AbstractContextManager
from typing import Protocol

from tailtower.model.actions import Action, Picture, Receipt
from tailtower.model.asks import Overview
from tailtower.model.audit import Actor
from tailtower.model.chat_page import ChatConversation, ChatStatus, PairedSender, PairingCode, SettingValue, Tested
from tailtower.model.files import FileText, Folder, SessionFiles, Where
from tailtower.model.fleet import Member
from tailtower.model.history import Digest
from tailtower.model.requests import Request
from tailtower.model.search import Masker, ScanStep, SearchAnswer, SearchQuery
from tailtower.model.session import EventPage, JobOutput, Place, Session, SessionList, SessionQuery
from tailtower.model.steering import Launchpad, Models, Screen
from tailtower.model.updates import Numbered
from tailtower.model.usage import UsageQuery, UsageReport


class Sessions(Protocol):
    """A `ref` is a full id, a native id, a nickname or an unambiguous prefix. Nothing returned is masked yet."""

    async def query(self, query: SessionQuery) -> SessionList: ...

    async def get(self, ref: str) -> Session: ...

    async def events(self, ref: str, limit: int, before: int | None = None) -> EventPage: ...

    async def search(self, query: SearchQuery, door: Masker) -> SearchAnswer: ...

    async def scan(self, query: SearchQuery, door: Masker) -> AsyncGenerator[ScanStep, None]:
        """Reads the logs themselves, newest first, until the generator is closed."""
        ...

    async def usage(self, query: UsageQuery) -> UsageReport: ...

    async def digest(self, since: float | None, limit: int | None = None, host: str | None = None) -> Digest:
        """With no `since`, each session counts from when it was last seen, a day ago at most."""
        ...

    async def job_output(self, ref: str, job: str) -> JobOutput: ...

    async def files(self, ref: str) -> SessionFiles: ...

    async def folder(self, ref: str, where: Where) -> Folder: ...

    async def file(self, ref: str, where: Where) -> FileText: ...

    async def set_nickname(self, ref: str, nickname: str | None) -> Session: ...

    async def mark_seen(self, refs: Sequence[str]) -> None:
        """Up to each one's newest event."""
        ...

    async def places(self) -> Sequence[Place]: ...

    async def members(self) -> Sequence[Member]:
        """The machines of the fleet, this one first. Without a fleet there are none."""
        ...

    async def subscribe(self, refs: Sequence[str], after: str | None = None) -> AsyncGenerator[Numbered, None]:
        """Changes to any session, and the events of those named. It ends if the subscriber falls too far behind."""
        ...


class Watched(Sessions, Protocol):
    """With what a status line asks."""

    async def overview(self, ref: str | None, host: str | None = None) -> Overview: ...


class Actions(Protocol):
    """The caller has made sure that the actor may act. Nothing returned is masked yet."""

    async def perform(self, action: Action, actor: Actor) -> Receipt: ...

    async def request(self, request_id: str) -> Request:
        """One that still waits."""
        ...

    async def reveal(self, request_id: str, actor: Actor) -> Request:
        """The same, noted in the audit log as shown unmasked."""
        ...

    async def launchpad(self, host: str | None = None) -> Launchpad:
        """`host` is a member of the fleet."""
        ...

    async def models(self, agent: str, host: str | None = None) -> Models:
        """It may start the agent to ask."""
        ...

    async def screen(self, ref: str) -> Screen: ...

    async def picture(self, path: str) -> Picture:
        """Only from an allowed workspace, and from no private folder."""
        ...


class Sharing(Protocol):
    """Of the members that are set up for one bot or push address, one at a time holds its `lease`."""

    def holds(self, lease: str) -> bool: ...

    async def share(
        self, lease: str, work: Callable[[bool], Coroutine[None, None, None]], waiting: Callable[[str], None]
    ) -> None:
        """Until cancelled, runs `work` whenever this member holds it, and tells it if another may have before.

        `waiting` is told why it does not.
        """
        ...


class Chats(Protocol):
    """Chat, for the owner at the page. The caller has made sure of control rights for all but `status`."""

    def status(self) -> ChatStatus: ...

    async def conversation(self) -> ChatConversation: ...

    async def hear(self, text: str, actor: Actor) -> None: ...

    async def test_link(self, platform: str) -> Tested: ...

    async def test_model(self, changes: Mapping[str, SettingValue]) -> Tested: ...

    def pairings(self) -> list[PairedSender]: ...

    def offer_pairing(self, actor: Actor) -> PairingCode: ...

    def revoke(self, platform: str, sender: str, actor: Actor) -> None: ...

    def audited(self, actor: Actor, action: str) -> AbstractContextManager[object]:
        """Around a change of the settings."""
        ...
