"""What the fleet needs of this machine beyond `Sessions`."""

from collections.abc import AsyncGenerator, Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Protocol

from tailtower.fleet.answering import Answers
from tailtower.fleet.leases import Leases
from tailtower.model.files import FileText, Folder, Where
from tailtower.model.fleet import MachineNames
from tailtower.model.protocols import Watched
from tailtower.model.search import Hit, Masker, SearchQuery
from tailtower.model.session import JobOutput, Session
from tailtower.model.updates import Numbered, Update
from tailtower.model.usage import UsageQuery, UsageReport
from tailtower.model.usage_share import Gathered, UsageShare
from tailtower.privacy.door import Door


class Hub(Protocol):
    """Other machines' updates join this one's here, so a view has one stream and one place to resume."""

    @property
    def followed(self) -> Collection[str]: ...

    def publish(self, update: Update, only_for: str | None = None) -> None: ...

    def subscribe(self, sessions: Collection[str], after: str | None) -> AsyncGenerator[Numbered, None]: ...


class Local(Watched, Protocol):
    @property
    def hub(self) -> Hub: ...

    def identify(self, ref: str) -> str: ...

    def ids(self) -> list[str]: ...

    def portrait(self, log_id: str) -> Session | None: ...

    def sift(self, query: SearchQuery, door: Masker, hits: Sequence[Hit]) -> list[Hit]:
        """Those of another machine's hits that still match behind `door`."""
        ...

    async def usage(self, query: UsageQuery, gathered: Gathered | None = None) -> UsageReport: ...

    async def usage_share(self, query: UsageQuery, itemized: Collection[str] = ()) -> UsageShare: ...

    async def job_output(self, ref: str, job: str, closed: Sequence[str] = ()) -> JobOutput: ...

    async def folder(self, ref: str, where: Where, closed: Sequence[str] = ()) -> Folder: ...

    async def file(self, ref: str, where: Where, closed: Sequence[str] = ()) -> FileText: ...


@dataclass
class Offer:
    """What a serving member gives the others. A guest has none."""

    local: Local
    door: Callable[[], Door]
    answers: Answers
    steered_by: Callable[[], tuple[str, ...]]
    leases: Leases
    names: Callable[[], MachineNames]
