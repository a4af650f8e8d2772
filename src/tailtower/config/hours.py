"""A daily stretch of local time, as people write it."""

import re
import unicodedata
from datetime import datetime, timedelta
from typing import NamedTuple

_DAY = 24 * 60
_TIME = r"(\d{1,2}?)(?:[:.h点时]?(\d\d))?[h点时分]?(?:([ap])\.?m\.?)?"
_SPAN = re.compile(rf"(?:from)?{_TIME}(?:[-–—−~到至]+|\.\.|to|until){_TIME}", re.ASCII)


class Hours(NamedTuple):
    """In minutes after midnight. It may run over midnight."""

    start: int
    end: int

    def over_at(self, now: float) -> float | None:
        """None unless `now` lies within it."""
        local = datetime.fromtimestamp(now).replace(second=0, microsecond=0)
        minute = local.hour * 60 + local.minute
        if (minute - self.start) % _DAY >= (self.end - self.start) % _DAY:
            return None
        # On the night when the clocks go back, an end within the repeated hour comes twice.
        end = local + timedelta(minutes=(self.end - minute) % _DAY)
        return end.timestamp() if end.timestamp() > now else end.replace(fold=1).timestamp()


def parse_hours(text: str) -> Hours:
    """Raises ValueError with the rest of a sentence that starts with the setting's name."""
    plain = "".join(unicodedata.normalize("NFKC", text).lower().split())
    found = _SPAN.fullmatch(plain.replace("midnight", "12am").replace("noon", "12pm"))
    if not found:
        raise ValueError('must be two times of day, such as "22:00-07:00" or "10pm-7am"')
    start, end = found.groups()[:3], found.groups()[3:]
    if bool(start[2]) != bool(end[2]) and any(not half and 1 <= int(hour) <= 12 for hour, _, half in (start, end)):
        raise ValueError("needs am or pm on both of its times")
    hours = Hours(_minutes(*start), _minutes(*end))
    if hours.start == hours.end:
        raise ValueError("must end at another time than it starts")
    return hours


def _minutes(hour: str, minute: str | None, half: str | None) -> int:
    hours, minutes = int(hour), int(minute or 0)
    if minutes > 59 or hours * 60 + minutes > _DAY or (half and not 1 <= hours <= 12):
        raise ValueError("holds a time that no clock shows")
    return ((hours % 12 + 12 * (half == "p") if half else hours) * 60 + minutes) % _DAY
