import json
import time
from datetime import UTC, datetime

import pytest

from tailtower.cli.moments import parse_moment
from tailtower.demo.claude_log import ClaudeLog
from tailtower.demo.dsh_log import DshLog
from tailtower.history.checks import is_check
from tailtower.history.digest import digest
from tailtower.model.errors import BadRequestError
from tests.support.server import run
from tests.support.tower import Opened


def entries(since=None, limit=None):
    with Opened() as tower:
        return tower.run(digest(tower.tower, since, limit)).entries


@pytest.mark.parametrize(("log_type", "bypass"), [(ClaudeLog, "bypassPermissions"), (DshLog, "danger-full-access")])
def test_it_tells_what_came_after_the_last_look(home, log_type, bypass):
    log = log_type(home, "/w", at=time.time() - 600)
    log.prompt("go")
    log.result(log.create("before.py", "a\n"), exit_code=1)
    straddling = log.create("new.py", "a\nb\n")
    with Opened() as tower:
        cost_before = tower.session(log.id).cost_usd
        tower.run(tower.tower.mark_seen([log.id]))
    assert entries() == []
    log.wait(10)
    log.result(straddling)
    log.result(log.edit("new.py", "a\nb\n", "a", "c"))
    log.result(log.run("pytest -q"))
    log.wait(1)
    log.set_mode(bypass)
    log.result(log.run("cd web && pnpm test"), exit_code=2)
    log.result(log.run("rm old.py"))
    call, child = log.delegate("Help", "Help out")
    child.result(child.create("sub.py", "x\n"))
    child.end("A subagent's words.")
    log.result(call)
    log.end("One test still fails.")

    (entry,) = entries()

    files = [(file.path, file.op, file.added, file.removed) for file in entry.files]
    assert files == [("/w/new.py", "create", 3, 1), ("/w/sub.py", "create", 1, 0), ("/w/old.py", "delete", 0, 0)]
    assert (entry.check.command, entry.check.exit_code) == ("cd web && pnpm test", 2)
    assert (entry.failures, entry.bypass_switches, entry.last_reply) == (1, 1, "One test still fails.")
    assert entry.cost_usd == pytest.approx(entry.session.cost_with_subagents_usd - cost_before)
    assert (entries(since=0)[0].failures, entries(since=time.time())) == (2, [])
    printed = run("digest", "--since", "1h").stdout
    assert all(
        words in printed for words in ("new.py: +3 −1", "✗ cd web && pnpm test: exit code 2", "BYPASS", "still fails")
    )
    assert json.loads(run("digest", "--json").stdout)[0]["session"]["id"] == log.id


def test_a_test_in_the_background_has_its_jobs_result(home):
    log = ClaudeLog(home, "/w")
    log.prompt("go")
    call, _ = log.start_job("cargo test", "Test")
    assert entries()[0].check.outcome is None
    log.finish_job(call, exit_code=1)
    assert entries()[0].check.outcome == "failed"


def test_what_counts_as_a_test_or_build():
    checks = [
        "CI=1 uv run pytest -x",
        "./gradlew clean build",
        "pnpm --filter web run test:unit",
        "python3 test_cart.py",
    ]
    checks += ["go vet ./...", "make", "cd a; .venv/bin/mypy | tail", "pnpm tsc --noEmit", "./scripts/run-tests.sh"]
    others = [
        "cat test_cart.py",
        "git commit -m 'fix; pytest passes'",
        "npm install",
        "npm run dev",
        "test -f x",
        "mkdir build",
    ]
    others += ["grep -r jest .", "cat > x <<E\nmake\nE", "makeself", "a/" * 50_000]
    assert [command for command in checks + others if is_check(command)] == checks


NOW = datetime(2027, 2, 3, 10, 0)


@pytest.mark.parametrize(
    ("spellings", "moment"),
    [
        (["90m", "1h30m", "1.5 Hours ago", "8:30", "8:30 AM", "today 08:30"], datetime(2027, 2, 3, 8, 30)),
        (
            ["11pm", "23:00", "yesterday 23:00", "2027-02-02T23:00", "2027/2/2 11pm", "2/2/2027 23:00"],
            datetime(2027, 2, 2, 23),
        ),
        (["2027-01-31", "20270131", "31.1.2027", "1/31/2027", "Jan 31, 2027", "2027年1月31日"], datetime(2027, 1, 31)),
        (["2027-01-31T08:00+08:00", "2027-01-31t00:00z"], datetime(2027, 1, 31, tzinfo=UTC)),
    ],
)
def test_moments_as_people_type_them(spellings, moment):
    assert {parse_moment(typed, NOW) for typed in spellings} == {moment.timestamp()}


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("01/02/2027", "either of two"),
        ("2028-01-01", "future"),
        ("5", "not a time"),
        ("15am", "not a time"),
        ("27pm", "not a time"),
        ("2 months", "not a time"),
        ("", "not a time"),
    ],
)
def test_a_doubtful_moment_is_refused(typed, cause):
    with pytest.raises(BadRequestError, match=cause):
        parse_moment(typed, NOW)


def test_a_limit_keeps_the_first_entries(home):
    for minutes in (30, 20, 10):
        log = ClaudeLog(home, "/w", at=time.time() - minutes * 60)
        log.prompt(f"{minutes} ago")
        log.end()
    assert [entry.session.title for entry in entries(limit=2)] == ["10 ago", "20 ago"]
