"""Qoder's dialect and event log. The files are written here, and the process is a stand-in."""

import random
from datetime import UTC, datetime

import pytest

from tailtower.model.events import Call, Result, Tokens
from tests.support.stand_in import ago, seen_in, stand_in
from tests.support.tower import RECORDINGS, Opened, append, claude_line, claude_reply, events_of, install, session_of
from tests.tower.test_pieces import check

COPIED = {"forkedFrom": {"sessionId": "s0", "messageUuid": "u"}}


def transcript(home, name="s1", folder=".qoder"):
    return home / folder / "projects/-w" / f"{name}.jsonl"


def said(text, kind="human", **fields):
    return claude_line("user", message={"content": text}, origin={"kind": kind}, promptId="p", **fields)


def calls(reply_id, *names, arguments=None, **fields):
    blocks = [{"type": "tool_use", "id": name, "name": name, "input": arguments or {}} for name in names]
    return [claude_reply(reply_id, block=block, stop=None, **fields) for block in blocks]


def results(*blocks, **fields):
    content = [{"type": "tool_result", "tool_use_id": name, "content": "", "is_error": bad} for name, bad in blocks]
    return claude_line("user", message={"content": content}, **fields)


def stamp(at):
    return datetime.fromtimestamp(at, UTC).isoformat()


def test_a_recording_in_pieces(home, monkeypatch):
    (log,) = RECORDINGS.glob("qoder/cli-credits-only/home/.qoder/projects/*/*.jsonl")

    session = check(transcript(home), log.read_bytes(), random.Random(1), monkeypatch)

    assert (session.tokens, session.cost_usd, session.title) == (None, None, "Fix cart quantity total")
    assert stamp(session.updated).startswith("2026-12-08T02:01:03")


def test_the_apps_are_named_and_watch_only(home):
    install("qoder/desktop-apps", home)
    with Opened() as tower:
        found = {session.source_label: session for session in tower.sessions()}

    assert {label: session.watch_only for label, session in found.items()} == {"QoderWork": True, "QwenWork": True}
    assert all(session.quiet for session in found.values())
    assert (found["QoderWork"].context.used, found["QoderWork"].context.window) == (21550, 200_000)


@pytest.mark.parametrize(
    ("variables", "folder", "label"),
    [
        ({}, ".qoder-cn", "Qoder CN"),
        ({"QODER_CONFIG_DIR": "~/a", "QODER_CLI_HOME": "~/b"}, "a", "Qoder"),
        ({"QODERCN_CLI_HOME": "~/b", "QODERCN_CONFIG_DIR_NAME": "c"}, "b/c", "Qoder CN"),
    ],
)
def test_variables_move_the_folders(variables, folder, label, home, monkeypatch):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    append(transcript(home, folder=folder), said("go", permissionMode="yolo"))

    session = session_of("s1")

    assert (session.source_label, session.watch_only, session.permission_tier) == (label, False, "bypass")


def test_a_task_of_the_ide(home):
    with Opened() as tower:
        (root,) = (root for root in tower.tower.catalog.roots["qoder"] if "SharedClientCache" in root.parts)
    edit = {"file_path": "a.py", "replacements": [{"original_text": "a", "new_text": "b"}]}
    closing = claude_line("assistant", message={"content": "Done."}, at=ago(1))
    lines = said("go"), *calls("r", "SearchReplace", arguments=edit), results(("SearchReplace", False)), closing
    append(root / "task-ab.session.execution.jsonl", {"type": "session_meta"}, *lines)
    append(root / "task-ab.session.execution-session.json", {"title": "Quest", "working_dir": "/w"})

    session = session_of("task-ab")

    assert (session.source_label, session.watch_only, session.title, session.unknown) == ("Qoder IDE", True, "Quest", 0)
    assert (session.state, session.files_edited) == ("ready", ["/w/a.py"])
    assert events_of("task-ab", Call)[0].changes[0].diff == "@@\n-a\n+b"


