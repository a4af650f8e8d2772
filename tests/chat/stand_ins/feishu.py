"""Feishu's long connection and message API."""

import asyncio
import json
import re
import time
import uuid

from aiohttp import web

from tailtower.chat.channels.feishu.frames import Frame
from tests.chat.stand_ins.base import Said, StandIn
from tests.chat.stand_ins.screen import Screen

APP_ID, SECRET = "cli_madeupappid", "made-up-secret-for-the-feishu-stand-in"
BOT = {"open_id": "ou_bot", "app_name": "Tower", "activate_status": 2}
SERVICE = 33554678
MENTION = re.compile(r"<at\s")


def answer(code=0, status=200, headers=None, **more):
    return web.json_response({"code": code, "msg": "refused" if code else "ok", **more}, status=status, headers=headers)


def envelope(kind, event):
    header = {"event_id": uuid.uuid4().hex, "event_type": kind, "app_id": APP_ID, "tenant_key": "tenant", "token": ""}
    return {"schema": "2.0", "header": header | {"create_time": str(int(time.time() * 1000))}, "event": event}


def chat_of(room):
    return room.replace("ou_", "oc_with_")


class Feishu(StandIn):
    """`calls` has each request's path. `refusals[name]` are answers that the route of that name gives first.

    Its frames are written by tailtower's own code, which the vendor's SDK therefore checks too.
    """

    platform = "feishu"
    owner, stranger, group, other_group = "ou_owner", "ou_stranger", "oc_team", "oc_other"
    faults = ("rate_limit", "server_error", "error_in_200", "bad_markup", "expired_token", "expired_address")

    def __init__(self, **options):
        super().__init__(**options)
        self.calls, self.refusals, self.acknowledgements, self.pings = [], {}, [], 0
        self.tokens, self.token_seconds, self.ping_seconds, self.pong = set(), 7200, 120, {}
        self.order_of_parts, self.loses_answers = [0], 0
        self._rooms, self._images, self._by_uuid, self._unacknowledged = {}, {}, {}, {}

    def credentials(self):
        return {"app_id": APP_ID, "app_secret": SECRET}

    def routes(self):
        return [
            web.post("/callback/ws/endpoint", self._noted("endpoint", self._endpoint)),
            web.get("/ws/v2", self._noted("connect", self._connect)),
            web.post("/open-apis/auth/v3/tenant_access_token/internal", self._noted("token", self._token)),
            web.get("/open-apis/bot/v3/info", self._noted("bot", self._bot)),
            web.post("/open-apis/im/v1/messages", self._noted("send", self._send)),
            web.post("/open-apis/im/v1/messages/{id}/reply", self._noted("send", self._send)),
            web.post("/open-apis/im/v1/images", self._noted("upload", self._upload)),
        ]

    def message(self, said: Said, author=None, **more):
        """In a group it mentions the bot. `author` replaces the event's `sender`."""
        message = {
            "message_id": f"om_{next(self.numbers)}",
            "chat_id": said.group or chat_of(said.sender),
            "chat_type": "group" if said.group else "p2p",
            "message_type": "text",
            "create_time": str(int(said.time * 1000)),
            "content": json.dumps({"text": f"@_user_1 {said.text}" if said.group else said.text}),
        }
        if said.group:
            message["mentions"] = [{"key": "@_user_1", "id": {"open_id": BOT["open_id"]}, "name": BOT["app_name"]}]
        if said.reply_to:
            message["parent_id"] = message["root_id"] = said.reply_to.id
        self._rooms[message["message_id"]] = said.group or said.sender
        sender = author or {"sender_id": {"open_id": said.sender}, "sender_type": "user"}
        return envelope("im.message.receive_v1", {"sender": sender, "message": message | more})

    def click(self, button, sender):
        context = {"open_message_id": button.message.id, "open_chat_id": chat_of(button.message.room)}
        event = {"operator": {"open_id": sender}, "action": {"tag": "button", "value": button.value}}
        return envelope("card.action.trigger", event | {"context": context, "token": f"c-{uuid.uuid4().hex}"})

    def redeliver(self):
        """A message comes again under another event id."""
        if "message" in self._last["event"]:
            self._last = envelope(self._last["header"]["event_type"], self._last["event"])
        super().redeliver()

    async def deliver(self, event):
        payload, count, message_id = (
            json.dumps(event, ensure_ascii=False).encode(),
            len(self.order_of_parts),
            uuid.uuid4().hex,
        )
        size = -(-len(payload) // count)
        for index in self.order_of_parts if (socket := self.live_socket()) else ():
            headers = {"type": "event", "message_id": message_id, "trace_id": "1", "sum": str(count), "seq": str(index)}
            fields = {1: next(self.numbers), 2: 2**63 + 5, 3: SERVICE, 4: 1, 9: b"log"}
            frame = self._unacknowledged[message_id] = Frame(fields, headers, payload[index * size :][:size])
            await socket.send_bytes(frame.encode())

    def _noted(self, name, handler):
        async def handle(request):
            self.calls.append(request.path)
            waiting = self.refusals.get(name)
            return waiting.pop(0) if waiting else await handler(request)

        return handle

    async def _endpoint(self, request):
        body = await request.json()
        if (body["AppID"], body["AppSecret"]) != (APP_ID, SECRET):
            return answer(1000040345)
        config = {"ReconnectCount": -1, "ReconnectInterval": 120, "ReconnectNonce": 30}
        url = f"{self.socket_url}/ws/v2?device_id=7&service_id={SERVICE}&ticket={uuid.uuid4()}"
        return answer(data={"URL": url, "ClientConfig": config | {"PingInterval": self.ping_seconds}})

    async def _connect(self, request):
        assert {"device_id", "service_id", "ticket"} <= set(request.query)
        socket = await self.accept(request)
        self.connections += 1
        async for data in self.frames(request, socket):
            frame = Frame.decode(data)
            assert {1, 2, 3, 4} <= set(frame.fields), "a required field is missing"
            assert frame.fields[3] == SERVICE
            if frame.is_data:
                self._acknowledge(frame)
                continue
            assert frame.headers == {"type": "ping"}
            self.pings += 1
            if self.pong is not None:
                payload = json.dumps(self.pong).encode() if self.pong else b""
                await socket.send_bytes(Frame(frame.fields, {"type": "pong"}, payload).encode())
        return socket

    def _acknowledge(self, frame):
        last_part = self._unacknowledged.pop(frame.headers["message_id"])
        assert frame.fields == last_part.fields
        assert frame.headers == last_part.headers | {"biz_rt": str(int(frame.headers["biz_rt"]))}
        assert json.loads(frame.payload)["code"] == 200
        self.acknowledgements.append(frame)
        self.acknowledged += 1

    async def _token(self, request):
        body = await request.json()
        if (body["app_id"], body["app_secret"]) != (APP_ID, SECRET):
            return answer(10014)
        self.tokens.add(token := f"t-{uuid.uuid4().hex}")
        return answer(tenant_access_token=token, expire=self.token_seconds)

    def _knows(self, request):
        return request.headers["Authorization"].removeprefix("Bearer ") in self.tokens

    async def _bot(self, request):
        return answer(bot=BOT) if self._knows(request) else answer(99991663, 400)

    def _fault(self, request):
        if self.takes("expired_token"):
            self.tokens.clear()
        if not self._knows(request):
            return answer(99991663, 400)
        if self.takes("rate_limit"):
            return answer(99991400, 429, {"x-ogw-ratelimit-reset": "1"})
        if self.takes("server_error"):
            return web.Response(status=502, text="<html>Bad Gateway</html>")
        if "id" in request.match_info and self.takes("expired_address"):
            return answer(230011, 400)
        return answer(230020) if self.takes("error_in_200") else None

    async def _send(self, request):
        if (fault := self._fault(request)) is not None:
            return fault
        assert request.content_type == "application/json"
        body = await request.json()
        if "id" in request.match_info:
            room = self._rooms[request.match_info["id"]]
        else:
            room = body["receive_id"]
            assert room.startswith({"open_id": "ou_", "chat_id": "oc_"}[request.query["receive_id_type"]])
        kind, content, key = body["msg_type"], json.loads(body["content"]), body.get("uuid") or uuid.uuid4().hex
        assert len(key) <= 50
        if len(await request.read()) > (150_000 if kind == "text" else 30_000):
            return answer(230025, 400)
        if kind == "interactive" and self.takes("bad_markup"):
            return answer(230099, 400)
        if key not in self._by_uuid:
            message_id = f"om_{next(self.numbers)}"
            self._rooms[message_id] = room = room.replace("oc_with_", "ou_")
            self._by_uuid[key] = self.record(room, wire=body, id=message_id, **self._shown(kind, content))
        if self.loses_answers:
            self.loses_answers -= 1
            request.transport.abort()
        return answer(data={"message_id": self._by_uuid[key].id})

    def _shown(self, kind, content):
        if kind == "image":
            return {"image": self._images[content["image_key"]]}
        if kind == "text":
            assert not MENTION.search(content["text"]), "it mentions somebody"
            return {"screen": Screen.of_plain(content["text"])}
        assert (kind, content["schema"]) == ("interactive", "2.0")
        text, *buttons = content["body"]["elements"]
        assert (text["tag"], {one["tag"] for one in buttons} - {"button"}) == ("markdown", set())
        assert not MENTION.search(text["content"]), "it mentions somebody"
        pairs = [(one["text"]["content"], one["behaviors"][0]["value"]) for one in buttons]
        return {"screen": Screen.of_markdown(text["content"], soft_break=" "), "buttons": pairs}

    async def _upload(self, request):
        if not self._knows(request):
            return answer(99991663, 400)
        form = await request.post()
        assert form["image_type"] == "message"
        with form["image"].file as file:
            self._images[key := f"img_{next(self.numbers)}"] = await asyncio.to_thread(file.read)
        return answer(data={"image_key": key})
