"""What the real agents' recordings say, beyond their totals."""

import random

import msgspec
import pytest

from tailtower.model import events as e
from tailtower.sources.changes import from_replacements, removed_by
from tailtower.tower.readers.frames import zstd
from tests.support.tower import (
    RECORDINGS,
    Opened,
    append,
    claude_line,
    claude_path,
    claude_prompt,
    claude_reply,
    events_of,
    install,
    session_of,
)


@pytest.fixture
def recorded(home):
    def events(scenario, ref, kind, *fields):
        install(scenario, home)
        return [tuple(getattr(event, field) for field in fields) for event in events_of(ref, kind)]

    return events


def test_prompts_have_their_true_authors(recorded):
    assert recorded("claude/terminal-tour", "e00a", e.Prompt, "text", "author", "queued")[2:5] == [
        ("!ls", "person", False),
        ("请等一下 ⏳\n第二行", "person", False),
        ("Also check the prices", "person", True),
    ]
    assert recorded("claude/background-work", "c12a", e.Prompt, "author") == [("person",), ("system",)] * 2
    assert recorded("claude/background-work", "ad5c", e.Prompt, "author") == [("agent",)]
    assert recorded("dsh/subagent", "c693", e.Prompt, "author") == [("agent",)]
    assert (session_of("c12a").turns, session_of("c12a").last_prompt) == (2, "Survey in the background")


def test_results_tell_failure_rejection_and_cancellation_apart(recorded):
    outcomes = recorded("claude/terminal-tour", "e00a", e.Result, "outcome")
    assert outcomes == [("ok",), ("ok",), ("rejected",), ("ok",), ("cancelled",)]
    assert recorded("dsh/approvals", "7b7e", e.Result, "outcome") == [("ok",), ("rejected",)]
    assert recorded("dsh/approvals", "7b7e", e.Approval, "decision") == [("approved",), ("rejected",), ("pending",)]
    assert recorded("dsh/cancelled", "fe9f", e.Result, "outcome")[0] == ("cancelled",)
    assert ("failed", 1) in recorded("claude/basic-tools", "a40a", e.Result, "outcome", "exit_code")


@pytest.mark.parametrize(("scenario", "ref"), [("plain-v0", "bde2"), ("plain-v3", "3d4f"), ("plain", "5c8e")])
def test_every_dsh_generation_gives_exit_codes_and_diffs(recorded, scenario, ref):
    results = recorded(f"dsh/{scenario}", ref, e.Result, "action", "exit_code", "changes")
    assert [code for action, code, _ in results if action == "command"] == [2, 0]
    (edit,) = results[1][2]
    assert (edit.path, edit.added, edit.removed) == ("/home/dev/work/shop/cart.py", 1, 1)
    assert edit.diff.endswith("\n+    return sum(i['price'] * i['qty'] for i in items)")


def test_edits_and_deletes_through_the_shell(recorded):
    changes = [change for (found,) in recorded("claude/shell-edit", "f962", e.Result, "changes") for change in found]
    assert [(change.op, change.added, change.removed) for change in changes] == [("edit", 1, 1), ("delete", 0, 3)]
    assert session_of("f962").files_edited == ["/home/dev/work/shop/cart.py"]


@pytest.mark.parametrize(("scenario", "ref"), [("claude/background-work", "c12a"), ("dsh/todo-job", "dabe")])
def test_a_background_job_is_replaced_when_it_ends(recorded, scenario, ref):
    assert recorded(scenario, ref, e.Job, "status", "exit_code") == [("completed", 0)]


def test_compaction_and_cut_replies(recorded):
    assert recorded("claude/compact", "712f", e.Compaction, "trigger", "before", "after") == [("manual", 12426, 2995)]
    assert recorded("claude/cut-short", "3c4f", e.Reply, "text", "cut")[0] == ("The shop is a", True)
    assert recorded("claude/api-errors", "c299", e.Reply, "cut") == [(False,), (True,), (False,)]
    assert recorded("claude/api-errors", "c299", e.TurnEnd, "reason") == [("completed",)] * 2


@pytest.mark.parametrize(
    ("scenario", "ref", "last", "providers_words"),
    [
        ("claude/api-errors", "9643", ("rate_limit", 429, False), b"429 {"),
        ("claude/api-errors", "2c42", ("sign_in", 401, False), b"x-api-key"),
        ("claude/api-errors", "3162", ("quota", 400, False), b"Credit balance"),
        ("dsh/provider-errors", "7800", ("rate_limit", 429, True), b"Rate limit reached"),
        ("dsh/provider-errors", "98a3", ("quota", 402, False), b"Insufficient"),
        ("dsh/provider-errors", "2e2f", ("sign_in", None, False), b"no API key"),
    ],
)
def test_provider_faults_are_fixed_words(recorded, scenario, ref, last, providers_words):
    assert recorded(scenario, ref, e.Problem, "fault", "status", "retrying")[-1] == last
    assert providers_words not in msgspec.json.encode([events_of(ref), session_of(ref)])


