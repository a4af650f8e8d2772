"""The client's side of the Agent Client Protocol: JSON-RPC, one message a line."""

import itertools
import json
import threading
from contextlib import suppress


class AcpClient:
    def __init__(self, rig, child):
        self.rig = rig
        self.child = child
        self.ids = itertools.count(1)
        self.responses = {}
        self.permission_requests = []
        threading.Thread(target=self._listen, daemon=True).start()
        self.call("initialize", protocolVersion=1, clientCapabilities={})

    def begin(self, method, **params):
        self._send(id=(number := next(self.ids)), method=method, params=params)
        return number

    def response(self, number):
        return self.rig.until(lambda: self.responses.get(number), f"the response to ACP request {number}")

    def call(self, method, **params):
        response = self.response(self.begin(method, **params))
        assert "result" in response, f"{method}: {response}"
        return response["result"]

    def notify(self, method, **params):
        self._send(method=method, params=params)

    def decide(self, kind):
        request = self.rig.until(lambda: self.permission_requests, "a permission request").pop()
        option = next(option for option in request["params"]["options"] if option["kind"] == kind)
        self._send(id=request["id"], result={"outcome": {"outcome": "selected", "optionId": option["optionId"]}})

    def _send(self, **message):
        self.child.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self.child.stdin.flush()

    def _listen(self):
        # The pipe is closed under this thread at the end, and a kill may cut the last line.
        with suppress(ValueError):
            for message in map(json.loads, self.child.stdout):
                if message.get("method") == "session/request_permission":
                    self.permission_requests.append(message)
                elif "method" not in message:
                    self.responses[message["id"]] = message
