"""A model on loopback that says what the scripts tell it to."""

import json
import select
import threading
from contextlib import suppress
from dataclasses import dataclass
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

from tests.rig.script import Refusal, Script
from tests.rig.wire import FORMATS


@dataclass(eq=False)
class Request:
    headers: Message
    body: dict
    heard: str


class Model(ThreadingHTTPServer):
    """A request waits until its script has an answer, so a scenario is written in the order in which it happens.

    `asides` answer the requests that are no part of a conversation, such as for a title. The agents have this server
    as their proxy too: it forwards nothing, and notes the address in `outside`.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Exchange)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.scripts = []
        self.asides = set()
        self.waiting = []
        self.outside = []
        self.refused_quietly = set()
        self.closed = False
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def new_script(self):
        self.scripts.append(script := Script())
        return script

    def script_for(self, request):
        script = max(self.scripts, key=lambda script: script.last_cue_in(request))
        return script if script.last_cue_in(request) >= 0 else Script()

    def describe(self):
        lines = [f"not asked for: {answer}" for script in self.scripts for answer in script.answers]
        lines += [f"not answered: …{request.heard[-400:]!r}" for request in self.waiting]
        return "\n".join(lines) or "every request was answered and every answer asked for"

    def close(self):
        self.closed = True
        self.shutdown()
        self.server_close()


class Exchange(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def handle(self):
        with suppress(ConnectionError):
            super().handle()

    def refuse(self):
        if not self.path.startswith("/") and self.path not in self.server.refused_quietly:
            self.server.outside.append(self.path)
        self.send_error(404)

    do_CONNECT = do_GET = do_HEAD = refuse  # noqa: N815

    def do_POST(self):
        content = self.rfile.read(int(self.headers.get("content-length", 0)))
        wire = next((wire for wire in FORMATS if urlsplit(self.path).path.endswith(wire.PATH)), None)
        if wire is None or not self.path.startswith("/"):
            self.refuse()
            return
        body = json.loads(content)
        request = Request(self.headers, body, wire.heard(body))
        script = self.server.script_for(request)
        answer = next(filter(None, (aside(request) for aside in tuple(self.server.asides))), None)
        answer = answer or self.await_answer(script, request)
        if isinstance(answer, Refusal):
            self.begin(answer.status, "application/json")
            self.wfile.write(json.dumps(wire.error(answer)).encode())
        elif answer:
            self.send_reply(answer, *wire.stream(answer, body), script)

    def await_answer(self, script, request):
        script.requests.append(request)
        self.server.waiting.append(request)
        try:
            while not self.caller_left():
                with suppress(IndexError):
                    return script.answers.popleft()
            return None
        finally:
            self.server.waiting.remove(request)

    def send_reply(self, reply, content, closing, script):
        self.begin(200, "text/event-stream")
        self.wfile.write("".join(content).encode())
        if reply.ending == "stalled":
            script.stalled.set()
            while not self.caller_left():
                pass
        elif reply.ending != "dropped":
            self.wfile.write("".join(closing).encode())

    def begin(self, status, content_type):
        self.send_response(status)
        self.send_header("content-type", content_type)
        self.end_headers()

    def caller_left(self):
        # The request has been read whole, so the socket turns readable only by closing.
        return self.server.closed or bool(select.select([self.connection], [], [], 0.02)[0])
