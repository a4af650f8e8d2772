"""What a request would cost at its vendor's list price."""

import re
import zlib
from collections.abc import Mapping
from pathlib import Path

import msgspec

from tailtower.config.schema import Price
from tailtower.model.errors import TailtowerError
from tailtower.model.events import Usage
from tailtower.model.usage import PICO
from tailtower.pricing.rates import Compiled, Model, Period, Rates

COMPILED = Path(__file__).with_name("compiled.json")
LONG_WINDOW_SUFFIX, LONG_WINDOW = "[1m]", 1_000_000
SNAPSHOT_DATE = re.compile(r"[-@]20\d\d-?[01]\d-?[0-3]\d$")
DAY = 86400
SATURDAY, THURSDAY = 5, 3


class PriceTable:
    """`date` is the day of the list prices. `stamp` changes whenever a cost might."""

    def __init__(self, overrides: Mapping[str, Price]) -> None:
        try:
            data = COMPILED.read_bytes()
        except FileNotFoundError:
            raise TailtowerError("The price table is missing: reinstall, or run scripts/compile_prices.py") from None
        self._listed = msgspec.json.decode(data, type=Compiled)
        self._overrides = {name.lower(): price for name, price in overrides.items()}
        self._routes: dict[tuple[str | None, str | None, bool], Model | None] = {}
        self.date: str = self._listed.date
        everything = data + Path(__file__).read_bytes() + msgspec.json.encode(self._overrides, order="sorted")
        self.stamp: str = f"{self.date}-{zlib.crc32(everything):08x}"

    def cost(self, usage: Usage, prompt: int | None = None) -> int | None:
        """In pico-dollars, so that sums are exact in any order. None if the price is not known.

        For a sum of replies that lie between the same `thresholds`, `prompt` is the length of any one's prompt.
        """
        model = self._model(usage.provider, usage.model, usage.metered)
        if model is None:
            return None
        for period in model.periods:
            if usage.time >= period.since:
                break
        if usage.fast:
            tiers = period.fast
        elif period.peak and self._is_peak(period, usage.time):
            tiers = period.peak
        else:
            tiers = period.standard
        if not tiers or (usage.web_searches and period.web_search is None):
            return None
        tokens = usage.tokens
        for rates in tiers:
            if not rates.over or (tokens.prompt if prompt is None else prompt) > rates.over:
                break
        long_lived = usage.cache_write_1h if usage.cache_write_1h < tokens.cache_write else tokens.cache_write
        cost = (
            tokens.input * rates.input
            + tokens.output * rates.output
            + tokens.cache_read * rates.cache_read
            + (tokens.cache_write - long_lived) * rates.cache_write
            + long_lived * rates.cache_write_1h
        )
        if usage.region in model.surcharges:
            cost += cost * model.surcharges[usage.region] // 100
        return cost + usage.web_searches * (period.web_search or 0)

    def thresholds(self, provider: str | None, name: str | None, metered: bool) -> set[int]:
        """The prompt lengths past which a model's price rises."""
        model = self._model(provider, name, metered)
        periods = model.periods if model else ()
        return {rates.over for one in periods for rates in (*one.standard, *one.fast, *one.peak) if rates.over}

    def window(self, model: str) -> int | None:
        """The tokens that fit in the model's context, by default."""
        found = self._model(None, model, True)
        if model.lower().endswith(LONG_WINDOW_SUFFIX):
            return LONG_WINDOW
        if found is None:
            # The caller knows no provider, and a window belongs to the model whoever serves it.
            routed = (price for name, price in self._overrides.items() if name.partition("/")[2] == model.lower())
            return next((price.window for price in routed if price.window), None)
        return found.window

    def _model(self, provider: str | None, name: str | None, metered: bool) -> Model | None:
        route = provider, name, metered
        try:
            return self._routes[route]
        except KeyError:
            found = self._routes[route] = self._find(provider, name, metered) if name else None
            return found

    def _find(self, provider: str | None, name: str, metered: bool) -> Model | None:
        exact = name.lower().removesuffix(LONG_WINDOW_SUFFIX)
        undated = SNAPSHOT_DATE.sub("", exact)
        own = self._listed.names.get(exact) or self._listed.names.get(undated)
        listed = msgspec.json.decode(self._listed.models[own], type=Model) if own else None
        spellings = [name.lower(), exact, undated, *([own] if own else [])]
        keys = [f"{provider.lower()}/{spelling}" for spelling in spellings] if provider else []
        for key in keys + spellings if metered else keys:
            if key in self._overrides:
                return _overridden(self._overrides[key], listed)
        return listed if metered else None

    def _is_peak(self, period: Period, time: float) -> bool:
        day, second = divmod(time, DAY)
        for start, end in period.peak_seconds:
            if start <= second < end:
                # The first day of 1970 was a Thursday.
                weekend = (day + THURSDAY) % 7 >= SATURDAY and day >= self._listed.weekends_off_since
                return not weekend and day not in self._listed.holidays
        return False


def _overridden(price: Price, listed: Model | None) -> Model:
    """The user's rates hold at any hour, length, speed and region. Searches and the window stay as listed."""
    cache_read = price.input if price.cache_read is None else price.cache_read
    cache_write = price.input if price.cache_write is None else price.cache_write
    cache_write_1h = cache_write if price.cache_write_1h is None else price.cache_write_1h
    per_million = price.input, price.output, cache_read, cache_write, cache_write_1h
    tiers = (Rates(0, *(round(rate * (PICO // 1_000_000)) for rate in per_million)),)
    period = Period(0, standard=tiers, fast=tiers, web_search=listed.periods[0].web_search if listed else None)
    return Model(window=price.window or (listed.window if listed else None), periods=(period,))
