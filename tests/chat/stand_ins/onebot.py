"""QQ, as cc-connect reaches it: a OneBot 11 server with a forward WebSocket."""

import base64
import json

from aiohttp import web

from tests.chat.stand_ins.base import StandIn
from tests.chat.stand_ins.screen import Screen


class OneBot(StandIn):
    platform = "cc_connect"
    owner, stranger, group, other_group = "42", "666", "1001", "1002"
    faults = ("server_error",)
    token = "made-up-onebot-token"

    def settings(self, **changes):
        return {"allow": [f"qq:{self.owner}"], "groups": [f"qq:{self.group}"], "prefix": "ai", **changes}

    def routes(self):
        return [web.get("/{path:.*}", self.connect)]

    async def connect(self, request):
        if request.headers.get("Authorization") != f"Bearer {self.token}":
            raise web.HTTPUnauthorized
        socket = await self.accept(request)
        self.connections += 1
        async for frame in self.frames(request, socket):
            call = json.loads(frame)
            code = self.carry_out(call["action"], call.get("params"))
            await socket.send_json({"status": "ok", "retcode": code, "data": {"user_id": 7}, "echo": call["echo"]})
        return socket

    def carry_out(self, action, params):
        if not action.startswith("send_"):
            return 0
        if self.takes("server_error"):
            return 1200
        room, message = params["group_id" if action == "send_group_msg" else "user_id"], params["message"]
        if isinstance(message, str):
            assert "[CQ:" not in message, "QQ would obey this"
            self.record(room, Screen.of_plain(message), message)
        else:
            self.record(room, image=base64.b64decode(message[0]["data"]["file"].removeprefix("base64://")))
        return 0

    def message(self, said):
        return {
            "post_type": "message",
            "message_type": "group" if said.group else "private",
            "message_id": next(self.numbers),
            "user_id": int(said.sender),
            "time": int(said.time),
            "message": [{"type": "text", "data": {"text": said.text}}],
        } | ({"group_id": int(said.group)} if said.group else {})

    async def deliver(self, event):
        await self.live_socket().send_json(event)
