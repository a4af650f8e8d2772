"""What the gate asks of each way to reach an agent."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import ClassVar, NamedTuple

from tailtower.config.schema import Config
from tailtower.control.desk import Desk
from tailtower.model.actions import Receipt, SessionAction
from tailtower.model.session import Session
from tailtower.model.steering import Channel, Obstacle, Steering, Verb
from tailtower.tower.tower import Tower

Offers = Mapping[Verb, Obstacle | None]


class Ground(NamedTuple):
    """`serving` is true in a server that allows control. Only there may a child or a held text outlast an action."""

    tower: Tower
    desk: Desk
    config: Callable[[], Config]
    serving: bool


class Driver(ABC):
    """Every driver is made at every start, so its module should import little."""

    channel: ClassVar[Channel | None] = None

    def __init__(self, ground: Ground) -> None:
        self.ground = ground

    @abstractmethod
    def offers(self, session: Session) -> Offers:
        """The verbs that it has an opinion on: None for one that it can carry out, else what stands in the way.

        It runs for each session that is listed or announced, so it must not start a process or wait.
        """

    def describe(self, session: Session, steering: Steering) -> None:  # noqa: B027
        """Adds what it knows. After a change of that, a driver calls `tower.announce`."""

    def holds(self, session: Session) -> bool:
        """Whether it keeps unsent messages for the session."""
        return False

    @abstractmethod
    async def perform(self, action: SessionAction, session: Session) -> Receipt:
        """An action that it has just offered. `discard` goes to each that `holds`, else where `send` would."""

    async def run(self) -> None:  # noqa: B027
        """Listens for requests while a server allows control, until cancelled."""

    async def close(self) -> None:  # noqa: B027
        """Ends whatever it started."""
