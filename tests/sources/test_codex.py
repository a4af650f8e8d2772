"""Codex's rollouts: the records that a scripted run does not give, and files that move."""

import json
import random

import msgspec
import pytest

from benchmarks.logs import codex as large
from tailtower.model.events import Call, Problem, Result, Tokens, Usage
from tailtower.sources.codex.modes import mode_of
from tailtower.sources.codex.records import Settings
from tailtower.sources.codex.scripts import steps_of
from tailtower.tower.readers.frames import zstd
from tests.support.tower import RECORDINGS, Opened, append, events_of, install, ledger, session_of
from tests.tower.test_pieces import check

ID = "01a2d5a7-9400-70e3-9fa1-f2bdabaa9f0c"
EARLIER, LATER = "01a2d5a7-894d-79f2-9355-d315b400fdb6", "01a2d5a7-94f8-7fc3-8d25-7753b9252570"
PATH = f".codex/sessions/2027/01/02/rollout-2027-01-02T09-07-39-{ID}.jsonl"


def row(kind, **payload):
    family, _, inner = kind.partition("/")
    return {"timestamp": "2027-01-02T09:07:39Z", "type": family, "payload": {"type": inner, **payload}}


def header(**fields):
    return row("session_meta", **{"id": ID, "cwd": "/w", **fields})


def turn(turn_id=LATER):
    return [row("event_msg/task_started", turn_id=turn_id), row("event_msg/user_message", message="Fix it")]


def count(total, last, **limits):
    used = [{"input_tokens": tokens, "total_tokens": tokens} for tokens in (total, last)]
    info = dict(zip(("total_token_usage", "last_token_usage"), used, strict=True))
    return row("event_msg/token_count", info=info, rate_limits=limits)


def script(source):
    return row("response_item/custom_tool_call", name="exec", call_id="c", input=source)


def output(text):
    return row("response_item/custom_tool_call_output", call_id="c", output=text)


def ran(command, status="completed", **fields):
    item = {"type": "CommandExecution", "id": "exec-1", "command": ["sh", "-lc", command], "status": status, **fields}
    return row("event_msg/item_completed", item=item)


DONE = output("Script completed\nWall time 0.1 seconds\nOutput:\n")
END = row("event_msg/task_complete")


@pytest.mark.parametrize("scenario", ["basic", "code-mode", "acp-older-format"])
def test_a_recording_in_pieces(scenario, home, monkeypatch):
    (log,) = (RECORDINGS / "codex" / scenario).rglob("rollout-*")
    check(home / PATH, log.read_bytes(), random.Random(scenario), monkeypatch)


def test_moving_and_compressing_double_nothing(home):
    log = large.write(home, 0.05, seed=1)
    data, archived = log.path.read_bytes(), home / ".codex/archived_sessions" / log.path.name
    events, rows = events_of(log.id), ledger()
    with Opened() as tower:
        packed = archived.with_suffix(".jsonl.zst")
        for change in (
            lambda: append(archived, data),
            log.path.unlink,
            lambda: append(packed, zstd.compress(data)),
            archived.unlink,
        ):
            change()
            (session,) = tower.look().sessions()
            assert msgspec.structs.asdict(session.tokens) == log.truth
            assert tower.events(log.id) == events
    assert ledger() == rows
    assert sum(entry[1] for entry in rows) == log.truth["input"]


def test_the_last_title_in_the_index_wins(home):
    install("codex/approval-open", home)
    with Opened() as tower:
        (session,) = tower.sessions()
        assert session.title == "Generated title"
        append(home / ".codex/session_index.jsonl", b"{half\n", {"id": session.native_id, "thread_name": "发布"})
        assert tower.look().session(session.id).title == "发布"


@pytest.mark.parametrize(("own", "tokens"), [([], 0), ([*turn(), count(100, 100), count(150, 50), count(150, 50)], 50)])
def test_an_old_fork_counts_its_own_work_without_its_parent(own, tokens, home):
    append(home / PATH, header(forked_from_id="p"), header(id="p", cwd="/p"), *turn(EARLIER), count(100, 100), *own)
    session = session_of(ID)
    assert (session.tokens, session.turns, session.cwd) == (Tokens(tokens), len(own) > 0, "/w")


def test_a_new_fork_does_not_count_its_parents_last_count(home):
    append(home / PATH, header(forked_from_id="p", history_base={}), *turn(), count(100, 60))
    assert session_of(ID).tokens == Tokens()


def test_a_reviewer_that_names_no_parent_is_not_listed(home):
    append(home / PATH, header(source={"subagent": {"other": "guardian"}}), *turn(), count(9, 9), END)
    session = session_of(ID)
    assert (session.empty, session.tokens) == (True, Tokens(9))


