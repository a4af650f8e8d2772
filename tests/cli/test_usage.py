import csv
import io
import json
import time
from datetime import datetime

import pytest
from rich.cells import cell_len

from tailtower.cli.moments import parse_end, parse_moment
from tailtower.cli.usage import usage
from tailtower.model.errors import BadRequestError
from tests.support.tower import append, claude_path, claude_prompt, claude_reply

NOW = datetime(2027, 1, 2, 12)


@pytest.fixture
def new_york(monkeypatch):
    if not hasattr(time, "tzset"):
        pytest.skip("TZ is not read here")
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "America/New_York")
        time.tzset()
        yield
    time.tzset()


@pytest.mark.parametrize(
    "typed",
    [
        "2026-12-25",
        "20261225",
        "2026/12/25",
        "25.12.2026",
        "12/25/2026",
        "Dec 25, 2026",
        "25th December",
        "2026年12月25日",
    ],
)
def test_a_date_is_the_whole_day(typed):
    assert parse_moment(typed, NOW) == datetime(2026, 12, 25).timestamp()
    assert parse_end(typed, NOW) == datetime(2026, 12, 26).timestamp()


@pytest.mark.parametrize(
    ("typed", "end"),
    [
        ("2026-12", "2027-01-01"),
        ("feb 2027", "2027-03-01"),
        ("today", "2027-01-03"),
        ("2026-12-25 00:00", "2026-12-25"),
    ],
)
def test_where_a_range_ends(typed, end):
    assert parse_end(typed, NOW) == datetime.fromisoformat(end).timestamp()


@pytest.mark.parametrize(
    ("typed", "reason"),
    [
        ("03/04/2026", "two days"),
        ("03/04/26", "which part"),
        ("2026-11-01 01:30", "twice"),
        ("2026-02-30", "not a time"),
    ],
)
def test_an_ambiguous_date_is_refused_with_the_reason(new_york, typed, reason):
    with pytest.raises(BadRequestError, match=reason):
        parse_end(typed, NOW)


def test_days_are_local_and_until_includes_its_day(home, new_york, capsys):
    for number, moment in enumerate(("02T03:59", "02T05:30", "02T06:30", "03T04:59", "03T05:00")):
        at = datetime.fromisoformat(f"2025-11-{moment}Z").timestamp()
        append(claude_path(home), claude_reply(f"m{number}", 2**number, at=at))
    usage(since="2025-11-02", until="2025-11-02", json=True)
    report = json.loads(capsys.readouterr().out)
    assert [row["key"] for row in report["rows"]] == ["2025-11-02"]
    assert report["totals"]["tokens"] == {"input": 0, "output": 14, "cache_read": 0, "cache_write": 0}


def test_titles_stay_text_in_a_spreadsheet(home, capsys):
    titles = ["=1+1", "+1", "-1", "@SUM(A1)", "\t=cmd|x", "1/2", "007", "＝1", 'a,"b";=1\n=2', "修复"]
    for number, title in enumerate(titles):
        append(claude_path(home, f"s{number}"), claude_prompt(title), claude_reply("m", 100 - number))
    usage("session", csv=True)
    rows = csv.DictReader(io.StringIO(capsys.readouterr().out.removeprefix("\ufeff")))
    assert [row["name"] for row in rows] == [*(f"'{title.strip()}" for title in titles[:8]), 'a,"b";=1 =2', "修复"]


@pytest.mark.parametrize("by", ["daily", "weekly", "monthly", "session", "project", "model", "blocks"])
def test_a_table_fits_80_columns_and_holds_no_escapes(home, by, capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    odd, used = "\x1b[2J长" * 60, {"input_tokens": 10**9, "cache_read_input_tokens": 10**11}
    append(claude_path(home), claude_prompt(odd, cwd=f"/{odd}"), claude_reply("a", 10**9, usage=used))
    append(claude_path(home), claude_reply("b", 5, model=odd))
    usage(by, split="model")
    shown = capsys.readouterr().out
    assert max(map(cell_len, shown.splitlines())) <= 80
    assert "\x1b" not in shown
    assert all(word in shown for word in ("Total", "Unpriced", "$"))


@pytest.mark.parametrize("by", ["daily", "monthly", "model", "blocks"])
def test_a_reply_of_any_time_is_counted(home, by, capsys):
    for moment in ("0001-01-01T00:00:00Z", "9999-12-31T23:59:59Z", "never"):
        append(claude_path(home, moment[:4]), claude_reply("m", 1, timestamp=moment))
    usage(by, csv=True)
    assert sum(int(row["output"]) for row in csv.DictReader(io.StringIO(capsys.readouterr().out))) == 3
