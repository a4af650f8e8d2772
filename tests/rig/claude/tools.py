"""Claude Code's tool calls. The names are the same in every agent's module."""

from tests.rig.script import Call


def run(command, **more):
    return Call("Bash", {"command": command, "description": "Run a command", **more})


def run_in_background(command):
    return run(command, run_in_background=True)


def run_with_permission(command):
    """`command` must be one that changes something, or it runs unasked."""
    return run(command)


def stop_job(job):
    return Call("TaskStop", {"task_id": job})


def message(subagent, text):
    return Call("SendMessage", {"to": subagent.native_id, "summary": "More work", "message": text})


def read(path):
    return Call("Read", {"file_path": str(path)})


def write(path, content):
    return Call("Write", {"file_path": str(path), "content": content})


def edit(path, old, new):
    return Call("Edit", {"file_path": str(path), "old_string": old, "new_string": new})


def todos(statuses):
    items = [{"content": text, "activeForm": text, "status": status} for text, status in statuses.items()]
    return Call("TodoWrite", {"todos": items})


def ask(question, *labels):
    options = [{"label": label, "description": label} for label in labels]
    asked = {"question": question, "header": "Choice", "multiSelect": False, "options": options}
    return Call("AskUserQuestion", {"questions": [asked]})


def propose():
    """The plan is what was written to the session's plan file."""
    return Call("ExitPlanMode", {})


def delegate(subagent, label, background=True, forked=False):
    arguments = {"description": label, "prompt": subagent.task, "run_in_background": background}
    return Call("Agent", {**arguments, "subagent_type": "fork" if forked else "general-purpose"})
