import contextlib
import json
import random
import shutil
import sqlite3
import time
from collections import Counter
from datetime import datetime
from pathlib import Path

import msgspec
import pytest

from tailtower.config.folders import cache_dir, config_path, data_dir, write_private
from tailtower.model.errors import BadRequestError
from tailtower.model.events import Tokens, Usage
from tailtower.model.usage import Credit, UsageQuery
from tailtower.model.zones import zone_named
from tailtower.pricing.table import PriceTable
from tailtower.store.durable import MIGRATIONS
from tailtower.terminal.usage_table import print_report
from tailtower.tower.usage import counting
from tailtower.tower.usage.periods import day_of
from tests.support.tower import RECORDINGS, Opened, append, claude_path, claude_prompt, claude_reply, install, ledger
from tests.support.usage import outputs, reported
from tests.test_recordings import SCENARIOS

WHOLE_ROW = (
    "reply, time, model, provider, input, output, cache_read, cache_write, cache_write_1h, web_searches, metered"
)


def at(text):
    return datetime.fromisoformat(text).timestamp()


@pytest.mark.parametrize("source", sorted({scenario.partition("/")[0] for scenario in SCENARIOS}))
def test_reports_agree_with_every_recording_and_with_each_session(home, source):
    for scenario in (one for one in SCENARIOS if one.startswith(f"{source}/")):
        shutil.rmtree(home)
        install(scenario, home)
        counted, rows = reported(by="session"), ledger(WHOLE_ROW)
        expected = json.loads((RECORDINGS / scenario / "expected.json").read_bytes())["sessions"]
        known = [one["tokens"] for one in expected if one.get("tokens")]
        for kind, total in msgspec.structs.asdict(counted.totals.tokens).items():
            assert total == sum(tokens[kind] for tokens in known), scenario
        shutil.rmtree(data_dir())
        with Opened() as tower:
            served = tower.run(tower.tower.usage(UsageQuery(by="session")))
            sessions = {session.id: session for session in tower.sessions(subagents=False)}
        assert (ledger(WHOLE_ROW), served.totals) == (rows, counted.totals), scenario
        for row in counted.rows + served.rows:
            session = sessions[row.key]
            assert row.cost_usd == session.cost_with_subagents_usd, scenario
            assert row.unpriced_tokens == session.unpriced_with_subagents_tokens, scenario
            assert row.project == (session.project and session.project.root), scenario


def test_sums_cost_what_their_replies_do_in_any_range(home):
    rng, prices, usages = random.Random(1), PriceTable({}), []
    names = [name for name in prices._listed.names if prices.thresholds(None, name, True)]
    models = {frozenset(prices.thresholds(None, name, True)): name for name in names}
    start = at("2026-12-22T00:50Z")  # DeepSeek's peak hours begin at 01:00.
    for number in range(600):
        model = rng.choice([*models.values(), "deepseek-v4-pro", "claude-opus-5-6", "nobodys"])
        tokens = Tokens(rng.choice([9, 100_000, 128_000, 200_000, 272_000, 512_000]), 7, rng.randrange(2), 0)
        usage = Usage("", model, None, tokens, 0, rng.choice([0, 0, 2]), rng.random() < 0.1, rng.choice([None, "us"]))
        usage.time = start + rng.randrange(1500)
        used = {"input_tokens": tokens.input, "cache_read_input_tokens": tokens.cache_read}
        used |= {"speed": "fast" * usage.fast, "inference_geo": usage.region}
        used["server_tool_use"] = {"web_search_requests": usage.web_searches}
        append(claude_path(home), claude_reply(f"m{number}", 7, model=model, usage=used, at=usage.time))
        usages.append(usage)
    for since, until in [(0, 1500), *(sorted(rng.sample(range(1500), 2)) for _ in range(5))]:
        chosen = [(one, prices.cost(one)) for one in usages if start + since <= one.time < start + until]
        totals = reported(since=start + since, until=start + until).totals
        assert totals.cost_usd == sum(cost or 0 for _, cost in chosen) / 10**12
        assert totals.unpriced_tokens == sum(one.tokens.total for one, cost in chosen if cost is None)


def test_a_range_leaves_out_no_reply_at_its_ends(home):
    rng, start = random.Random(3), at("2026-10-20T00:00Z")  # Berlin's clocks go back on the 25th.
    replies = [(f"s{rng.randrange(8)}", start + rng.randrange(15 * 86400), rng.randint(1, 9999)) for _ in range(200)]
    for number, (name, moment, output) in enumerate(replies):
        append(claude_path(home, name), claude_reply(f"m{number}", output, at=moment))
    times, zone = [moment for _, moment, _ in replies], zone_named("Europe/Berlin")
    for _ in range(4):
        since, until = sorted(rng.sample(times, 2))
        asked, days = {"since": since, "until": until, "zone": "Europe/Berlin"}, Counter()
        for _, moment, output in replies:
            days[day_of(moment, zone).key] += output * (since <= moment < until)
        assert {row.key: row.tokens.output for row in reported(**asked).rows} == +days


