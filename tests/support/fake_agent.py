"""A small ACP agent that a test scripts by its prompt. `command(*flags)` starts it.

Each line of a prompt is one step, and any other line is answered with `You said: LINE`.

    say TEXT        streams TEXT as a reply             think TEXT    streams it as a thought
    run COMMAND     asks permission, runs nothing       edit PATH     asks permission with a diff, writes nothing
    vague           asks with a title and no details    change A | B  asks to run A, then changes that call to B
    question        asks which colour, in a form        plan          asks to go ahead with a plan
    todo            sends a list of two tasks           title TEXT    names the session
    hang            waits until it is cancelled         freeze        never reads or answers again
    die             exits with 3                        fail          answers the prompt with an error
    flood           sends one 10 MB chunk               child         starts a sleeping process, and says its pid
    settings        says its model and mode             env NAME      says that variable's value

`change` waits for a file named `change` in the workspace.
After a request it says `Outcome: OPTION`, `Outcome: cancelled` or `Answer: JSON`.
Flags: --images (takes them), --no-load (cannot resume), --mute (never answers), --broken (exits at once).
"""

import json
import os
import queue
import subprocess
import sys
import threading
import time
import uuid

MODELS = {"fake-small": "Fake Small", "fake-large": "Fake Large"}
MODES = {"ask": "Ask first", "auto": "Review by itself", "full": "Full access"}
OPTIONS = [
    {"optionId": "always", "name": "Always allow", "kind": "allow_always"},
    {"optionId": "once", "name": "Allow", "kind": "allow_once"},
    {"optionId": "no", "name": "Reject", "kind": "reject_once"},
]
PLAN = "## Plan\n\n1. Write the test\n2. Make it pass"
USAGE = {"inputTokens": 100, "outputTokens": 20, "totalTokens": 120}


def command(*flags):
    return [sys.executable, os.path.abspath(__file__), *flags]


def text_block(text):
    return {"type": "text", "text": text}


