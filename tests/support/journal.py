"""Journals of made-up ACP updates."""

from tailtower.control.owned.journal import Journal


def start(native_id="0123abcd", cwd="/w", **more):
    journal = Journal("mine", "My Agent", native_id, cwd, **more)
    journal.prompt("Fix it")
    return journal


def tell(journal, update_kind, /, **fields):
    journal.update({"sessionUpdate": update_kind, **fields})


def say(journal, *pieces, kind="agent_message_chunk"):
    for piece in pieces:
        tell(journal, kind, content={"type": "text", "text": piece})


def words(text):
    return [{"type": "content", "content": {"type": "text", "text": text}}]


def play_a_turn(journal):
    journal.settings("small", "ask", "asks")
    say(journal, "Let me ", "look.", kind="agent_thought_chunk")
    say(journal, "I will ", "edit.")
    tell(
        journal, "plan", entries=[{"content": "Edit", "status": "completed"}, {"content": "Test", "status": "pending"}]
    )
    tell(journal, "tool_call", toolCallId="1", title="Edit", kind="edit", rawInput={})
    diff = {"type": "diff", "path": "/w/a.py", "oldText": "x\ny\n", "newText": "x\nz\n"}
    tell(journal, "tool_call_update", toolCallId="1", rawInput={"path": "a.py"}, content=[diff])
    tell(journal, "tool_call_update", toolCallId="1", status="completed", content=words("Saved."))
    tell(journal, "tool_call_update", toolCallId="1", title="Late news")
    tell(journal, "tool_call", toolCallId="2", title="Test", kind="execute", rawInput={"command": ["make", "a b"]})
    tell(journal, "tool_call_update", toolCallId="2", status="completed", rawOutput={"output": "no", "exit_code": 2})
    for decision in ("pending", "rejected"):
        journal.permission({"toolCallId": "3", "kind": "execute", "rawInput": {"command": "rm a.py"}}, decision)
    tell(journal, "tool_call_update", toolCallId="3", status="failed")
    tell(journal, "session_info_update", title="A fix")
    tell(journal, "usage_update", used=300, size=1000)
    say(journal, "Done.")
    journal.end_turn("end_turn", {"inputTokens": 100, "outputTokens": 20, "cachedReadTokens": 60, "totalTokens": 120})
