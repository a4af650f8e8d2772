"""Stands in for qodercli, which needs a login: its logs, its flags, and a framed input box.

It logs no prompt that says "unheard", and exits at once on the model "broken".
"""

import argparse
import json
import os
import re
import sys
import tty
import uuid
from datetime import UTC, datetime
from pathlib import Path

flags = argparse.ArgumentParser()
for flag in ("--session-id", "--resume", "--permission-mode", "--prompt-interactive", "--model"):
    flags.add_argument(flag)
given = flags.parse_args()
if given.model == "broken":
    sys.exit("no such model, said at the start of a long line" + " x" * 200)
session = given.resume or given.session_id
slug = re.sub(r"[^A-Za-z0-9]", "-", os.getcwd())
home = Path.home() / ".qoder"


def append(path, **record):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a", encoding="utf-8") as file:
        file.write(json.dumps(record) + "\n")


def log(role, content, **more):
    message = {"id": str(uuid.uuid4()), "role": role, "content": content, "stop_reason": "end_turn"}
    common = {"uuid": str(uuid.uuid4()), "timestamp": datetime.now(UTC).isoformat(), "cwd": os.getcwd()}
    append(
        home / "projects" / slug / f"{session}.jsonl", type=role, message=message, sessionId=session, **common, **more
    )


def take(text):
    append(Path.home() / "taken.jsonl", text=text)
    if "unheard" not in text:
        log("user", text, permissionMode=given.permission_mode, origin={"kind": "human"})
        log("assistant", [{"type": "text", "text": "Done."}])


run = f"{datetime.now(UTC):%Y%m%dT%H%M%S%f}-a-p{os.getpid()}"
append(home / "logs/sessions" / slug / session / "segments" / f"{run}.jsonl", type="session.config.loaded")
if given.prompt_interactive:
    take(given.prompt_interactive)
tty.setraw(0)
box = ""
while True:
    print(f"\x1b[?2004h\x1b[2J\x1b[H╭{'─' * 60}╮\r\n│ > {box or 'Type your message'} │\r\n╰{'─' * 60}╯", flush=True)
    keys = os.read(0, 65536).decode()
    if keys == "\r":
        take(box)
    box = "" if keys in ("\r", "\x15") else box + re.sub(r"\x1b\[20[01]~", "", keys)
