import json
import subprocess
import time

import pytest

from tailtower.demo.claude_log import ClaudeLog
from tests.support.server import COMMAND, run
from tests.support.tower import append, claude_path, claude_prompt, install

pytestmark = pytest.mark.slow
HOSTILE = "a\x1b]0;title\x07b\x1b[31mc\x9b2Jd\x1bPe\u202ef[bold]g"


def test_with_no_sessions_it_says_where_it_looked(home):
    assert all(words in run("sessions").stdout for words in (str(home / ".claude/projects"), "tailtower demo"))
    assert json.loads(run("sessions", "--json").stdout) == []


def test_old_and_empty_sessions_are_behind_switches_and_counted(home):
    append(claude_path(home, "old"), claude_prompt("old", at=1000))
    append(claude_path(home, "new"), claude_prompt("new", at=time.time()))
    append(claude_path(home, "empty"), {"type": "mode"})

    def listed(*flags):
        return [session["native_id"] for session in json.loads(run("sessions", "--json", *flags).stdout)]

    assert (listed(), listed("--all"), listed("--all", "--empty")) == (["new"], ["new", "old"], ["new", "old", "empty"])
    assert run("sessions").stderr == "1 older: see them with --all\n"


def test_read_shows_the_last_turn_or_everything(home):
    install("dsh/plain", home)
    last, full = run("read", "5C8E").stdout, run("read", "5c8e", "--full").stdout
    assert ("Where is qty used?" in last, "Make the cart total" in last) == (True, False)
    assert all(
        words in full
        for words in ("Make the cart total", "The total ignores quantity.", "exit code 2", "+i['price'] * i['qty']")
    )
    assert [event["kind"] for event in json.loads(run("read", "5c8e", "--json").stdout)][:1] == ["prompt"]


def test_output_is_masked_only_when_asked(home):
    append(claude_path(home), claude_prompt("mail someone@example.org", at=time.time()))
    for command in (["sessions"], ["read", "s1"], ["status", "--json"]):
        assert "someone@" in run(*command).stdout
        assert "someone@" not in run(*command, "--redact", "stream").stdout


def test_control_codes_never_reach_the_terminal(home):
    log = ClaudeLog(home, f"/w/{HOSTILE}")
    log.prompt(HOSTILE)
    log.result(log.run(HOSTILE), HOSTILE)
    log.run(HOSTILE)
    for command in (["sessions"], ["sessions", "--json"], ["status"], ["read", log.id, "--full"]):
        printed = run(*command).stdout
        assert "[bold]g" in printed
        assert not set(printed) & set("\x1b\x07\x9b\u202e")
    assert json.loads(run("sessions", "--json").stdout)[0]["title"] == HOSTILE


def test_a_gbk_console_gets_text_and_json_stays_utf8(home, monkeypatch):
    append(claude_path(home), claude_prompt("结账 🛒", at=time.time()))
    monkeypatch.setenv("PYTHONIOENCODING", "gbk")
    assert "结账 ?" in subprocess.check_output([*COMMAND, "sessions"]).decode("gbk")
    assert json.loads(run("sessions", "--json").stdout)[0]["title"] == "结账 🛒"


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        (["read", "zz"], "no session"),
        (["status", "ab"], "claude:ab1, claude:ab2"),
        (["sessions", "--al"], "--al"),
        (["red"], "red"),
    ],
)
def test_a_failure_is_one_line(home, command, cause):
    for name in ("ab1", "ab2"):
        append(claude_path(home, name), claude_prompt("hi"))
    done = run(*command, check=False)
    assert (done.returncode != 0, done.stdout, done.stderr.count("\n"), cause in done.stderr) == (True, "", 1, True)


def test_tail_follows_until_the_log_is_deleted(home):
    log = ClaudeLog(home, "/w")
    log.prompt("first")
    with subprocess.Popen(
        [*COMMAND, "tail", log.id], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as tail:
        try:
            printed = []
            for awaited, then in (("Thinking", lambda: log.end("All done.")), ("Ready", log.path.unlink)):
                while not printed or awaited not in printed[-1]:
                    printed.append(tail.stdout.readline())
                    assert printed[-1], tail.stderr.read()
                then()
            assert (tail.wait(20), "was deleted" in tail.stderr.read()) == (1, True)
        finally:
            tail.kill()
    assert ("".join(printed).count("first"), printed.count("All done.\n")) == (1, 1)


def test_tail_loses_nothing_of_a_burst_or_around_a_huge_line(home):
    path = claude_path(home)
    append(path, claude_prompt("old"))
    with subprocess.Popen([*COMMAND, "tail", "s1", "-n", "0"], stdout=subprocess.PIPE, text=True) as tail:
        try:
            assert tail.stdout.readline().startswith("○ Finished")
            burst = [claude_prompt(f"p{number}") for number in range(900)]
            append(path, *burst[:450], {"type": "mode", "mode": "x" * 5_000_000}, *burst[450:])
            prompts = (line.split()[-1] for line in tail.stdout if line.startswith("❯"))
            assert [next(prompts) for _ in burst] == [f"p{number}" for number in range(900)]
        finally:
            tail.kill()


def test_a_folder_that_names_no_account_is_only_a_missing_folder(home, monkeypatch):
    append(claude_path(home), claude_prompt("hi", at=time.time()))
    monkeypatch.setenv("TAILTOWER_SOURCES_CLAUDE_FOLDERS", "~no-such-account/logs")
    monkeypatch.setenv("DSH_HOME", "~no-such-account")
    assert len(json.loads(run("sessions", "--json").stdout)) == 1
    assert run("run", "-w", "~no-such-account", check=False).stderr.count("\n") == 1
