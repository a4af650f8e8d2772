import random
import time
from datetime import UTC, datetime

import pytest

from tailtower.config.file import ConfigError, parse_config
from tailtower.config.folders import config_path
from tailtower.config.hours import Hours, parse_hours


@pytest.mark.parametrize(
    "text",
    [
        "22:00-07:00", "22-7", " 22:00 – 7:00 ", "10pm-7am", "10 PM to 7 a.m.", "22.00-07.00", "2200-0700", "2200-700",
        "22：00～07：00", "22点到7点", "22h-7h", "from 10:00pm until 7am", "22:00-7am", "22..7",
    ],
)  # fmt: skip
def test_usual_spellings(text):
    assert parse_hours(text) == (22 * 60, 7 * 60)


def test_midnight_and_noon():
    assert parse_hours("12am-12pm") == parse_hours("24:00-12:00") == parse_hours("midnight to noon") == (0, 720)


@pytest.mark.parametrize("text", ["night", "22:00", "25-7", "22:60-7", "13pm-7am", "7-7", "0-24", "10-7am", "1-2-3"])
def test_anything_else_is_refused_by_name(text):
    with pytest.raises(ConfigError, match=r"notify\.quiet_hours"):
        parse_config(f'[notify]\nquiet_hours = "{text}"', config_path())


@pytest.mark.skipif(not hasattr(time, "tzset"), reason="the time zone cannot be changed here")
def test_it_follows_the_local_clock_also_when_that_is_changed(monkeypatch):
    chance = random.Random(1)
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3")
        time.tzset()
        try:
            for _ in range(2000):
                night = datetime(2027, *chance.choice([(3, 28), (10, 31)]), tzinfo=UTC).timestamp()
                now, hours = night + chance.uniform(-9, 9) * 3600, Hours(*chance.sample(range(0, 1440, 30), 2))
                minute = (local := time.localtime(now)).tm_hour * 60 + local.tm_min
                inside = (hours.start <= minute) + (minute < hours.end) >= 1 + (hours.start < hours.end)
                end = hours.over_at(now)
                assert (end is not None) == inside
                assert end is None or now < end <= now + 25 * 3600
        finally:
            patch.undo()
            time.tzset()
