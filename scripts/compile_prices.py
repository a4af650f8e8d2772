"""Compiles genai-prices and pricing/supplement.toml into pricing/compiled.json, which pricing/rates.py describes.

The build runs this, so that tailtower itself never pays for importing genai-prices.
"""

import dataclasses
import tomllib
from collections.abc import Iterator
from datetime import UTC, date, datetime, time
from decimal import Decimal
from importlib.metadata import distribution, version
from pathlib import Path
from typing import Any

import msgspec
from genai_prices import types
from genai_prices.data import providers

FOLDER = Path(__file__).parent.parent / "src/tailtower/pricing"
EPOCH = date(1970, 1, 1)
PICO = 10**12

Tiers = list[list[int]]


def compile_table() -> bytes:
    supplement = tomllib.loads((FOLDER / "supplement.toml").read_text("utf-8"))
    if version("genai-prices") != supplement["genai_prices"]:
        raise SystemExit(f"Record the version and release date of genai-prices in {FOLDER / 'supplement.toml'}")
    models: dict[str, Any] = {}
    names: dict[str, str] = {}
    for vendor, families in supplement["vendors"].items():
        provider = next(provider for provider in providers if provider.id == vendor)
        for model in provider.models:
            own = model.id.lower()
            prices = model.get_prices(midnight(supplement["date"]))
            if own in models or not own.startswith(tuple(families)) or not (prices.input_mtok and prices.output_mtok):
                continue
            models[own] = {
                "window": supplement["windows"].get(own, model.context_window),
                "surcharges": supplement["surcharges"].get(vendor, {}),
                "periods": list(periods(model, supplement)),
            }
            for name in (own, *spellings(model.match)):
                if name[-1].isalnum() and provider.find_model(name) is model:
                    names.setdefault(name, own)
    peak = supplement["peak"]
    return msgspec.json.encode(
        {
            "date": supplement["date"],
            "names": names | {alias: names[name] for alias, name in supplement["aliases"].items()},
            "models": models,
            "weekends_off_since": (peak["weekends_off_since"] - EPOCH).days,
            "holidays": [(day - EPOCH).days for day in peak["holidays"]],
        }
    )


def licence() -> str:
    """The table is made from the data of genai-prices, so its licence travels with it."""
    source = distribution("genai-prices")
    credit = f"compiled.json holds data from {source.name} {source.version}, under this licence."
    return f"{credit}\n\n{source.read_text('licenses/LICENSE').strip()}\n"


def spellings(clause: Any) -> Iterator[str]:
    """The names that a matching rule spells out. A prefix counts as that one name, not as all that begin with it."""
    match clause:
        case types.ClauseOr(inner) | types.ClauseAnd(inner):
            for each in inner:
                yield from spellings(each)
        case (
            types.ClauseEquals(name)
            | types.ClauseStartsWith(name)
            | types.ClauseContains(name)
            | types.ClauseEndsWith(name)
        ):
            yield name.lower()


def periods(model: types.ModelInfo, supplement: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """The rates between one dated change and the next, newest first."""
    peak = supplement["peak"]
    conditions = model.prices if isinstance(model.prices, list) else []
    daily = [each for each in conditions if isinstance(each.constraint, types.TimeOfDateConstraint)]
    off_peak = dataclasses.replace(model, prices=[each for each in conditions if each not in daily]) if daily else model
    fast_variants = [variant for variant in model.price_variants or () if list(variant.when.values()) == ["fast"]]
    constraints = [each.constraint for each in (*conditions, *fast_variants)]
    starts = {EPOCH} | {each.start_date for each in constraints if isinstance(each, types.StartDateConstraint)}
    if model.id in peak["models"]:
        starts.add(peak["since"])
    for start in sorted(starts, reverse=True):
        moment = midnight(start)
        prices = off_peak.get_prices(moment)
        period: dict[str, Any] = {"since": int(moment.timestamp()), "standard": tiers(prices)}
        if prices.web_searches_kcount:
            period["web_search"] = round(prices.web_searches_kcount * PICO / 1000)
        if factor := supplement["fast"].get(model.id):
            period["fast"] = scaled(period["standard"][-1:], factor)
        elif active := [each for each in fast_variants if each.constraint is None or each.constraint.active(moment)]:
            period["fast"] = tiers(off_peak.get_prices(moment, active[0].when))
        if model.id in peak["models"]:
            if start >= peak["since"]:
                period["peak"] = scaled(period["standard"], peak["factor"])
                period["peak_seconds"] = [[hour * 3600 for hour in band] for band in peak["hours_utc"]]
        else:
            for each in daily:
                band = each.constraint.start_time, each.constraint.end_time
                if model.get_prices(datetime.combine(start, band[0])) is each.prices:
                    period["peak"] = tiers(each.prices)
                    period.setdefault("peak_seconds", []).append([at.hour * 3600 + at.minute * 60 for at in band])
        yield period


def tiers(prices: types.ModelPrice) -> Tiers:
    """Rows of: a prompt length, then the pico-dollars a token for prompts over it. Longest first."""

    def rate(*choices: Any) -> Any:
        return next((choice for choice in choices if choice is not None), Decimal(0))

    rates = [
        rate(prices.input_mtok),
        rate(prices.output_mtok),
        rate(prices.cache_read_mtok, prices.input_mtok),
        rate(prices.cache_write_mtok, prices.input_mtok),
        rate(prices.cache_write_1h_mtok, prices.cache_write_mtok, prices.input_mtok),
    ]
    lengths = {0} | {tier.start for each in rates if isinstance(each, types.TieredPrices) for tier in each.tiers}
    return [
        [length, *(round(types.calc_unit_price(each, PICO, length + 1, 1_000_000)) for each in rates)]
        for length in sorted(lengths, reverse=True)
    ]


def scaled(rows: Tiers, factor: int) -> Tiers:
    return [[length, *(rate * factor for rate in rates)] for length, *rates in rows]


def midnight(day: date) -> datetime:
    return datetime.combine(day, time(), UTC)


if __name__ == "__main__":
    (FOLDER / "compiled.json").write_bytes(compile_table())
    (FOLDER / "licence.txt").write_text(licence(), "utf-8")
