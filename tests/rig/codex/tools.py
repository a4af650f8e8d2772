"""Codex's tool calls, as direct ones. `script` wraps them for a model in code mode."""

import json

from tests.rig.script import Call


def run(command, **more):
    return Call("exec_command", {"cmd": command, "yield_time_ms": 30_000, "login": False, **more})


def run_in_background(command):
    return run(command, yield_time_ms=250)


def run_with_permission(command):
    return run(command, sandbox_permissions="require_escalated", justification="May I?")


def write(path, content):
    lines = "".join(f"+{line}\n" for line in content.splitlines())
    return Call("apply_patch", f"*** Begin Patch\n*** Add File: {path}\n{lines}*** End Patch\n")


def todos(statuses):
    return Call("update_plan", {"plan": [{"step": text, "status": status} for text, status in statuses.items()]})


def ask(question, *labels):
    options = [{"label": label, "description": label} for label in labels]
    asked = {"id": "choice", "header": "Choice", "question": question, "options": options}
    return Call("request_user_input", {"questions": [asked]})


def delegate(subagent, label):
    return Call("collaboration.spawn_agent", {"task_name": label, "message": subagent.task, "fork_turns": "all"})


def delegate_as_of_old(subagent):
    return Call("spawn_agent", {"message": subagent.task, "fork_context": True})


def script(*calls):
    lines = [f"text(await tools.{call.tool}({json.dumps(call.arguments)}));" for call in calls]
    return Call("exec", "\n".join(['// @exec: {"yield_time_ms": 60000}', *lines]))
