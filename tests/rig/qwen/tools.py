"""Qwen Code's tool calls."""

from tests.rig.script import Call


def run(command, **more):
    return Call("run_shell_command", {"command": command, "description": "Run a command", **more})


def write(path, content):
    return Call("write_file", {"file_path": str(path), "content": content})


def ask(question, *labels):
    options = [{"label": label, "description": label} for label in labels]
    asked = {"question": question, "header": "Choice", "multiSelect": False, "options": options}
    return Call("ask_user_question", {"questions": [asked]})


def delegate(subagent, label, background=False):
    arguments = {"description": label, "prompt": subagent.task, "run_in_background": background}
    return Call("agent", {**arguments, "subagent_type": "general-purpose"})
