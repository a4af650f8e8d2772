"""A moment in the past, as people type it."""

import contextlib
import re
from datetime import datetime, time, timedelta

from tailtower.model.errors import BadRequestError

_UNITS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 7 * 86400}
_SPAN = r"(\d{1,6}(?:\.\d+)?) ?(s(?:ec(?:ond)?s?)?|m(?:in(?:ute)?s?)?|h(?:(?:ou)?rs?)?|d(?:ays?)?|w(?:eeks?)?) ?"
_YEAR_FIRST = re.compile(r"(\d{4}) ?[-/.年] ?(\d{1,2}) ?[-/.月] ?(\d{1,2})日?(?:[ t](.+))?")
_YEAR_LAST = re.compile(r"(\d{1,2})[-/.](\d{1,2})[-/.](\d{4})(?: (.+))?")
_CLOCK = re.compile(r"(\d{1,2})(?::(\d\d)(?::(\d\d))?)? ?(am|pm)?")
_NAMED_MONTHS = ("%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y")


def parse_moment(typed: str, now: datetime) -> float:
    """Unix time. `now` is local, and so is whatever names no zone."""
    with contextlib.suppress(ValueError, OverflowError, OSError):
        moment = _moment(" ".join(typed.lower().replace(",", " ").split()).removesuffix(" ago"), now).timestamp()
        if moment > now.timestamp():
            raise BadRequestError(f"{typed!r} is in the future")
        return moment
    raise BadRequestError(f"{typed!r} is not a time: try 90m, 2h, 1d, 09:30, yesterday or 2027-01-31")


def _moment(text: str, now: datetime) -> datetime:
    if re.fullmatch(f"(?:{_SPAN})+", text):
        seconds = sum(float(number) * _UNITS[unit[0]] for number, unit in re.findall(_SPAN, text))
        return datetime.fromtimestamp(now.timestamp() - seconds)
    day, _, rest = text.partition(" ")
    if day in ("today", "yesterday"):
        return datetime.combine(now - timedelta(days=day == "yesterday"), _clock(rest))
    if _CLOCK.fullmatch(text):
        today = datetime.combine(now, _clock(text))
        return today if today <= now else today - timedelta(days=1)
    with contextlib.suppress(ValueError):
        return datetime.fromisoformat(text.upper())
    if found := _YEAR_FIRST.fullmatch(text):
        return datetime.combine(datetime(int(found[1]), int(found[2]), int(found[3])), _clock(found[4]))
    if found := _YEAR_LAST.fullmatch(text):
        month, day_number = sorted((int(found[1]), int(found[2])))
        if month != day_number <= 12:
            raise BadRequestError(f"{text!r} could be either of two days: put the year first, as in 2027-01-31")
        return datetime.combine(datetime(int(found[3]), month, day_number), _clock(found[4]))
    for spelling in _NAMED_MONTHS:
        with contextlib.suppress(ValueError):
            return datetime.strptime(text, spelling)
    raise ValueError(text)


def _clock(text: str | None) -> time:
    if not text:
        return time()
    found = _CLOCK.fullmatch(text)
    if not found or not (found[2] or found[4]):
        raise ValueError(text)
    hour = int(found[1]) % 12 + 12 * (found[4] == "pm") if found[4] else int(found[1])
    return time(hour, int(found[2] or 0), int(found[3] or 0))
