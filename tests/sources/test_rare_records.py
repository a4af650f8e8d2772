"""Records that the live scenarios draw from the real agents, and that no recording holds."""

import pytest

from tailtower.model import events as e
from tests.support.tower import append, claude_line, claude_path, claude_prompt, claude_reply, events_of, session_of
from tests.support.usage import output as reported_output


def subagent_log(home, *lines):
    append(claude_path(home, "s1/subagents/agent-a1"), *({**line, "isSidechain": True} for line in lines))


def user(content, **fields):
    return claude_line("user", message={"content": content}, **fields)


def reminder(kind, **fields):
    return claude_line("attachment", attachment={"type": kind, **fields})


def dsh_log(home, *rows, **header):
    append(
        home / ".dsh/sessions/--w--/d1/session.v3.jsonl",
        {"type": "session", "id": "d1", "createdAt": 1_798_000_000_000, "cwd": "/w", **header},
        *({"type": kind, "seq": seq, "time": 1_798_000_000_000, "data": data} for seq, (kind, data) in enumerate(rows)),
    )


def said(text, **source):
    return {"content": [{"type": "text", "text": text}], "source": source}


def finish(kind):
    return {"chunk": {"type": "finish", "reason": {"kind": kind}}}


TURN = ("turn/start", {}), ("user/message", said("Go", kind="user"))


def test_a_forked_subagent_does_not_pay_for_the_reply_that_started_it(home):
    brief = "<fork-boilerplate>\nRules.\n</fork-boilerplate>\n\nYour directive: Take notes"
    subagent_log(
        home,
        {"type": "fork-context-ref"},
        claude_reply("parent's", 500, {"type": "tool_use", "id": "t1", "name": "Agent"}, stop="tool_use"),
        user([{"type": "tool_result", "tool_use_id": "t1"}, {"type": "text", "text": brief}]),
        claude_reply("own", 7),
    )
    fork = session_of("a1")
    assert (fork.tokens.output, fork.turns, fork.tool_calls, fork.unknown) == (7, 1, 0, 0)
    assert fork.last_prompt == "Take notes"


def test_a_parents_message_wakes_its_claude_subagent(home):
    wrapped = (
        "The coordinator sent a message while you were working:\nMore\n\n"
        "Address this before completing your current task."
    )
    subagent_log(home, user("Look"), claude_reply("r1"), user(wrapped, isMeta=True, origin={"kind": "coordinator"}))
    assert [(prompt.text, prompt.author) for prompt in events_of("a1", e.Prompt)] == [
        ("Look", "agent"),
        ("More", "agent"),
    ]
    assert session_of("a1").turns == 2


def test_a_fork_of_a_session_that_never_got_a_reply(home):
    append(claude_path(home), claude_prompt("Copied", promptId="p"), claude_prompt("Own", promptId="p"))
    assert session_of("s1").turns == 1


def turn(prompt_id, output, writer, **marks):
    """As 2.1.280 writes it in a terminal: no `requestSessionId`, and the process's first session as `session_id`."""
    marks["sessionId"] = "s1"
    reply = claude_reply(f"m{output}", output, session_id=writer, **marks)
    return claude_prompt("Go", promptId=prompt_id, **marks), reply


def counted():
    """Turns and output tokens, which a report must agree with though it reads the log in its own way."""
    output = reported_output()
    session = session_of("s1")
    assert session.tokens.output == output
    return session.turns, output


def test_an_older_fork_with_no_prompt_yet_has_spent_nothing(home):
    append(claude_path(home), *turn("p", 100, "origin"), *turn("p", 200, "origin"))
    assert counted() == (0, 0)
    append(claude_path(home), *turn("p", 5, "s1"))
    assert counted() == (1, 5)


