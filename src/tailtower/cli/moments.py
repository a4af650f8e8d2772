"""A moment in the past, as people type it."""

import contextlib
import re
import time as system_clock
from datetime import datetime, time, timedelta

from tailtower.model.errors import BadRequestError

_UNITS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 7 * 86400}
_SPAN = r"(\d{1,6}(?:\.\d+)?) ?(s(?:ec(?:ond)?s?)?|m(?:in(?:ute)?s?)?|h(?:(?:ou)?rs?)?|d(?:ays?)?|w(?:eeks?)?) ?"
_YEAR_FIRST = re.compile(r"(\d{4}) ?[-/.年] ?(\d{1,2}) ?[-/.月] ?(\d{1,2})日?(?:[ t](.+))?")
_YEAR_LAST = re.compile(r"(\d{1,2})[-/.](\d{1,2})[-/.](\d{4})(?: (.+))?")
_CLOCK = re.compile(r"(?P<hour>\d{1,2})(?::(?P<minute>\d\d)(?::(?P<second>\d\d))?)? ?(?P<half>am|pm)?")
_SHORT_DATE = re.compile(r"\d{1,2}([-/.])\d{1,2}(?:\1\d{1,2})?\.?")
_NAMED_MONTHS = ("%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%d-%b-%Y")
_WHOLE_MONTHS = ("%Y-%m", "%Y/%m", "%Y年%m月", "%b %Y", "%B %Y")


def time_range(since: str | None, until: str | None = None) -> tuple[float | None, float | None]:
    """What --since and --until say."""
    now = datetime.fromtimestamp(system_clock.time())
    return None if since is None else parse_moment(since, now), None if until is None else parse_end(until, now)


def parse_moment(typed: str, now: datetime) -> float:
    """Unix time. `now` is local, and so is whatever names no zone."""
    moment = _bounds(typed, now)[0]
    if moment > now.timestamp():
        raise BadRequestError(f"{typed!r} is in the future")
    return moment


def parse_end(typed: str, now: datetime) -> float:
    """Where a range ends that includes what was typed: a day or a month counts whole."""
    return _bounds(typed, now)[1]


def _bounds(typed: str, now: datetime) -> tuple[float, float]:
    text = re.sub(r"(?<=\d)(?:st|nd|rd|th)\b", "", " ".join(typed.lower().replace(",", " ").split()))
    text = text.removesuffix(" ago")
    with contextlib.suppress(ValueError, OverflowError, OSError):
        if re.fullmatch(f"(?:{_SPAN})+", text):
            seconds = sum(float(number) * _UNITS[unit[0]] for number, unit in re.findall(_SPAN, text))
            return now.timestamp() - seconds, now.timestamp() - seconds
        if text == "now":
            return now.timestamp(), now.timestamp()
        if month := _spelled(text, _WHOLE_MONTHS):
            return month.timestamp(), (month + timedelta(days=31)).replace(day=1).timestamp()
        moment = _moment(text, now)
        if moment.time() == time() and not re.search(r":|[ap]m$|\dt\d", text):
            return moment.timestamp(), (moment + timedelta(days=1)).timestamp()
        if moment.timestamp() < moment.replace(fold=1).timestamp():
            both = " or ".join(moment.replace(fold=fold).astimezone().isoformat(timespec="minutes") for fold in (0, 1))
            raise BadRequestError(f"{typed!r} came twice, as the clocks went back: say {both}")
        return moment.timestamp(), moment.timestamp()
    raise BadRequestError(f"{typed!r} is not a time: try 90m, 2h, 1d, 09:30, yesterday or 2027-01-31")


def _moment(text: str, now: datetime) -> datetime:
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
    if _SHORT_DATE.fullmatch(text):
        raise BadRequestError(f"{text!r} does not say which part is the year, month or day: write it as in 2027-01-31")
    if named := _spelled(text, _NAMED_MONTHS):
        return named
    for year in (now.year, now.year - 1):  # Without a year, the last such day.
        if (named := _spelled(f"{text} {year}", _NAMED_MONTHS)) and named <= now:
            return named
    raise ValueError(text)


def _spelled(text: str, spellings: tuple[str, ...]) -> datetime | None:
    for spelling in spellings:
        with contextlib.suppress(ValueError):
            return datetime.strptime(text, spelling)
    return None


def _clock(text: str | None) -> time:
    if not text:
        return time()
    found = _CLOCK.fullmatch(text)
    if not found or not (found["minute"] or found["half"]):
        raise ValueError(text)
    hour = int(found["hour"])
    if found["half"] == "am" and hour > 12:
        raise ValueError(text)
    if found["half"] and hour <= 12:
        hour = hour % 12 + (12 if found["half"] == "pm" else 0)
    return time(hour, int(found["minute"] or 0), int(found["second"] or 0))
