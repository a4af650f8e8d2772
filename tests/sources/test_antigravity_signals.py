"""What Antigravity's other files say. They are written here, and the process is a stand-in."""

import json
import sys
import time
from datetime import datetime

import pytest

from tailtower.config.folders import cache_dir, data_dir
from tailtower.sources.antigravity.runs import Runs
from tests.support.antigravity import ID, REF, planner, prompt, result, run, transcript
from tests.support.stand_in import ago, seen_in, stand_in
from tests.support.tower import Opened, append, install, session_of

SERVING = f"Sending user message to conversation {ID} (items=1, media=0)"
ASKING = 'Surfacing tool confirmation: "Bash" at step 3'


class CliLog:
    def __init__(self, folder, pid, at=None):
        self.at = at
        self.path = folder / f"log/cli-{datetime.fromtimestamp(at or time.time()):%Y%m%d_%H%M%S}.log"
        self.say(f"Starting language server process with pid {pid}")

    def say(self, *messages):
        for text in messages:
            moment = datetime.fromtimestamp(self.at or time.time())
            append(self.path, f"I{moment:%m%d %H:%M:%S.%f}       1 server.go:1] {text}\n".encode())


@pytest.fixture
def cli(home):
    """The CLI's folder, with a conversation in which two commands are open."""
    append(transcript(home), prompt(0, at=ago(9)), planner(1, ("view_file", {}), run("git push"), at=ago(8)))
    return home / ".gemini/antigravity-cli"


def test_waits_answers_interrupts_and_a_kill(cli, home, monkeypatch):
    with stand_in() as process, Opened() as tower:
        log, seen = CliLog(cli, process.pid), seen_in(tower, monkeypatch)
        log.say(SERVING, f'HandleUserInput called with text: "TYPED x.go:1] {ASKING}"')
        assert (seen().state, seen().certainty, seen().pid, seen().waits_visible) == (
            "working",
            "sure",
            process.pid,
            True,
        )

        log.say(ASKING)
        wait = seen().attention
        assert (wait.kind, wait.detail, wait.certainty, wait.via) == ("permission", "git push", "sure", "side log")

        log.say(f"Responding to tool confirmation: convID={ID}, stepIdx=3, approved=true, sandboxOverride=false")
        assert seen().state == "working"

        log.say("Surfacing ask_question at step 2")
        assert seen().attention.kind == "question"
        append(transcript(home), result(2, at=ago(1)))
        assert seen().state == "working"

        log.say(ASKING, f"Cancelling in-progress response for conversation {ID}")
        assert seen().state == "interrupted"

        log.say(SERVING, ASKING, f"Tool confirmation for conversation {ID} step 3 (type=x approved=false)")
        assert seen().state == "interrupted"
        append(transcript(home), planner(4, run("git status"), at=ago(0)))
        assert seen().state == "working"

        log.say(ASKING.replace("3", "5"))
        process.kill()
        process.wait()
        assert (seen().state, seen().pid) == ("crashed", None)
    kept = [path for folder in (cache_dir(), data_dir()) for path in folder.rglob("*") if path.is_file()]
    assert kept
    assert not any(b"TYPED" in path.read_bytes() for path in kept)


def test_a_reused_pid_and_a_clean_exit(cli):
    with stand_in() as process:
        log = CliLog(cli, process.pid, at=ago(3 * 3600))
        log.say(SERVING, ASKING)
        assert session_of(REF).state == "crashed"
        log.say("CLI program exited, shutting down")
        assert session_of(REF).state == "interrupted"


@pytest.mark.parametrize(
    ("setting", "said", "tier"),
    [
        ("request-review", ["SetCycleMode called: accept-edits", "SetCycleMode called: plan"], "plan"),
        ("proceed-in-sandbox", ["SetCycleMode called: auto", "SetCycleMode called: "], "edits"),
        ("always-proceed", ["SetCycleMode called: plan"], "bypass"),
        ("strict", ["--dangerously-skip-permissions: auto-approving all"], "bypass"),
    ],
)
def test_the_tier_is_that_of_the_newest_process(setting, said, tier, cli):
    CliLog(cli, 0, at=ago(90_000)).say("CLI settings initialized: toolPermission=strict", SERVING)
    CliLog(cli, 0).say(f"CLI settings initialized: permissions=<nil>, toolPermission={setting}", SERVING, *said)

    assert session_of(REF).permission_tier == tier


