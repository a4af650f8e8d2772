"""What the person has asked for: the settings, mutes and quiet hours."""

import math

from msgspec import Struct

from tailtower.config.hours import parse_hours
from tailtower.config.schema import Notify

EVERY_SESSION = "*"


class Rules(Struct, frozen=True):
    """`mutes` gives each muted session's end, which is None until it is unmuted."""

    settings: Notify
    mutes: dict[str, float | None] = {}

    def silent_until(self, session: str, now: float) -> float:
        """`now` or earlier if nothing holds a notification back."""
        ends = [self.mutes.get(one, 0) for one in (session, EVERY_SESSION)]
        quiet = parse_hours(self.settings.quiet_hours).over_at(now) if self.settings.quiet_hours.strip() else None
        return max(quiet or 0, *(math.inf if end is None else end for end in ends))