class Agent:
    def __init__(self, flags):
        self.flags, self.session, self.cwd = flags, None, None
        self.chosen = {"model": "fake-small", "mode": "auto"}
        self.answers, self.requests = {}, 0
        self.cancelled, self.frozen, self.writing = threading.Event(), False, threading.Lock()

    def serve(self):
        for line in sys.stdin.buffer:
            message = json.loads(line)
            method, params = message.get("method"), message.get("params") or {}
            if self.frozen or "--mute" in self.flags:
                time.sleep(600)
            elif method is None:
                self.answers[message["id"]].put(message.get("result") or {})
            elif method == "session/cancel":
                self.cancelled.set()
            elif method == "session/prompt":
                self.cancelled.clear()
                threading.Thread(target=self.turn, args=(message["id"], params["prompt"]), daemon=True).start()
            elif "id" in message and (result := self.answer(method, params)) is not None:
                self.write(id=message["id"], result=result)
            elif "id" in message:
                self.write(id=message["id"], error={"code": -32601, "message": "Method not found"})
        time.sleep(600 if self.frozen else 0)

    def answer(self, method, params):
        if method == "initialize":
            can = {"loadSession": "--no-load" not in self.flags}
            can["promptCapabilities"] = {"image": "--images" in self.flags}
            return {"protocolVersion": 1, "agentCapabilities": can, "agentInfo": {"name": "fake", "version": "1.0"}}
        if method in ("session/new", "session/load"):
            self.session, self.cwd = params.get("sessionId") or str(uuid.uuid4()), params["cwd"]
            if method == "session/load":
                self.update("agent_message_chunk", content=text_block("Replayed history."))
            modes = [{"id": mode, "name": name} for mode, name in MODES.items()]
            modes = {"currentModeId": self.chosen["mode"], "availableModes": modes}
            return {"sessionId": self.session, "modes": modes, "configOptions": self.options()}
        if method == "session/set_mode":
            self.chosen["mode"] = params["modeId"]
            self.update("current_mode_update", currentModeId=params["modeId"])
            return {}
        if method == "session/set_config_option":
            self.chosen[params["configId"]] = params["value"]
            return {"configOptions": self.options()}
        return None

    def options(self):
        return [
            {"id": key, "name": key, "category": key, "type": "select", "currentValue": self.chosen[key]}
            | {"options": [{"value": value, "name": name} for value, name in choices.items()]}
            for key, choices in (("model", MODELS), ("mode", MODES))
        ]

    def turn(self, request, blocks):
        if images := sum(block["type"] == "image" for block in blocks):
            self.do_say(f"Images: {images}")
        for line in "\n".join(block["text"] for block in blocks if block["type"] == "text").splitlines():
            word, _, rest = line.partition(" ")
            if word == "fail":
                return self.write(id=request, error={"code": -32603, "message": rest or "The model is away"})
            if self.cancelled.is_set():
                break
            if step := getattr(self, f"do_{word}", None):
                step(rest)
            elif line:
                self.do_say(f"You said: {line}")
        self.update("usage_update", used=120, size=1000)
        reason = "cancelled" if self.cancelled.is_set() else "end_turn"
        return self.write(id=request, result={"stopReason": reason, "usage": USAGE})

    def write(self, **message):
        with self.writing:
            sys.stdout.buffer.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
            sys.stdout.buffer.flush()

    def update(self, update_kind, /, **fields):
        update = {"sessionUpdate": update_kind, **fields}
        self.write(method="session/update", params={"sessionId": self.session, "update": update})

    def request(self, method, **params):
        """Gives a queue that will hold the answer."""
        number, self.requests = self.requests, self.requests + 1
        self.answers[number] = queue.Queue()
        self.write(id=number, method=method, params={"sessionId": self.session, **params})
        return self.answers[number]

    def ask(self, call, changed=None):
        call = {"toolCallId": str(uuid.uuid4()), **call}
        self.update("tool_call", status="pending", **call)
        answer = self.request("session/request_permission", toolCall=call, options=OPTIONS)
        if changed:
            # The file `change` in the workspace is the test's word that it has seen the first request.
            while not os.path.exists(os.path.join(self.cwd, "change")) and not self.cancelled.wait(0.02):
                pass
            self.update("tool_call_update", toolCallId=call["toolCallId"], **changed)
        outcome = answer.get().get("outcome", {}).get("optionId", "cancelled")
        ran = outcome in ("once", "always")
        output = {"content": [{"type": "content", "content": text_block("It ran.")}]} if ran else {}
        ending = output if call["kind"] == "execute" else {}
        self.update(
            "tool_call_update", toolCallId=call["toolCallId"], status="completed" if ran else "failed", **ending
        )
        self.do_say(f"Outcome: {outcome}")

    def do_say(self, text, kind="agent_message_chunk"):
        message = str(uuid.uuid4())
        for piece in (text[: len(text) // 2], text[len(text) // 2 :]):
            self.update(kind, content=text_block(piece), messageId=message)

    def do_think(self, text):
        self.do_say(text, "agent_thought_chunk")

    def do_run(self, text, changed=None):
        self.ask({"title": "A harmless check", "kind": "execute", "rawInput": {"command": text}}, changed)

    def do_change(self, text):
        first, _, second = text.partition(" | ")
        self.do_run(first, {"rawInput": {"command": second}})

    def do_edit(self, name):
        path = os.path.join(self.cwd, name)
        diff = {"type": "diff", "path": path, "oldText": "one\ntwo\n", "newText": "one\n2\n"}
        self.ask({"title": f"Edit {name}", "kind": "edit", "locations": [{"path": path}], "content": [diff]})

    def do_vague(self, _):
        self.ask({"title": "Trust me", "kind": "other"})

    def do_plan(self, _):
        content = [{"type": "content", "content": text_block(PLAN)}]
        self.ask({"title": "Ready to code?", "kind": "switch_mode", "rawInput": {"plan": PLAN}, "content": content})

    def do_question(self, _):
        colours = [{"const": colour, "title": colour} for colour in ("Red", "Blue")]
        form = {"type": "object", "properties": {"colour": {"type": "string", "title": "Colour", "oneOf": colours}}}
        answer = self.request("elicitation/create", mode="form", message="Which colour?", requestedSchema=form).get()
        self.do_say(f"Answer: {json.dumps(answer.get('content') or answer.get('action'))}")

    def do_todo(self, _):
        tasks = {"Write the test": "completed", "Make it pass": "in_progress"}
        self.update("plan", entries=[{"content": t, "status": s, "priority": "medium"} for t, s in tasks.items()])

    def do_title(self, text):
        self.update("session_info_update", title=text)

    def do_hang(self, _):
        self.cancelled.wait()

    def do_freeze(self, _):
        self.frozen = True
        time.sleep(600)

    def do_die(self, _):
        print("the fake agent gave up", file=sys.stderr, flush=True)
        os._exit(3)

    def do_flood(self, _):
        print("noise\n" * (1 << 18), file=sys.stderr, flush=True)  # It would block here if nobody read it.
        self.update("agent_message_chunk", content=text_block("0123 5678\n" * (1 << 20)))

    def do_child(self, _):
        sleeper = [sys.executable, "-c", "import time; time.sleep(600)"]
        child = subprocess.Popen(sleeper, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, start_new_session=True)
        self.do_say(f"Child: {child.pid}")

    def do_settings(self, _):
        self.do_say("Model: {model}, mode: {mode}".format(**self.chosen))

    def do_env(self, name):
        self.do_say(f"{name} is {os.environ.get(name, 'unset')}")


if __name__ == "__main__":
    if "--broken" in sys.argv:
        sys.exit("the fake agent cannot start")
    Agent(sys.argv[1:]).serve()
