"""Discord's REST API and gateway."""

import json
import time
from datetime import UTC, datetime

from aiohttp import web

from tests.chat.stand_ins.base import StandIn
from tests.chat.stand_ins.discord_markdown import to_html
from tests.chat.stand_ins.screen import Screen

TOKEN, GUILD, MESSAGE_CONTENT = "made.up.token", "77", 1 << 15
DIRECT = "9000"
"""Before a person's id, it makes their direct channel's."""


def reply(body, status=200, **headers):
    return web.Response(body=json.dumps(body).encode(), status=status, content_type="application/json", headers=headers)


def user(sender, **more):
    return {"id": sender, "username": f"user{sender}", "discriminator": "0", "avatar": None, **more}


BOT = user("1", bot=True, username="tower")
APPLICATION = {"id": "1", "name": "tower", "description": "", "icon": None, "verify_key": "", "flags": 0}
APPLICATION |= {"bot_public": False, "bot_require_code_grant": False, "owner": user("42")}


class Discord(StandIn):
    platform = "discord"
    group, other_group = "1001", "1002"

    def __init__(self, **options):
        super().__init__(**options)
        self.identified, self.resumed, self.callbacks, self.heartbeats = [], 0, [], 0
        self.heartbeat_ms, self.answers_heartbeats, self.grants_content = 41_250, True, True
        self._session, self._events, self._nonces, self._ready = None, [], {}, None

    def credentials(self):
        return {"token": TOKEN}

    def routes(self):
        def route(method, path, handler):
            async def authorised(request):
                if request.headers.get("Authorization") != f"Bot {TOKEN}":
                    return reply({"message": "401: Unauthorized", "code": 0}, 401)
                assert request.headers["User-Agent"].startswith("DiscordBot (")
                return await handler(request) if callable(handler) else reply(handler)

            return web.route(method, f"/api/v10{path}", authorised)

        return [
            route("GET", "/users/@me", BOT),
            route("GET", "/oauth2/applications/@me", APPLICATION),
            route("GET", "/gateway/bot", self._where),
            route("POST", "/users/@me/channels", self._open_direct),
            route("POST", "/channels/{channel}/messages", self._post),
            web.post("/api/v10/interactions/{id}/{token}/callback", self._callback),
            web.get("/{kind:gateway|resume}{slash:/?}", self._gateway),
        ]

    def message(self, said, kind="MESSAGE_CREATE", **more):
        message = self._message(said.group or said.sender, user(said.sender), said.text, said.time)
        if said.reply_to:
            message |= {"type": 19, "message_reference": {"type": 0, "message_id": said.reply_to.id}}
        return kind, message | more

    def click(self, button, sender, ago=0):
        place = self._place(button.message.room)
        who = {"member": {"user": user(sender)}} if "guild_id" in place else {"user": user(sender)}
        press = {"id": self._snowflake(time.time() - ago), "type": 3, "token": "press-token", "application_id": "1"}
        press |= {"version": 1, "attachment_size_limit": 10 << 20}
        return "INTERACTION_CREATE", press | place | who | {"data": {"custom_id": button.value, "component_type": 2}}

    async def deliver(self, event):
        """Discord has no acknowledgements. A session keeps its events, for a client that resumes."""
        self._events.append(frame := {"op": 0, "s": len(self._events) + 1, "t": event[0], "d": event[1]})
        self.acknowledged += event[0].endswith("_CREATE")
        if (socket := self.live_socket()) is not None and socket is self._ready:
            await socket.send_json(frame)

    def ask_to_reconnect(self):
        self.call(self.live_socket().send_json({"op": 7, "d": None}))

    def close(self, code):
        self.call(self.live_socket().close(code=code))

    def forget_session(self):
        self._session = None

    def _snowflake(self, at):
        return str(int((at - 1_420_070_400) * 1000) << 22 | next(self.numbers))

    def _place(self, room):
        in_group = room in (self.group, self.other_group)
        return {"channel_id": room, "guild_id": GUILD} if in_group else {"channel_id": DIRECT + room}

    def _message(self, room, author, text, at):
        message = {"id": self._snowflake(at), "author": author, "content": text, "type": 0, **self._place(room)}
        message |= {"timestamp": datetime.fromtimestamp(at, UTC).isoformat(), "edited_timestamp": None}
        message |= dict.fromkeys(("tts", "pinned", "mention_everyone"), False)
        return message | {name: [] for name in ("mentions", "mention_roles", "attachments", "embeds")}

    async def _gateway(self, request):
        assert (request.query["v"], request.query["encoding"]) == ("10", "json")
        socket = await self.accept(request)
        await socket.send_json({"op": 10, "d": {"heartbeat_interval": self.heartbeat_ms}})
        async for frame in self.frames(request, socket):
            op, data = (sent := json.loads(frame))["op"], sent["d"]
            self.heartbeats += op == 1
            if op == 1 and self.answers_heartbeats:
                await socket.send_json({"op": 11})
            elif op in (2, 6) and data["token"] != TOKEN:
                await socket.close(code=4004)
            elif op in (2, 6):
                await (self._identify if op == 2 else self._resume)(socket, data)
        if socket is self._ready and socket.close_code in (1000, 1001):
            self._session = None
        return socket

    async def _identify(self, socket, data):
        assert data["properties"]["os"]
        self.identified.append(data["intents"])
        if data["intents"] & MESSAGE_CONTENT and not self.grants_content:
            await socket.close(code=4014)
            return
        self._session, self._events, self._ready = f"session-{next(self.numbers)}", [], socket
        ready = {"user": BOT, "guilds": [], "session_id": self._session, "application": {"id": "1", "flags": 0}}
        await self.deliver(("READY", ready | {"resume_gateway_url": f"{self.socket_url}/resume"}))
        self.connections += 1

    async def _resume(self, socket, data):
        if data["session_id"] != self._session:
            await socket.send_json({"op": 9, "d": False})
            return
        for frame in self._events[data["seq"] :]:
            await socket.send_json(frame)
        self._ready, self.resumed = socket, self.resumed + 1
        await self.deliver(("RESUMED", {}))
        self.connections += 1

    async def _where(self, _):
        return reply({"url": f"{self.socket_url}/gateway", "shards": 1})

    async def _open_direct(self, request):
        person = str((await request.json())["recipient_id"])
        return reply({"id": DIRECT + person, "type": 1, "recipients": [user(person)]})

    async def _callback(self, request):
        assert request.match_info["token"] == "press-token"
        self.callbacks.append((await request.json())["type"])
        return web.Response(status=204)

    async def _post(self, request):
        channel, image = request.match_info["channel"], None
        assert channel.startswith(DIRECT) or channel in (self.group, self.other_group), "Unknown Channel"
        room = channel.removeprefix(DIRECT)
        if self.takes("rate_limit"):
            limited = {"message": "You are being rate limited.", "retry_after": 0.3, "global": False}
            return reply(limited, 429, **{"Retry-After": "1"})
        if request.content_type == "application/json":
            body = await request.json()
            assert 0 < len(body["content"].strip().encode("utf-16-le")) <= 2 * 2000, "Invalid Form Body"
        else:
            form = await request.post()
            with form["files[0]"].file as file:
                body, image = json.loads(form["payload_json"]), file.read()
        rows = [row["components"] for row in body.get("components", ())]
        assert max(map(len, [rows, *rows])) <= 5, "Invalid Form Body"
        buttons = [(one["label"], one["custom_id"]) for row in rows for one in row]
        assert all(len(label) <= 80 and len(value) <= 100 for label, value in buttons), "Invalid Form Body"
        assert len(str(body.get("nonce", ""))) <= 25, "Invalid Form Body"
        nonce = body.get("nonce") if body.get("enforce_nonce") else None
        if (message := self._nonces.get(nonce)) is None:
            message = self._message(room, BOT, body.get("content") or "", time.time())
            self.record(room, Screen(to_html(message["content"].strip())), body, buttons, image, message["id"])
            self._nonces |= {nonce: message} if nonce else {}
        # The worst kind: the message was posted, and only the answer is lost.
        return web.Response(status=502) if self.takes("server_error") else reply(message)
