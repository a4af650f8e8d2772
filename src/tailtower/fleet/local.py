"""What the fleet needs of this machine beyond `Sessions`."""

from collections.abc import AsyncGenerator, Collection
from typing import Protocol

from tailtower.model.protocols import Sessions
from tailtower.model.updates import Numbered, Update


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
