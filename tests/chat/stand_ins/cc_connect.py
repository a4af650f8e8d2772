"""A stand-in for the cc-connect program, with its `acp` agent and its QQ platform. It follows version 1.3.3.

It is strict about what tailtower must get right: its config, a key for each `send`, and each step of ACP.
"""

import argparse
import base64
import itertools
import json
import os
import queue
import re
import socket
import subprocess
import sys
import threading
import tomllib
from pathlib import Path

SILENCE = re.compile(r"(?:^|\s+|\*+)NO_REPLY\s*$", re.I)
SOCKET = "run/api.sock"


class Agent:
    """One child for each session key. Messages that come during a turn wait."""

    def __init__(self, project, key, post):
        self.project, self.key, self.post, self.prompts = project, key, post, queue.Queue()
        self.numbers = itertools.count(1)
        threading.Thread(target=self.run, daemon=True).start()

    def run(self):
        options = self.project["agent"]["options"]
        variables = {**os.environ, "CC_PROJECT": self.project["name"], "CC_SESSION_KEY": self.key}
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
        self.child = subprocess.Popen(options["cmd"], cwd=options["work_dir"], env=variables, **pipes)
        self.call("initialize", protocolVersion=1, clientCapabilities={}, clientInfo={"name": "cc-connect"})
        session = self.call("session/new", cwd=options["work_dir"], mcpServers=[])[0]["sessionId"]
        while True:
            prompt = [{"type": "text", "text": self.prompts.get()}]
            said = self.call("session/prompt", sessionId=session, prompt=prompt)[1] or "(empty response)"
            said = SILENCE.sub("", said)
            for start in range(0, len(said), 4000):
                self.post(self.key, said[start : start + 4000])

    def call(self, method, **params):
        request = {"jsonrpc": "2.0", "id": next(self.numbers), "method": method, "params": params}
        print(json.dumps(request), file=self.child.stdin, flush=True)
        said = ""
        while (message := json.loads(self.child.stdout.readline())).get("id") != request["id"]:
            said += message["params"]["update"]["content"]["text"]
        return message["result"], said


class Gateway:
    def __init__(self, path):
        from websockets.sync.client import connect

        config = tomllib.loads(Path(path).read_text("utf-8"))
        (self.project,) = config["projects"]
        assert self.project["agent"]["type"] == "acp"
        self.options, self.agents, self.echoes = self.project["platforms"][0]["options"], {}, {}
        headers = {"Authorization": f"Bearer {os.path.expandvars(self.options['token'])}"}
        try:
            self.link = connect(self.options["ws_url"], additional_headers=headers, legacy=True)
        except Exception as error:
            sys.exit(f'level=ERROR msg="qq: ws connect failed ({self.options["ws_url"]}): {error}"')
        (address := Path(config["data_dir"], SOCKET)).parent.mkdir(parents=True, exist_ok=True)
        address.unlink(missing_ok=True)
        api = socket.create_server(str(address), family=socket.AF_UNIX)
        threading.Thread(target=self.serve, args=(api,), daemon=True).start()

    def listen(self):
        for event in map(json.loads, self.link):
            if "echo" in event:
                self.echoes.pop(event["echo"]).put(event["retcode"])
            elif self.options.get("allow_from", "") in ("", "*") or self.allows(event["user_id"]):
                self.hear(event["user_id"], event.get("group_id"), event["message"][0]["data"]["text"].strip())

    def allows(self, user):
        return str(user) in self.options["allow_from"].split(",")

    def hear(self, user, group, text):
        shared = self.options.get("share_session_in_channel")
        key = f"qq:{user}" if not group else f"qq:g:{group}" if shared else f"qq:{group}:{user}"
        if text.startswith(("!", "/new", "/help", "/status", "/list")):
            said = "It is disabled." if self.project.get("disabled_commands") == ["*"] else "Done."
            threading.Thread(target=self.post, args=(key, said)).start()
            return
        if self.project.get("inject_sender"):
            text = f'[cc-connect sender_id={user} sender_name="Someone" platform=qq chat_id={group or user}]\n{text}'
        if key not in self.agents:
            self.agents[key] = Agent(self.project, key, self.post)
        self.agents[key].prompts.put(text)

    def post(self, key, message):
        """Whether the platform took it."""
        parts, echo, answer = key.split(":"), os.urandom(8).hex(), queue.Queue()
        group = parts[2] if parts[1] == "g" else parts[1] if len(parts) == 3 else None
        action, to = ("send_group_msg", {"group_id": group}) if group else ("send_private_msg", {"user_id": parts[1]})
        self.echoes[echo] = answer
        self.link.send(json.dumps({"action": action, "params": {**to, "message": message}, "echo": echo}))
        return answer.get() == 0

    def serve(self, api):
        while True:
            with api.accept()[0] as caller, caller.makefile("rw") as line:
                project, key, message = json.loads(line.readline())
                known = project == self.project["name"]
                said = (
                    f'project "{project}" not found'
                    if not known
                    else ""
                    if self.post(key, message)
                    else "qq: API error"
                )
                print(said, file=line)


def send(given):
    message = sys.stdin.read().strip() if given.stdin else None
    if given.image:
        message = [
            {"type": "image", "data": {"file": f"base64://{base64.b64encode(given.image.read_bytes()).decode()}"}}
        ]
    with socket.socket(socket.AF_UNIX) as api:
        if api.connect_ex(str(given.data_dir / SOCKET)):
            sys.exit("Error: cc-connect is not running (socket not found)")
        api.sendall(json.dumps([given.p, given.s, message]).encode() + b"\n")
        if said := api.makefile().readline().strip():
            sys.exit(f"Error: {said}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--version", action="version", version="cc-connect 1.3.3")
    parser.add_argument("--config")
    sending = parser.add_subparsers(dest="command").add_parser("send")
    for name, kind in (("-p", str), ("-s", str), ("--data-dir", Path)):
        sending.add_argument(name, type=kind, required=True)
    sending.add_argument("--stdin", action="store_true")
    sending.add_argument("--image", type=Path)
    arguments = parser.parse_args()
    send(arguments) if arguments.command else Gateway(arguments.config).listen()
