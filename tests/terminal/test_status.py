import json
import re
import signal
import sys

import pytest

from tailtower.app.line_cards import line_dir
from tailtower.model.asks import Overview
from tailtower.model.errors import TailtowerError
from tailtower.terminal.status_line import FIELDS, check_template, fill
from tests.needs import ROOT
from tests.support.server import Served, run, wait_until
from tests.support.tower import session_of
from tests.terminal.conftest import waiting, working

KEY = "sk-ant-api03-" + "Ab1x" * 22


def status(*arguments, **options):
    """With the clock as m:ss."""
    return re.sub(r"\d+:\d\d", "m:ss", run("status", *arguments, **options).stdout)


def test_one_line_leads_with_the_longest_wait_and_counts_all(home):
    assert status() == "No agent is at work.\n"
    waiting(home, "First", "billing", seconds=60), waiting(home, "Second")
    log, _ = working(home, "Third")
    assert status() == "! Needs permission: Bash · step 1 · m:ss · billing │ 2 need you, 1 working\n"
    assert status(log.id) == "● Run: make · step 1 · m:ss\n"
    assert [one["state"] for one in json.loads(run("status", "--json").stdout)] == ["needs_you", "needs_you", "working"]
    given = json.dumps({"session_id": log.id.partition(":")[2], "cwd": "/w"})
    assert status("--stdin", "--format={title}/{needs_you}", input=given) == "Third/2\n"
    assert status("--stdin", "--format={title}/{needs_you}", input='{"session_id": "new"}') == "/2\n"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [(["--stdin"], "session_id"), (["--format", "{nme}"], "{nme}"), (["--escape", "fish"], "fish"), (["a", "b"], "b")],
)
def test_a_mistake_is_one_line(arguments, cause):
    done = run("status", *arguments, check=False, input="[]")
    assert (done.returncode != 0, done.stdout, done.stderr.count("\n"), cause in done.stderr) == (True, "", 1, True)


@pytest.mark.parametrize("template", ["{}", "{0}", "{id.__class__}", "{id[0]}", "{id!r}", "{id:>9}", "{id", "a}"])
def test_a_template_reaches_only_the_fields(template):
    with pytest.raises(TailtowerError, match="has no field"):
        check_template(template)


def test_fields_are_cut_and_quoted_and_never_read_as_a_template(home, monkeypatch):
    overview = Overview(session_of(working(home, "#[x] {id} 5%\n\x1b[31mred")[0].id), {"working": 1}, reading=False)
    assert fill("#[a]{{{title}}}", overview, 0, "tmux") == "#[a]{##[x] {id} 5% red}"
    assert fill("%B{title}", overview, 0, "zsh") == "%B#[x] {id} 5%% red"
    assert fill("{title:5}", overview, 0) == "# [x]…"
    monkeypatch.setenv("LANG", "zh_CN.UTF-8")
    assert fill("{headline} {counts}", overview, 0) == "运行：make 1 工作中"
    manual = (ROOT / "docs/terminal.md").read_text("utf-8")
    assert [name for name in FIELDS if f"`{name}`" not in manual] == []


@pytest.mark.server
@pytest.mark.skipif(sys.platform == "win32", reason="it freezes the server with a signal")
def test_a_server_answers_at_the_commands_level_and_is_not_relied_on(home, monkeypatch):
    log, _ = working(home, f"Mail someone@acme.io {KEY} Falcon")
    with Served() as server:
        server.wait_for(id=log.id)
        assert {path.stat().st_mode & 0o077 for path in (line_dir(), *line_dir().glob("*.json"))} == {0}
        with monkeypatch.context() as timed:
            timed.setenv("PYTHONPROFILEIMPORTTIME", "1")
            wait_until(lambda: not re.search(r"cyclopts|asyncio|tailtower\.tower", run("status").stderr))
        assert status("--format={title}") == f"Mail someone@acme.io {KEY} Falcon\n"
        masked = status("--format={title}", "--redact=secrets")
        assert ("someone@" in masked, KEY in masked) == (True, False)
        assert json.loads(run("status", log.id, "--json").stdout)["id"] == log.id
        with monkeypatch.context() as other:
            other.setenv("TAILTOWER_PRIVACY_LITERALS", '["Falcon"]')
            assert status("--format={title}", "--redact=secrets").endswith(" ▓▓▓▓▓▓\n")
        with monkeypatch.context() as other:
            other.setenv("CLAUDE_CONFIG_DIR", str(home / "elsewhere"))
            assert status() == "No agent is at work.\n"
        server.process.send_signal(signal.SIGSTOP)
        try:
            assert status("--format={counts}") == "1 working\n"
        finally:
            server.process.kill()
    log.end()
    assert status("--format={counts}") == "1 ready\n"
