"""What the fleet needs of this machine beyond `Sessions`."""

from collections.abc import AsyncGenerator, Callable, Collection
from dataclasses import dataclass
from typing import Protocol

from tailtower.fleet.answering import Answers
from tailtower.fleet.leases import Leases
from tailtower.model.protocols import Sessions
from tailtower.model.session import Session
from tailtower.model.updates import Numbered, Update
from tailtower.privacy.door import Door


class Hub(Protocol):
    """Other machines' updates join this one's here, so a view has one stream and one place to resume."""

    @property
    def followed(self) -> Collection[str]: ...

    def publish(self, update: Update, only_for: str | None = None) -> None: ...

    def subscribe(self, sessions: Collection[str], after: str | None) -> AsyncGenerator[Numbered, None]: ...


class Local(Sessions, Protocol):
    @property
    def hub(self) -> Hub: ...

    def identify(self, ref: str) -> str: ...

    def ids(self) -> list[str]: ...

    def portrait(self, log_id: str) -> Session | None: ...


@dataclass
class Offer:
    """What a serving member gives the others. A guest has none."""

    local: Local
    door: Callable[[], Door]
    answers: Answers
    steered_by: Callable[[], tuple[str, ...]]
    leases: Leases | None = None