def test_a_subscription_is_not_metered_and_its_limit_is_a_quota(home):
    record = row("token_usage_record", response_id="r", usage={"input_tokens": 7, "output_tokens": 2})
    spent = count(9, 9, primary={"used_percent": 100.0})
    append(home / PATH, header(), *turn(), record, spent, END, *turn(), spent, END)
    assert [usage.metered for usage in events_of(ID, Usage)] == [False]
    assert [problem.fault for problem in events_of(ID, Problem)] == ["quota"]
    assert session_of(ID).context.used == 9


@pytest.mark.parametrize(
    ("info", "message", "fault", "status"),
    [
        ({"http_connection_failed": {"http_status_code": 401}}, "", "sign_in", 401),
        ({"response_too_many_failed_attempts": {"http_status_code": 429}}, "", "rate_limit", 429),
        ({"http_connection_failed": {"http_status_code": None}}, "", "network", None),
        ("other", "unexpected status 402 Payment Required", "quota", 402),
        ("internal_server_error", "", "server", None),
    ],
)
def test_a_provider_error(info, message, fault, status, home):
    error = {"message": message, "codex_error_info": info}
    append(home / PATH, header(), *turn(), row("event_msg/task_complete", error=error))
    assert [(problem.fault, problem.status) for problem in events_of(ID, Problem)] == [(fault, status)]


@pytest.mark.parametrize(
    ("rows", "calls"),
    [
        (
            [script("for (const cmd of all) await tools.exec_command({cmd})"), ran("a"), ran("b", "failed"), DONE],
            [("a", "ok"), ("b", "failed")],
        ),
        (
            [script("Promise.all([tools.exec_command({cmd:'a'}), tools.exec_command({cmd:'b'})])"), ran("b"), ran("a")],
            [("a", "ok"), ("b", "ok")],
        ),
        (
            [script("tools.exec_command({cmd:'a'})"), output("aborted by user after 2s"), ran("a", "declined")],
            [("a", "rejected")],
        ),
        ([script("tools.exec_command({cmd:'a'})"), DONE, ran("a")], [("a", "ok")]),
        ([script("throw 1"), output("Script failed\nWall time 0 seconds\nOutput:\n")], [("exec", "failed")]),
    ],
)
def test_a_script_counts_as_the_calls_that_it_makes(rows, calls, home):
    append(home / PATH, header(), *turn(), *rows)
    with Opened() as tower:
        outcomes = {result.call: result.outcome for result in tower.events(ID, Result)}
        assert [(call.target, outcomes[call.id]) for call in tower.events(ID, Call)] == calls
        assert tower.session(ID).tool_calls == len(calls)


def test_a_script_is_read_as_javascript():
    source = """// tools.no()
    text("tools.nor_this(");
    await tools.update_plan({plan: [{step: 'It\\'s "due"', status: `pending`,},], /* why */ note: later});
    await tools.exec_command({cmd: `ls ${folder}`})"""
    plan = {"plan": [{"step": 'It\'s "due"', "status": "pending"}], "note": None}
    assert steps_of(source) == [("update_plan", plan), ("exec_command", {"cmd": None})]


def test_any_json_argument_is_read_back_and_any_cut_of_it_is_survived():
    rng = random.Random(1)
    for _ in range(200):
        value = {"cmd": "".join(rng.choices("a \"'`\\\n/*(){}$,:🛒", k=12)), "n": rng.randint(-9, 9)}
        source = f"tools.run({json.dumps(value, ensure_ascii=rng.random() < 0.5)})"
        assert steps_of(source) == [("run", value)]
        assert steps_of(source[: rng.randrange(10, len(source) - 1)]) == [("run", {})]


@pytest.mark.parametrize(
    ("sandbox", "policy", "reviewer", "mode", "tier"),
    [
        ("danger-full-access", "never", "user", "plan", "bypass"),
        ("read-only", "never", "user", "plan", "plan"),
        ("workspace-write", "never", "auto_review", "default", "refuses"),
        ("read-only", "on-request", "auto_review", "default", "reviewer"),
        ("workspace-write", "untrusted", "user", "default", "asks"),
        ("workspace-write", {"granular": {}}, None, "default", "edits"),
        ("external-sandbox", "on-request", "user", "default", None),
    ],
)
def test_tiers(sandbox, policy, reviewer, mode, tier):
    given = {"approval_policy": policy, "approvals_reviewer": reviewer, "collaboration_mode": {"mode": mode}}
    assert mode_of(msgspec.convert({**given, "sandbox_policy": {"type": sandbox}}, Settings))[1] == tier
