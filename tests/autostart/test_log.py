import logging
import re
import stat
from pathlib import Path

import pytest

import tailtower
from tailtower.autostart import keeper
from tailtower.autostart.reports import Reporter
from tailtower.chat.channel import ChannelError
from tailtower.config.folders import config_path, write_private
from tailtower.model.errors import AgentError, OwnWords, Quoting
from tests import needs

SAID = "the launch is on Friday"


def raised():
    try:
        raise ValueError(SAID)
    except ValueError as error:
        return error


def refused(words=None):
    try:
        raise ChannelError(words or "the token is not accepted")
    except ChannelError as error:
        return error


def reported(reporter, reports, name, text, *arguments, error=None):
    failure = error and (type(error), error, error.__traceback__)
    reporter.handle(logging.LogRecord(name, logging.WARNING, "client.py", 7, text, arguments, failure))
    return reports.pop().text


@pytest.mark.parametrize(
    ("name", "text", "arguments", "error", "wanted"),
    [
        ("httpx", "POST /bot%s", [SAID], None, "warning from httpx (client.py:7)"),
        ("asyncio", SAID, [], raised(), "warning from asyncio (client.py:7): ValueError at autostart/test_log.py:"),
        ("tailtower.x", "it failed", [], ExceptionGroup(SAID, [raised()]), "it failed: ValueError at "),
        ("tailtower.x", "fleet: %s", [raised()], None, "fleet: ValueError"),
        ("tailtower.x", "%s", [AgentError(SAID)], None, "AgentError"),
        ("tailtower.x", "%s", [OSError(2, SAID, SAID)], None, "No such file"),
        ("tailtower.x", "lost: %s", [refused(f"Feishu refused ({SAID})")], None, "lost: ChannelError at autostart/"),
        ("tailtower.x", "%s: %s", [OwnWords("feishu"), f"in new words, {SAID}"], None, "feishu: … (client.py:7)"),
        ("tailtower.x", "%d of %s", [3, {"text": SAID}], None, "3 of …"),
        ("tailtower.x", "%s", [refused(Quoting(f"it says: {SAID}", "it says: 400"))], None, "it says: 400"),
        ("tailtower.x", "%s", [refused()], None, "the token is not accepted"),
    ],
)
def test_a_record_keeps_its_cause_and_quotes_nobody(name, text, arguments, error, wanted):
    reports = []
    line = reported(Reporter(reports.append), reports, name, text, *arguments, error=error)
    assert line.startswith(wanted)
    assert "Friday" not in line


def test_every_warning_has_a_fixed_wording():
    sources = (path.read_text("utf-8") for path in Path(tailtower.__file__).parent.rglob("*.py"))
    call = re.compile(r"(?:logger|getLogger\(\w+\))\.(?:warning|error|exception|critical)\(\s*(.)")
    assert {first for source in sources for first in call.findall(source)} == {'"'}


def test_a_secret_stays_masked_after_it_has_left_the_config():
    write_private(config_path(), b'[chat.slack]\ntoken = "plain-words-here"')
    reporter = Reporter((reports := []).append)
    for text in (b"", b"[broken"):
        write_private(config_path(), text)
        assert reported(reporter, reports, "tailtower.x", "at %s", OwnWords("plain-words-here")) == "at " + "▓" * 16


@needs.unix
def test_the_log_is_bounded_and_private(tmp_path, monkeypatch):
    monkeypatch.setattr(keeper, "LOG_BYTES", 1000)
    log = keeper.PrivateLog(tmp_path / "service.log")
    for number in range(300):
        log.say(f"line {number}, 100%s")
    log.close()
    files = sorted(tmp_path.glob("service.log*"))
    assert [(one.stat().st_size <= 1000, stat.S_IMODE(one.stat().st_mode)) for one in files] == [(True, 0o600)] * 2
    assert files[0].read_text().endswith("line 299, 100%s\n")


def test_pauses_grow_to_a_minute_and_a_steady_run_resets_them():
    pause = 0
    assert [pause := keeper.next_pause(pause, lived=0.2) for _ in range(8)] == [1, 2, 4, 8, 16, 32, 60, 60]
    assert keeper.next_pause(pause, lived=3600) == 1
