"""The one door that everything shown to anyone passes through."""

import os
from collections.abc import AsyncGenerator, Callable, Iterable
from contextlib import aclosing, suppress
from functools import cached_property, partial
from threading import Lock
from typing import TYPE_CHECKING, TypeVar, cast

from tailtower.config.schema import Privacy
from tailtower.model.errors import TailtowerError
from tailtower.model.fleet import NO_NAMES, MachineNames
from tailtower.model.text import PrivacyLevel
from tailtower.model.updates import Numbered, Reset

if TYPE_CHECKING:
    from tailtower.privacy.redactor import Redactor

T = TypeVar("T")

MASKING_FAILED = "Masking failed, so nothing is shown."


class DoorShutError(TailtowerError):
    """Nothing may pass. The message is safe to show."""


class Door:
    """Masks at one level, under one reading of the config. `secrets` are exact values that must never show.

    `others` are the names of the fleet's other machines, which `stream` hides as it does this one's.
    A `problem` with the settings shuts the door.
    """

    def __init__(
        self,
        level: PrivacyLevel,
        settings: Privacy,
        secrets: Iterable[str] = (),
        others: MachineNames = NO_NAMES,
        *,
        problem: str | None = None,
        outward: bool = False,
    ) -> None:
        self.level = level
        self.id = os.urandom(4).hex()
        self.private_folders = settings.private_folders
        self._others, self._is_outward = others, outward
        self.problem = problem
        self._settings = settings
        self._secrets = tuple(secrets)
        self._built: Redactor | None = None
        self._building = Lock()
        if settings.patterns and not problem:
            from tailtower.privacy.patterns import first_problem

            self.problem = first_problem(settings.patterns)

    @cached_property
    def outward(self) -> "Door":
        """For what leaves this machine. No other one knows its private folders, so they are masked at any level."""
        level: PrivacyLevel = "stream" if self.level == "stream" else "secrets"
        return Door(level, self._settings, self._secrets, problem=self.problem, outward=True)

    def show(self, value: T, *, whole: bool = False) -> T:
        """A masked copy of `value`, its long texts clipped unless `whole`."""
        from tailtower.privacy.copier import Copier

        self._check_open()
        try:
            redactor = None if self.level == "off" else self._redactor
            copier = Copier(redactor, on_stream=self.level == "stream", whole=whole, outward=self._is_outward)
            return cast(T, copier.copy(value))
        except Exception:
            # The cause is left out: an exception's text can quote what was being masked.
            raise DoorShutError(MASKING_FAILED) from None

    def mask(self, text: str) -> str:
        """`text` at the same length, with ▓ for each hidden character."""
        self._check_open()
        try:
            return text if self.level == "off" else self._redactor.mask(text)
        except Exception:
            raise DoorShutError(MASKING_FAILED) from None

    def prime(self) -> None:
        """Has a spare core ready the automata while the server loads."""
        from tailtower.privacy.warming import prime

        self._prepare(prime)

    def warm_up(self) -> None:
        """Readies the rarer rules too. For a background thread: other calls may run beside it."""
        from tailtower.privacy.warming import warm

        self._prepare(partial(warm, on_stream=self.level == "stream"))

    def _prepare(self, work: "Callable[[Redactor], None]") -> None:
        if self.level != "off" and not self.problem:
            # What fails here fails again in `show`, which reports it without quoting a secret.
            with suppress(Exception):
                work(self._redactor)

    def _check_open(self) -> None:
        if self.problem and self.level != "off":
            raise DoorShutError(self.problem)

    @property
    def _redactor(self) -> "Redactor":
        with self._building:
            if self._built is None:
                from tailtower.privacy.redactor import Redactor
                from tailtower.privacy.rules import rules_for

                rules = rules_for(self.level, self._settings, self._secrets, self._others, self._is_outward)
                self._built = Redactor(rules, self._settings.patterns)
            return self._built


async def shown_updates(
    updates: AsyncGenerator[Numbered, None], current_door: Callable[[], Door]
) -> AsyncGenerator[Numbered, None]:
    door = current_door()
    async with aclosing(updates):
        async for update_id, update in updates:
            previous, door = door, current_door()
            # After a change of rules, what a view already shows must be masked anew.
            for shown in (update,) if door is previous else (update, Reset()):
                yield Numbered(update_id, door.show(shown))
