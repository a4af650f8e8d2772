"""Gemini CLI's tool calls."""

from tests.rig.script import Call


def run(command, **more):
    return Call("run_shell_command", {"command": command, "description": "Run a command", **more})


def write(path, content):
    return Call("write_file", {"file_path": str(path), "content": content})


def ask(question, *labels):
    options = [{"label": label, "description": label} for label in labels]
    asked = {"question": question, "header": "Choice", "type": "choice", "options": options}
    return Call("ask_user", {"questions": [asked]})


def delegate(subagent):
    return Call("invoke_agent", {"agent_name": "generalist", "prompt": subagent.task})


def complete(result):
    return Call("complete_task", {"result": {"response": result}})
