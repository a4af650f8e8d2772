"""The shape of compiled.json. Money is in pico-dollars, and days are counted from 1970 in UTC."""

from msgspec import Raw, Struct


class Rates(Struct, array_like=True, frozen=True):
    """What a token costs in a request whose prompt is longer than `over` tokens."""

    over: int
    input: int
    output: int
    cache_read: int
    cache_write: int
    cache_write_1h: int


# Longest prompts first. The last is the base rate.
Tiers = tuple[Rates, ...]


class Period(Struct, frozen=True):
    """Prices from the Unix time `since`. `peak_seconds` are spans of the day in UTC."""

    since: int
    standard: Tiers
    fast: Tiers = ()
    peak: Tiers = ()
    peak_seconds: tuple[tuple[int, int], ...] = ()
    web_search: int | None = None


class Model(Struct, frozen=True):
    """`periods` are newest first. `surcharges` are percentages, by region."""

    window: int | None
    periods: tuple[Period, ...]
    surcharges: dict[str, int] = {}


class Compiled(Struct):
    """`names` leads from every known spelling to a key of `models`, each of which is decoded when first used."""

    date: str
    names: dict[str, str]
    models: dict[str, Raw]
    weekends_off_since: int
    holidays: frozenset[int]
