"""OpenCode's tool calls. The names are the same in every agent's module."""

from tests.rig.script import Call


def run(command):
    return Call("bash", {"command": command, "description": "Run a command"})


def write(path, content):
    return Call("write", {"filePath": str(path), "content": content})


def edit(path, old, new):
    return Call("edit", {"filePath": str(path), "oldString": old, "newString": new})


def todos(statuses):
    items = [{"content": text, "status": status, "priority": "high"} for text, status in statuses.items()]
    return Call("todowrite", {"todos": items})


def ask(question, *labels):
    options = [{"label": label, "description": label} for label in labels]
    return Call("question", {"questions": [{"question": question, "header": "Choice", "options": options}]})


def delegate(subagent, label):
    return Call("task", {"description": label, "prompt": subagent.task, "subagent_type": "general"})
