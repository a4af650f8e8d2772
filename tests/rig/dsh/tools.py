"""dsh's tool calls. The names are the same in every agent's module."""

from tests.rig.script import Call


def run(command, **more):
    return Call("bash", {"command": command, "description": "Run a command", **more})


def run_in_background(command):
    return run(command, run_in_background=True)


def run_with_permission(command):
    return run(command, sandbox_permissions="danger-full-access", justification="It must leave the sandbox.")


def message(subagent, text):
    return Call("send_message", {"agent_id": subagent.native_id, "message": text})


def stop_job(job):
    return Call("job_kill", {"job_id": job})


def read(path):
    return Call("read", {"file_path": str(path)})


def write(path, content):
    return Call("write", {"file_path": str(path), "content": content})


def edit(path, old, new):
    return Call("edit", {"file_path": str(path), "old_string": old, "new_string": new})


def todos(statuses):
    return Call("todo_write", {"todos": [{"content": text, "status": status} for text, status in statuses.items()]})


def ask(question, *labels):
    asked = {"id": "choice", "question": question, "options": [{"label": label} for label in labels]}
    return Call("ask_user_question", {"questions": [asked]})


def propose(plan):
    return Call("exit_plan_mode", {"plan": plan})


def delegate(subagent, label, forked=False):
    return Call("subagent_fork" if forked else "subagent", {"description": label, "prompt": subagent.task})