def test_an_older_branch_keeps_its_prompts_ids_and_its_process(home):
    copy = {"forkedFrom": {"sessionId": "origin"}}
    unanswered, _ = turn("c", 0, "origin", **copy)
    append(claude_path(home), *turn("a", 100, "origin", **copy), *turn("b", 200, "origin", **copy), unanswered)
    assert counted() == (0, 0)
    append(claude_path(home), *turn("d", 5, "origin"), *turn("e", 7, "origin"))
    assert counted() == (2, 12)


def test_a_session_that_began_with_clear_is_no_fork(home):
    append(claude_path(home), *turn("a", 5, "cleared"), *turn("b", 7, "cleared"))
    assert counted() == (2, 12)


def test_a_first_reply_that_was_logged_before_its_prompt_is_no_copy(home):
    append(claude_path(home), *reversed(turn("a", 5, "s1")))
    assert counted() == (1, 5)


@pytest.mark.parametrize(
    ("start", "reminders", "tier"),
    [
        ("plan", [reminder("plan_mode_exit")], None),
        ("plan", [reminder("plan_mode_exit"), reminder("auto_mode", bypass=False)], "reviewer"),
        ("plan", [reminder("plan_mode_exit"), {"type": "permission-mode", "permissionMode": "default"}], "asks"),
        ("acceptEdits", [reminder("plan_mode_exit")], "edits"),
        ("default", [reminder("plan_mode")], "plan"),
        ("default", [reminder("auto_mode", bypass=True)], "bypass"),
    ],
)
def test_a_change_of_mode_in_mid_turn(home, start, reminders, tier):
    listed = {"type": "permission-mode", "permissionMode": "default"}
    append(claude_path(home), listed, claude_prompt("Go", permissionMode=start), *reminders)
    assert session_of("s1").permission_tier == tier


@pytest.mark.parametrize(
    ("rows", "ends"),
    [
        ([("assistant/attempt", {"stream": []}), ("step/end", {})], ["interrupted"]),
        ([("assistant/message", {"message": said("Half"), "interrupted": True}), ("step/end", {})], ["interrupted"]),
        ([("assistant/message", {"message": said("Whole")}), ("step/end", {})], []),
        ([("assistant/attempt", {"stream": [finish("error")]}), ("step/end", {})], []),
        ([("assistant/chunk", finish("error")), ("step/end", {})], []),
        ([("step/end", {}), ("turn/end", {"reason": {"kind": "error"}})], ["failed"]),
    ],
)
def test_older_dsh_gives_a_turn_no_end_when_its_request_is_cancelled(home, rows, ends):
    dsh_log(home, *TURN, *rows)
    assert [end.reason for end in events_of("d1", e.TurnEnd)] == ends


def test_a_dsh_reply_that_ran_out_of_tokens_is_cut(home):
    dsh_log(home, *TURN, ("assistant/message", {"message": said("It begins"), "stream": [finish("max-tokens")]}))
    assert [reply.cut for reply in events_of("d1", e.Reply)] == [True]


def test_older_dsh_tells_of_a_jobs_end_only_in_a_notice(home):
    notice = "background job bash-1 (bash: serve) finished [status: completed, exit code: 2]. Read its output."
    dsh_log(
        home,
        *TURN,
        ("tool/call", {"name": "bash", "callId": "c", "arguments": '{"command": "serve"}'}),
        ("tool/result", {"message": {**said("started background job bash-1"), "toolCallId": "c"}}),
        ("agent/inbox/spliced", {"inserted": [said(notice, kind="plugin", plugin="tool-jobs")]}),
    )
    assert [(job.status, job.exit_code) for job in events_of("d1", e.Job)] == [("failed", 2)]


@pytest.mark.parametrize(("sender", "turns"), [("parent", 1), ("sibling", 0)])
def test_only_its_parents_message_is_a_prompt_to_a_dsh_subagent(home, sender, turns):
    message = said("More", kind="agent-message", senderSessionId=sender)
    dsh_log(home, ("turn/start", {}), ("user/message", message), origin="subagent", parentSession="parent")
    assert session_of("d1").turns == turns