def test_the_workspace_comes_from_the_best_witness(cli):
    with Opened() as tower:
        assert (tower.session(REF).cwd, tower.tower.index.entries[REF].summary.facts.cwd_guessed) == ("/w/shop", True)
        append(cli / "cache/last_conversations.json", {"/newest": ID})
        assert tower.look().session(REF).cwd == "/newest"
        CliLog(cli, 0).say("Creating CLI server backend: product=x workspaceDirs=[/my work /other] a=[b]", SERVING)
        assert tower.look().session(REF).cwd == "/my work"
        append(cli / "history.jsonl", {"workspace": "/first"}, {"workspace": "/typed", "conversationId": ID})
        assert tower.look().session(REF).cwd == "/typed"


def test_the_editor_is_configured_and_probably_waits_for_a_review(home, monkeypatch):
    plan = "write_to_file", {"TargetFile": "/p.md", "ArtifactMetadata": {"RequestFeedback": True}}
    path = transcript(home, "antigravity-ide")
    append(path, prompt(0, at=ago(5)), planner(1, plan), result(2, "Created file"), planner(3, content="Read it"))
    settings = {"permissionPreset": "AGENT_PERMISSION_PRESET_VETTED", "autoExecutionPolicy": "AUTO"}
    append(home / "elsewhere.json", {"userSettings": settings})
    monkeypatch.setenv("ANTIGRAVITY_CONFIG_FILE", str(home / "elsewhere.json"))

    session = session_of(REF)
    assert (session.permission.tier, session.permission.basis, session.watch_only) == ("edits", "settings", True)
    assert (session.attention.kind, session.attention.certainty, session.waits_visible) == ("plan", "probable", False)

    append(path, prompt(4, at=ago(1)), planner(5, content="Done"))
    assert session_of(REF).state == "ready"


def test_variables_move_the_folders(home, monkeypatch):
    append(transcript(home, "antigravity-acp", "usual"), prompt(0))
    append(transcript(home / "moved", "agy"), prompt(0))
    CliLog(home / "cli", 0).say("SetCycleMode called: plan", SERVING)
    assert session_of("usual").source_label == "Antigravity ACP"

    monkeypatch.setenv("ANTIGRAVITY_ROOT", str(home / "moved/.gemini/agy/brain"))
    monkeypatch.setenv("ANTIGRAVITY_CLI_DIR", str(home / "cli"))

    with Opened() as tower:
        assert [(session.id, session.permission_tier) for session in tower.sessions()] == [(REF, "plan")]


def test_databases_and_sign_in_files_are_never_opened(home):
    install("antigravity/cli-typed-results", home)
    cli = home / ".gemini/antigravity-cli"
    conversation = next(cli.glob("brain/fe*")).name
    for name in (f"conversations/{conversation}.db", "conversation_summaries.db", "../oauth_creds.json"):
        append(cli / name, json.dumps(name).encode())
    opened, watching = set(), [True]
    sys.addaudithook(
        lambda event, about: watching and event in ("open", "sqlite3.connect") and opened.add(str(about[0]))
    )

    try:
        with Opened() as tower:
            assert all(tower.events(session.id) for session in tower.look().sessions())
    finally:
        watching.clear()  # A hook cannot be removed.

    kinds = {path.rpartition(".")[2] for path in opened if ".gemini" in path and "last_conversations" not in path}
    assert kinds == {"jsonl", "log"} or (sys.platform == "win32" and not kinds)


def test_a_deleted_log_is_forgotten_once_its_process_has_gone(cli, monkeypatch):
    monkeypatch.setattr("tailtower.sources.antigravity.runs.RECHECK_SECONDS", -1)
    runs = Runs()
    with stand_in() as process:
        log = CliLog(cli, process.pid)
        log.say(SERVING)
        runs.refresh([cli])
        log.path.unlink()
        runs.refresh([cli])
        assert list(runs.by_conversation) == [ID]
    runs.refresh([cli])
    assert runs.by_conversation == {}
