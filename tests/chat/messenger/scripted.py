"""The rig's scripted model, with the whole answers that a client gets when it asks for no stream."""

import json

from tests.rig.model import Exchange, Model
from tests.rig.script import Call, Reply
from tests.rig.wire import anthropic, openai_chat, openai_responses
from tests.rig.wire.common import strings

KEY = "made-up-key-of-the-messenger"


class Scripted(Model):
    """One script answers every request, in order. With no answer left, a request hangs."""

    def __init__(self, tls=None):
        super().__init__()
        self.RequestHandlerClass, self.script, self.paths, self.tls = Whole, self.new_script(), [], tls
        self.requests = self.script.requests
        self.url = self.url.replace("http", "https") if tls else self.url

    def get_request(self):
        connection, address = super().get_request()
        return (self.tls.wrap_socket(connection, server_side=True) if self.tls else connection), address

    def script_for(self, request):
        return self.script

    def will(self, *answers):
        """Each is words, a call, a list of calls, or a refusal."""
        for one in answers:
            calls = one if isinstance(one, list) else [one] * isinstance(one, Call)
            self.script.add(Reply(one) if isinstance(one, str) else Reply(calls=tuple(calls)) if calls else one)

    def told(self, since=0):
        """Every string of every request."""
        return "\n".join(strings([request.body for request in self.requests[since:]]))

    def briefing(self):
        return json.loads(self.requests[-1].body["messages"][1]["content"])


def call(tool, **arguments):
    return Call(tool, arguments)


class Whole(Exchange):
    def do_POST(self):  # noqa: N802
        self.server.paths.append(self.path)
        super().do_POST()

    def end_headers(self):
        self.send_header("retry-after-ms", "5")
        super().end_headers()

    def send_reply(self, reply, content, closing, script):
        body = script.requests[-1].body
        assert not body.get("stream")
        shape = next(shape for end, shape in SHAPES.items() if self.path.partition("?")[0].endswith(end))
        self.begin(200, "application/json")
        self.wfile.write(json.dumps({"id": f"id_{reply.number}", "model": body["model"], **shape(reply)}).encode())


def _chat(reply):
    calls = [
        {"id": one.id, "type": "function", "function": {"name": one.tool, "arguments": json.dumps(one.arguments)}}
        for one in reply.calls
    ]
    message = {"role": "assistant", "content": reply.text, **({"tool_calls": calls} if calls else {})}
    choice = {"index": 0, "message": message, "finish_reason": "tool_calls" if calls else "stop"}
    return {"object": "chat.completion", "created": 1, "choices": [choice]}


def _responses(reply):
    words = [{"type": "output_text", "text": reply.text, "annotations": []}]
    output = [{"type": "message", "id": "msg", "role": "assistant", "status": "completed", "content": words}]
    calls = [
        {"type": "function_call", "call_id": one.id, "name": one.tool, "arguments": json.dumps(one.arguments)}
        for one in reply.calls
    ]
    return {"object": "response", "created_at": 1, "status": "completed", "output": output * bool(reply.text) + calls}


def _messages(reply):
    calls = [{"type": "tool_use", "id": one.id, "name": one.tool, "input": one.arguments} for one in reply.calls]
    return {
        "type": "message",
        "role": "assistant",
        "content": [{"type": "text", "text": reply.text}] * bool(reply.text) + calls,
        "stop_reason": "tool_use" if calls else "end_turn",
        "usage": {"input_tokens": 10, "output_tokens": 5},
    }


SHAPES = {openai_chat.PATH: _chat, openai_responses.PATH: _responses, anthropic.PATH: _messages}
