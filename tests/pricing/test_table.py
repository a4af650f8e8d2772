import json
import random
import subprocess
import sys
from datetime import UTC, datetime

import genai_prices
import pytest
from genai_prices.data import providers

from scripts.compile_prices import compile_table
from tailtower.config.schema import Price
from tailtower.model.events import Tokens, Usage
from tailtower.model.usage import PICO
from tailtower.pricing import table as module
from tailtower.pricing.table import COMPILED, PriceTable

MILLION = 1_000_000
MONDAY_NOON = "2026-12-28T12:00"


def dollars(model, tokens=Tokens(input=MILLION), at=MONDAY_NOON, overrides=None, **fields):  # noqa: B008
    time = datetime.fromisoformat(at).replace(tzinfo=UTC).timestamp()
    cost = PriceTable(overrides or {}).cost(Usage(model=model, tokens=tokens, time=time, **fields))
    return None if cost is None else cost / PICO


def test_the_compiled_table_is_current():
    assert COMPILED.read_bytes() == compile_table(), "run scripts/compile_prices.py"


def test_the_product_does_not_import_genai_prices():
    code = "import sys, tailtower.pricing.table as m; m.PriceTable({}); print('genai_prices' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"


def test_claude_codes_own_costs_for_the_price_mix_recording():
    assert dollars("claude-opus-5-6", Tokens(1000, 2000, 30000, 9000), cache_write_1h=5000) == 0.11
    assert dollars("claude-opus-5-5", Tokens(1100, 2100, 31000, 4100), fast=True) == 0.1462
    assert dollars("claude-haiku-5-5", Tokens(1200, 2200, 120000, 5200), cache_write_1h=5200) == 0.0173
    assert dollars("claude-sonnet-5-5", Tokens(1300, 2300, 33000, 4300), web_searches=3) == 0.06965


@pytest.mark.parametrize(
    ("model", "fast"),
    [
        ("claude-fable-5-2", 16),
        ("claude-opus-5-6", 8),
        ("claude-opus-5", 10),
        ("claude-opus-4-8", 10),
        ("claude-opus-4-6", 30),
        ("claude-sonnet-5-6", None),
    ],
)
def test_fast_mode_has_its_own_price_or_none(model, fast):
    assert dollars(model, fast=True) == fast


def test_a_long_prompt_reprices_the_whole_reply():
    assert dollars("claude-haiku-5-5", Tokens(0, MILLION, 100_000)) == 0.501
    assert dollars("claude-haiku-5-5", Tokens(0, MILLION, 100_000, 8)) == 2.505005


def test_the_us_region_adds_a_tenth_to_tokens():
    assert dollars("claude-opus-5-6", region="us", web_searches=1) == 4.41
    assert dollars("claude-opus-5-6", region="global") == 4


def test_searches_alone():
    assert dollars("claude-haiku-5-5", Tokens(), web_searches=2) == 0.02
    assert dollars("deepseek-flash", Tokens(), web_searches=2) is None


@pytest.mark.parametrize(
    ("model", "at", "price"),
    [
        ("deepseek-flash", "2026-12-28T00:59:59", 0.15),
        ("deepseek-flash", "2026-12-28T01:00", 0.30),
        ("deepseek-flash", "2026-12-28T04:00", 0.15),
        ("deepseek-v4-pro", "2026-12-25T09:59:59", 1.32),
        ("deepseek-v4-pro", "2026-12-26T07:00", 0.66),  # Saturday
        ("deepseek-v4-pro", "2026-12-27T07:00", 0.66),  # Sunday
        ("deepseek-v4-pro", "2026-10-01T07:00", 0.66),  # National Day
        ("deepseek-v4-pro", "2026-08-22T07:00", 1.32),  # The last Saturday with peak hours
        ("deepseek-v4-flash", "2026-08-14T07:00", 0.14),
        ("deepseek-v4-flash", "2026-09-09T07:00", 0.44),
        ("deepseek-v4-flash", "2026-09-09T12:00", 0.22),
        ("deepseek-v4-flash", "2026-09-11T07:00", 0.30),
    ],
)
def test_deepseeks_calendar(model, at, price):
    assert dollars(model, at=at) == price


