"""Antigravity's files, written by hand: the program itself needs a sign-in."""

import json
from datetime import UTC, datetime

ID = "0a1b2c3d-0000-4000-8000-000000000001"
REF = f"antigravity:{ID}"
START = 1_780_000_000


def transcript(home, product="antigravity-cli", conversation=ID):
    return home / ".gemini" / product / "brain" / conversation / ".system_generated/logs/transcript.jsonl"


def step(index, kind, at=None, source="MODEL", status="DONE", **fields):
    created = datetime.fromtimestamp(START + index if at is None else at, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
    return {"step_index": index, "source": source, "type": kind, "status": status, "created_at": created, **fields}


def prompt(index, text="go", **fields):
    return step(
        index, "USER_INPUT", source="USER_EXPLICIT", content=f"<USER_REQUEST>\n{text}\n</USER_REQUEST>", **fields
    )


def planner(index, *calls, **fields):
    encoded = [{"name": name, "args": {key: json.dumps(value) for key, value in args.items()}} for name, args in calls]
    return step(index, "PLANNER_RESPONSE", tool_calls=encoded, **fields)


def run(command, cwd="/w/shop"):
    return "run_command", {"CommandLine": command, "Cwd": cwd}


def result(index, text="The command exited with code 0.\nOutput:\nfine", **fields):
    return step(index, "GENERIC", content=text, **fields)


def message(index, sender, text, priority="HIGH", **fields):
    inner = f"[Message] timestamp=0 sender={sender} priority=MESSAGE_PRIORITY_{priority} content={text}"
    content = f"A <SYSTEM_MESSAGE> follows.\n<SYSTEM_MESSAGE>\n{inner}\n</SYSTEM_MESSAGE>"
    return step(index, "SYSTEM_MESSAGE", source="SYSTEM", content=content, **fields)


def error(index, text, **fields):
    return step(index, "ERROR_MESSAGE", source="SYSTEM", error=text, **fields)