def test_counting_in_pieces_gives_what_the_tower_reads_at_once(home, tmp_path):
    rng = random.Random(2)
    for scenario in rng.sample([one for one in SCENARIOS if one.startswith(("claude/", "codex/"))], 5):
        shutil.rmtree(home)
        install(scenario, home)
        with Opened():
            logs = {path: path.read_bytes() for path in home.rglob("*.jsonl")}
        whole = ledger(WHOLE_ROW)
        shutil.rmtree(data_dir())
        for path in logs:
            path.write_bytes(b"")
        for share in [*sorted(rng.random() for _ in range(3)), 1]:
            for path, data in logs.items():
                append(path, data[path.stat().st_size : int(len(data) * share)])
            reported()
            if share < 0.6:
                with Opened():  # The next count goes on from where this leaves each log.
                    pass
        assert ledger(WHOLE_ROW) == whole, scenario


def test_no_log_is_read_again_that_a_tower_or_a_report_has_read(home, monkeypatch):
    append(claude_path(home, "a"), claude_reply("m", 5))
    with Opened():
        pass
    append(claude_path(home, "b"), claude_reply("m", 5))
    read, count_on = [], counting.count_on
    monkeypatch.setattr(counting, "count_on", lambda *given: read.append(given[1].id) or count_on(*given))
    assert (reported().totals.tokens.output, reported().totals.tokens.output, read) == (10, 10, ["claude:b"])


def test_workers_count_what_one_process_does(home, monkeypatch):
    monkeypatch.setattr(counting, "POOL_BYTES", 0)
    for name in ("a", "b"):
        append(claude_path(home, name), claude_reply("m", 5))
    assert reported().totals.tokens.output == 10


@pytest.mark.parametrize(
    ("zone", "days"),
    [
        ("UTC", {"2026-11-01": 15, "2026-11-02": 16}),
        ("Asia/Kolkata", {"2026-11-01": 7, "2026-11-02": 24}),
        ("Asia/Kathmandu", {"2026-11-01": 3, "2026-11-02": 28}),
        ("America/New_York", {"2026-11-01": 31}),  # A day of 25 hours.
    ],
)
def test_days_are_those_of_the_zone(home, zone, days):
    times = ("01T05:30", "01T06:30", "01T18:29:59", "01T18:30", "02T04:59")
    for number, moment in enumerate(times):
        append(claude_path(home), claude_reply(f"m{number}", 2**number, at=at(f"2026-11-{moment}Z")))
    report = reported(zone=zone)
    assert outputs(report) == days
    assert report.rows[0].end - report.rows[0].start == 3600 * (25 if len(days) == 1 else 24)
    assert outputs(reported(by="monthly", zone=zone)) == {"2026-11": 31}
    # The first of November is a Sunday, so it ends a week.
    weeks = reported(by="weekly", zone=zone)
    assert outputs(weeks) == {day.replace("11-01", "10-26"): output for day, output in days.items()}
    assert weeks.rows[0].end - weeks.rows[0].start == 3600 * (7 * 24 + (len(days) == 1))


@pytest.mark.parametrize("query", [{"zone": "../x"}, {"zone": "Mars"}, {"agent": "x"}, {"since": 5, "until": 4}])
def test_a_senseless_query_is_refused(home, query):
    with pytest.raises(BadRequestError):
        reported(**query)


def test_blocks_last_five_hours_and_the_present_one_is_projected(home, monkeypatch):
    for number, moment in enumerate(("01:20", "05:59", "06:00", "12:30", "13:00")):
        append(claude_path(home), claude_reply(f"m{number}", 300, at=at(f"2026-12-01T{moment}Z")))
    monkeypatch.setattr(time, "time", lambda: at("2026-12-01T13:30Z"))
    report = reported(by="blocks", zone="UTC")
    assert outputs(report) == {"2026-12-01 01:00": 600, "2026-12-01 06:00": 300, "2026-12-01 12:00": 600}
    *past, present = (row.burn for row in report.rows)
    assert [(burn.active, burn.projected_tokens) for burn in past] == [(False, None)] * 2
    assert (present.active, present.tokens_per_minute, present.projected_tokens) == (True, 10, 2700)
    assert present.projected_cost_usd == pytest.approx(4.5 * report.rows[-1].cost_usd)
    assert reported(by="blocks", zone="UTC", since=at("2026-12-01T05:00Z")).rows[0].name == "2026-12-01 01:00"