def test_several_results_in_one_line_and_a_subagent(home):
    outcomes = ("Agent", False), ("Bash", True), ("Edit", True), ("Read", True)
    about = {"toolUseResult": [{"agentId": "x"}, "", "", ""], "toolDenialKind": [None, "interrupted", "rule", None]}
    append(transcript(home), said("go"), *calls("r", *dict(outcomes)), results(*outcomes, **about))
    append(transcript(home, "s1/subagents/agent-x"), said("look", isSidechain=True, agentId="x", sessionId="s1"))

    found = events_of("s1", Result)

    assert [result.outcome for result in found] == ["ok", "cancelled", "rejected", "failed"]
    assert session_of(found[0].subagent).parent_native_id == "s1"


def test_only_a_persons_prompts_are_turns(home):
    command = said("<command-name>/model</command-name>"), said("<local-command-stdout>Set</local-command-stdout>")
    append(transcript(home), said("go", businessModelKey="gfmodel"), said("rules", isMeta=True))
    append(transcript(home), claude_reply("a", model="auto"), said("done", "task-notification"))
    append(transcript(home), said("retry", "malformed-tool-use-retry"), said("[Request interrupted by user]"), *command)

    with Opened() as tower:
        session, facts = tower.session("s1"), tower.tower.index.entries["qoder:s1"].summary.facts

    assert (session.turns, session.model, session.inherited_before, facts.turn_open) == (2, "gfmodel", 0, False)


def test_a_fork_counts_only_its_own_lines(home, tmp_path, monkeypatch):
    draft, usage = tmp_path / "draft", {"input_tokens": 100, "cache_read_input_tokens": 60}
    append(draft, said("old", **COPIED), *calls("a", "Bash", "Read", **COPIED), results(("Bash", True), **COPIED))
    append(transcript(home, "fresh"), draft.read_bytes())
    fresh = session_of("fresh")
    assert (fresh.turns, fresh.tool_calls, fresh.state) == (0, 0, "finished")
    transcript(home, "fresh").unlink()
    append(draft, said("new", at=1_700_000_000), claude_reply("b", 7, usage=usage, at=1_700_000_000))

    fork = check(transcript(home), draft.read_bytes(), random.Random(2), monkeypatch)

    assert (fork.turns, fork.tool_calls, fork.tool_failures, fork.tokens) == (1, 0, 0, Tokens(40, 7, 60))


def start_run(home, pid, at):
    run_id = f"{stamp(at).replace(':', '-')}-abc-p{pid}"
    append(home / ".qoder/logs/runs" / run_id / "manifest.json", {"started_at": stamp(at)})
    append(transcript(home), said("go", at=ago(9)), *calls("r", "Bash", arguments={"command": "make"}, at=ago(8)))
    segment = home / f".qoder/logs/sessions/-w/s1/segments/{run_id}.jsonl"
    return lambda kind, at, **data: append(segment, {"type": kind, "ts": stamp(at), "tool_call_id": "c", "data": data})


def test_a_request_is_a_probable_wait_once_it_has_stood_a_moment(home, monkeypatch):
    with stand_in() as process, Opened() as tower:
        log, seen = start_run(home, process.pid, ago(0)), seen_in(tower, monkeypatch)
        log("permission.requested", ago(-60), tool_name="Bash")
        assert (seen().state, seen().pid, seen().waits_visible) == ("working", process.pid, True)

        log("permission.requested", ago(3), tool_name="Bash")
        wait = seen().attention
        assert (wait.kind, wait.detail, wait.certainty) == ("permission", "make", "probable")

        log("permission.resolved", ago(0))
        assert seen().state == "working"

        process.kill()
        process.wait()
        assert seen().state == "crashed"

        log("hook.finished", ago(0), hook_event_name="SessionEnd")
        assert seen().state == "interrupted"


def test_a_reused_pid_waits_for_nobody(home):
    with stand_in() as process:
        start_run(home, process.pid, ago(3600))("permission.requested", ago(5))
        assert session_of("s1").state == "crashed"


def test_an_app_is_probably_the_process_of_its_sessions(home):
    with stand_in("QwenWorkCN") as process:
        append(transcript(home, folder=".qwenworkcn"), said("go", at=ago(1)))
        session = session_of("s1")

    assert (session.pid, session.certainty, session.waits_visible) == (process.pid, "probable", False)