@pytest.mark.parametrize(
    ("model", "price"),
    [
        ("claude-haiku-4-5-20251001", 1),
        ("claude-opus-4-6[1m]", 5),
        ("claude-opus-4-20250514", 15),
        ("Claude-Opus-5.6", 4),
        ("deepseek-v4-pro-0813", 0.66),
        ("claude-opus-5-7", None),
        ("claude-opus-4-65", None),
        ("claude-haiku-4-5-turbo", None),
        ("deepseek-v4-pro-max", None),
        ("<synthetic>", None),
        (None, None),
    ],
)
def test_names_match_exactly(model, price):
    assert dollars(model) == price


def test_an_unmetered_route_needs_an_override_of_its_own():
    route = {"provider": "Ollama", "metered": False}
    assert dollars("deepseek-flash", **route) is None
    overrides = {"deepseek-flash": Price(input=7, output=0)}
    assert dollars("deepseek-flash", overrides=overrides, **route) is None
    overrides["ollama/deepseek-flash"] = Price(input=0, output=0)
    assert dollars("deepseek-flash", overrides=overrides, **route) == 0
    assert dollars("deepseek-flash", overrides=overrides, provider="deepseek", at="2026-12-28T02:00") == 7


def test_an_overrides_missing_rates():
    overrides = {"claude-haiku-4-5": Price(input=2, output=3, cache_read=0)}
    tokens = Tokens(MILLION, MILLION, MILLION, MILLION)
    assert dollars("claude-haiku-4-5-20251001", tokens, overrides=overrides, cache_write_1h=9, web_searches=1) == 7.01


def test_windows():
    table = PriceTable(
        {"ollama/mine": Price(input=0, output=0, window=32768), "deepseek-flash": Price(input=0, output=0)}
    )
    names = "claude-opus-5-6", "claude-opus-4-6", "claude-opus-4-6[1m]", "mine", "deepseek-flash", "unknown"
    assert [table.window(name) for name in names] == [MILLION, 200_000, MILLION, 32768, MILLION, None]


def test_the_stamp_follows_overrides_and_rates(tmp_path, monkeypatch):
    stamps = [PriceTable(overrides).stamp for overrides in ({}, {}, {"a": Price(input=1, output=1)})]
    (tmp_path / "other").write_bytes(COMPILED.read_bytes().replace(b",4000000,", b",4000001,"))
    monkeypatch.setattr(module, "COMPILED", tmp_path / "other")
    assert stamps[0] == stamps[1]
    assert len({*stamps, PriceTable({}).stamp}) == 3


@pytest.mark.parametrize("time", [0.0, -1.0, 1e300, float("inf"), float("nan")])
def test_an_odd_time_still_has_a_price(time):
    assert PriceTable({}).cost(Usage(model="deepseek-v4-pro", tokens=Tokens(1), time=time)) > 0


def test_every_model_agrees_with_genai_prices():
    rng, table, compiled = random.Random(1), PriceTable({}), json.loads(COMPILED.read_bytes())
    vendors = "anthropic", "deepseek", "openai", "google", "moonshotai", "zai", "zhipuai", "x-ai", "mistral", "minimax"
    by_id = {provider.id: provider for provider in providers}
    assert len(compiled["models"]) > 200
    for name, own in compiled["names"].items():
        vendor = next(
            each
            for each in vendors
            if own in {model.id.lower() for model in by_id[each].models}
            and (each != "google" or own.startswith("gemini"))
        )
        for _ in range(4):
            at = datetime.fromtimestamp(rng.uniform(1.73e9, 1.81e9), UTC)
            if vendor == "deepseek" and (at.year > 2025 or "v4" in own or "flash" in own):
                # Here genai-prices is right only off peak; the calendar has its own test.
                at = at.replace(hour=20)
            tokens = Tokens(*(rng.randrange(rng.choice([1000, 200_000])) for _ in range(4)))
            long_lived = rng.randint(0, tokens.cache_write)
            theirs = genai_prices.Usage(
                input_tokens=tokens.prompt,
                output_tokens=tokens.output,
                cache_read_tokens=tokens.cache_read,
                cache_write_tokens=tokens.cache_write,
                cache_write_1h_tokens=long_lived,
            )
            expected = genai_prices.calc_price(theirs, name, provider_id=vendor, genai_request_timestamp=at)
            cost = table.cost(Usage(model=name, tokens=tokens, cache_write_1h=long_lived, time=at.timestamp()))
            # Rates are rounded to a pico-dollar a token.
            assert abs(cost - expected.total_price * PICO) <= tokens.total / 2, (name, at)