def test_a_corrected_price_corrects_a_deleted_log(home):
    append(claude_path(home), claude_prompt("a secret plan"), claude_reply("m", 1_000_000, model="mine"))
    append(claude_path(home), {"type": "custom-title", "customTitle": "a secret plan"})
    report = reported(split="model")
    assert (report.totals.cost_usd, report.unpriced_models) == (None, ["mine"])
    assert [(part.name, part.unpriced_tokens) for part in report.rows[0].parts] == [("mine", 1_000_000)]
    claude_path(home).unlink()
    write_private(config_path(), b"[prices.mine]\ninput = 1\noutput = 3\n")
    (row,) = reported(by="session").rows
    assert (row.cost_usd, row.unpriced_tokens, row.gone) == (3, 0, True)
    files = filter(Path.is_file, [*data_dir().iterdir(), *cache_dir().iterdir()])
    assert not any(b"secret plan" in path.read_bytes() for path in files)


def test_codex_limit_windows_are_the_newest_that_any_log_gave(home):
    for name, minute, used, resets in (("a", 30, 42.5, {"resets_at": 1_798_000_000}), ("b", 10, 7, {})):
        limits = {"primary": {"used_percent": used, "window_minutes": 300, **resets}}
        limits["secondary"] = {"used_percent": 3, "window_minutes": 10080, "resets_in_seconds": 60}
        line = {"timestamp": f"2026-12-01T10:{minute}:00Z", "type": "event_msg"}
        file = f".codex/sessions/2026/12/01/rollout-2026-12-01T10-00-00-{name * 8}-0000-7000-8000-000000000000.jsonl"
        append(home / file, {**line, "payload": {"type": "token_count", "info": None, "rate_limits": limits}})
        (codex,) = reported().limits
    seen = at("2026-12-01T10:30Z")
    assert list(map(msgspec.structs.astuple, codex.windows)) == [
        ("primary", 42.5, 300, 1_798_000_000, seen),
        ("secondary", 3, 10080, seen + 60, seen),
    ]


def log_credits(home, name, minute, **left):
    file = f".codex/sessions/2026/12/01/rollout-2026-12-01T10-00-00-{name * 8}-0000-7000-8000-000000000000.jsonl"
    count = {"type": "token_count", "info": None, "rate_limits": {"credits": left or None}}
    append(home / file, {"timestamp": f"2026-12-01T10:{minute}:00Z", "type": "event_msg", "payload": count})
    return home / file


@pytest.mark.parametrize(
    ("has", "unlimited", "logged", "balance", "shown"),
    [
        (True, False, "1250.5", 1250.5, "1,250.50"),
        (False, False, None, 0, "0"),
        (True, True, "0", None, "unlimited"),
        (True, False, None, None, "some"),
        (True, False, "NaN", None, "some"),
    ],
)
def test_an_accounts_credit_is_the_newest_logged_and_no_cost(home, capsys, has, unlimited, logged, balance, shown):
    log_credits(home, "a", 20, has_credits=True, balance="9")
    with Opened() as tower:
        newest = log_credits(home, "a", 30, has_credits=has, unlimited=unlimited, balance=logged)
        log_credits(home, "a", 40)
        served = tower.run(tower.look().tower.usage(UsageQuery()))
    newest.unlink()
    log_credits(home, "b", 10, has_credits=True, balance="7")
    for report in (served, reported()):
        assert [one.credit for one in report.limits] == [Credit(balance, unlimited, at("2026-12-01T10:30Z"))]
        assert (report.rows, report.totals.cost_usd or 0) == ([], 0)
    print_report(served)
    assert f"Codex, credits left: {shown} as of" in capsys.readouterr().out


def test_a_database_of_format_6_keeps_its_limits_and_takes_a_credit(home):
    data_dir().mkdir(parents=True)
    with contextlib.closing(sqlite3.connect(data_dir() / "tailtower.db", isolation_level=None)) as database:
        for statement in [*(one for step in MIGRATIONS[:6] for one in step), "PRAGMA user_version = 6"]:
            database.execute(statement)
        database.execute("INSERT INTO limit_windows VALUES ('codex', 'primary', 42, 300, NULL, 9)")
    log_credits(home, "a", 10, has_credits=True, balance="7")
    (codex,) = reported().limits
    assert ([window.used_percent for window in codex.windows], codex.credit.balance) == ([42], 7)


def test_a_ledger_of_format_4_is_reported_on(home):
    data_dir().mkdir(parents=True)
    with contextlib.closing(sqlite3.connect(data_dir() / "tailtower.db", isolation_level=None)) as database:
        for statement in [*(one for step in MIGRATIONS[:4] for one in step), "PRAGMA user_version = 4"]:
            database.execute(statement)
        database.execute("INSERT INTO ledger_sessions VALUES (1, 'claude', 'old', NULL, '/w', 2)")
        database.execute("INSERT INTO ledger VALUES (1, 1, 'm', 9, 'x', NULL, 0, 40, 0, 0, 0, 0, 0, NULL, 1)")
    assert reported().totals.tokens.output == 40
    append(claude_path(home), claude_reply("m", 2))
    assert reported().totals.tokens.output == 42