def test_only_a_switch_to_bypass_in_mid_run_is_an_alert(recorded):
    switched = recorded("dsh/preset-switch", "session-fa", e.PermissionChange, "mode", "tier", "alert")
    assert switched == [("workspace-write", "asks", False), ("danger-full-access", "bypass", True)]
    assert recorded("dsh/cancelled", "fe9f", e.PermissionChange, "tier", "alert") == [("bypass", False)]
    assert recorded("claude/permission-modes", "a567", e.PermissionChange, "tier", "alert") == [("bypass", False)]


def test_an_unknown_mode_is_shown_as_written(home):
    append(
        claude_path(home),
        claude_prompt("a", permissionMode="default", at=5),
        claude_prompt("b", permissionMode="turbo", at=9),
    )
    session = session_of("s1")
    assert (session.permission_tier, session.permission.mode, session.permission.as_of) == (None, "turbo", 9)


def test_in_early_releases_any_unclaimed_text_starts_a_turn(home):
    texts = [
        "[Image #1] look",
        "<command-name>/cost</command-name>",
        "[Request interrupted by user]",
        "<div> is broken",
    ]
    append(claude_path(home), *(claude_line("user", message={"content": text}) for text in texts))
    assert [prompt.text for prompt in events_of("s1", e.Prompt)] == ["[Image #1] look", "<div> is broken"]


def test_a_queued_prompt_shows_until_it_is_taken(home):
    queued = claude_line("queue-operation", at=4e9, operation="enqueue", content="And this")
    append(claude_path(home), claude_prompt("go", at=4e9), queued)
    assert session_of("s1").queued == ["And this"]
    append(claude_path(home), queued | {"operation": "remove"})
    assert session_of("s1").queued == []


def test_a_turn_ends_after_the_text_that_follows_its_thinking(home):
    thinking = {"type": "thinking", "thinking": "hm"}
    append(claude_path(home), claude_prompt("go"), claude_reply("m", block=thinking), claude_reply("m"))
    assert [type(event) for event in events_of("s1")[2:]] == [e.Thinking, e.Usage, e.Reply, e.TurnEnd]


@pytest.mark.parametrize(
    ("command", "paths"),
    [
        ("rm -f a 'b c'", ["/w/a", "/w/b c"]),
        ("rm *.py", []),
        ("rm a && ls", []),
        ("git rm --cached a", []),
        ("rmdir a", []),
        ("git rm --dry-run a", []),
        ("git rm -n a", []),
        ("del /f /Q a", ["/w/a"]),
        ("Remove-Item -Path a -Force -ErrorAction SilentlyContinue", ["/w/a"]),
        ("Remove-Item a -whatif", []),
        ("Remove-Item src -Recurse -Exclude keep.py", []),
        ("Remove-Item a, b", []),
        ("rm a,b", ["/w/a,b"]),
    ],
)
def test_a_plain_removal_is_a_delete(command, paths):
    assert [change.path for change in removed_by(command, "/w")] == paths


def test_a_replacements_diff_holds_both_texts():
    rng = random.Random(1)
    for _ in range(300):
        old, new = ([rng.choice(["a", "b", "+c", "-"]) for _ in range(rng.randrange(6))] for _ in range(2))
        change = from_replacements("f", [("\n".join(old), "\n".join(new))])
        lines = change.diff.split("\n")[1:]
        assert ([line[1:] for line in lines if line[0] != "+"], [line[1:] for line in lines if line[0] != "-"]) == (
            old,
            new,
        )
        assert change.added - change.removed == len(new) - len(old)


@pytest.mark.parametrize("seed", range(4))
def test_fields_of_any_type_never_stop_a_log_from_loading(home, seed):
    rng = random.Random(seed)
    oddities = [None, 7, -1, 1e300, 2**70, "", "x", [], [None], {}, {"type": {}}, True]

    def mutated(value):
        if rng.random() < 0.02:
            return rng.choice(oddities)
        if isinstance(value, dict):
            return {key: mutated(item) for key, item in value.items()}
        return list(map(mutated, value)) if isinstance(value, list) else value

    logs = [*RECORDINGS.glob("claude/**/*.jsonl"), *RECORDINGS.glob("dsh/**/*.zstd")]
    for log in logs:
        data = zstd.decompress(log.read_bytes()) if log.suffix == ".zstd" else log.read_bytes()
        path = home.joinpath(*log.relative_to(RECORDINGS).parts[3:])
        lines = [mutated(msgspec.json.decode(line)) for line in data.split(b"\n")[:-1]]
        append(path.with_name(path.name.removesuffix(".zstd")), msgspec.json.Encoder().encode_lines(lines))
    with Opened() as tower:
        sessions = tower.sessions()
        assert len(sessions) == len(logs)
        assert all(len(tower.events(session.id)) > 1 for session in sessions)
