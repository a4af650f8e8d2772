"""Slack's Web API and Socket Mode."""

import html
import json
import re
import time

from aiohttp import web

from tests.chat.stand_ins.base import StandIn
from tests.chat.stand_ins.screen import Screen

TOKEN, APP_TOKEN, BOT = "xoxb-made-up", "xapp-made-up", "U0BOT"


def ok(**fields):
    return web.json_response({"ok": True, **fields})


def failure(error, **options):
    return web.json_response({"ok": False, "error": error}, **options)


def channel_of(room):
    return f"D{room[1:]}" if room.startswith("U") else room


def room_of(channel):
    return f"U{channel[1:]}" if channel.startswith("D") else channel


class Slack(StandIn):
    platform = "slack"
    owner, stranger, group, other_group = "U42", "U666", "C1001", "C1002"
    faults = ("rate_limit", "server_error", "error_in_200", "bad_markup")

    def __init__(self, **options):
        super().__init__(**options)
        self.unacknowledged, self._tickets, self._uploads = {}, set(), {}

    def credentials(self):
        return {"token": TOKEN, "app_token": APP_TOKEN, "api_url": f"{self.url}/api/"}

    def routes(self):
        return [
            web.post("/api/{method}", self._method),
            web.get("/link/", self._link),
            web.post("/upload/{id}", self._upload),
        ]

    def message(self, said, **more):
        event = {"type": "message", "user": said.sender, "ts": f"{said.time:.6f}"}
        event |= {"channel": channel_of(said.group or said.sender), "channel_type": "channel" if said.group else "im"}
        event |= {"text": html.escape(said.text, quote=False)} | (
            {"thread_ts": said.reply_to.id} if said.reply_to else {}
        )
        payload = {"type": "event_callback", "event_id": f"Ev{next(self.numbers)}", "event": event | more}
        return {"type": "events_api", "payload": payload, "retry_attempt": 0}

    def click(self, button, sender):
        action = {"type": "button", "action_id": "a", "value": button.value, "action_ts": f"{time.time():.6f}"}
        payload = {"type": "block_actions", "user": {"id": sender}, "actions": [action]}
        payload |= {"channel": {"id": channel_of(button.message.room)}, "message": {"ts": button.message.id}}
        return {"type": "interactive", "payload": payload}

    async def deliver(self, event):
        """Each delivery has an envelope of its own. One that is not acknowledged goes to the next connection."""
        envelope = event | {"envelope_id": f"envelope-{next(self.numbers)}", "accepts_response_payload": False}
        self.unacknowledged[envelope["envelope_id"]] = envelope
        if (socket := self.live_socket()) is not None:
            await socket.send_json(envelope)

    def ask_to_reconnect(self):
        self.call(self.live_socket().send_json({"type": "disconnect", "reason": "refresh_requested"}))

    async def _link(self, request):
        self._tickets.remove(request.query["ticket"])
        socket = await self.accept(request)
        for envelope in [{"type": "hello", "num_connections": 1}, *self.unacknowledged.values()]:
            await socket.send_json(envelope)
        self.connections += 1
        async for frame in self.frames(request, socket):
            self.acknowledged += bool(self.unacknowledged.pop(json.loads(frame)["envelope_id"], None))
        return socket

    async def _method(self, request):
        method = request.match_info["method"]
        if request.headers.get("Authorization") != f"Bearer {APP_TOKEN if method.startswith('apps.') else TOKEN}":
            return failure("invalid_auth")
        body = await request.json() if request.content_type == "application/json" else await request.post()
        fields = {**request.query, **body}
        match method:
            case "auth.test":
                return ok(user="tower", user_id=BOT, bot_id="B1", team_id="T1")
            case "apps.connections.open":
                self._tickets.add(ticket := f"ticket-{next(self.numbers)}")
                return ok(url=f"{self.socket_url}/link/?ticket={ticket}")
            case "chat.postMessage":
                return self._fault() or self._post(fields)
            case "conversations.open":
                return ok(channel={"id": channel_of(fields["users"])})
            case "files.getUploadURLExternal":
                assert fields["filename"]
                self._uploads[file := f"F{next(self.numbers)}"] = int(fields["length"])
                return self._fault() or ok(upload_url=f"{self.url}/upload/{file}", file_id=file)
            case "files.completeUploadExternal":
                assert fields["channel_id"][0] in "CGD", "channel_not_found"
                (file,) = json.loads(fields["files"])
                self.record(room_of(fields["channel_id"]), wire=fields, image=self._uploads.pop(file["id"]))
                return ok(files=[file])
        return failure("unknown_method")

    async def _upload(self, request):
        image, file = await request.read(), request.match_info["id"]
        assert len(image) == self._uploads[file]
        self._uploads[file] = image
        return web.Response(text=f"OK - {len(image)}")

    def _fault(self):
        if self.takes("rate_limit"):
            return failure("ratelimited", status=429, headers={"Retry-After": "1"})
        if self.takes("server_error"):
            return web.Response(status=503, text="Service Unavailable")
        return failure("internal_error") if self.takes("error_in_200") else None

    def _post(self, fields):
        blocks = {block["type"]: block for block in fields.get("blocks", ())}
        if blocks and self.takes("bad_markup"):
            return failure("invalid_blocks")
        markdown = blocks["markdown"]["text"] if blocks else ""
        assert len(markdown) <= 12_000, "msg_blocks_too_long"
        assert len(fields["text"]) <= 4000, "Slack would cut it"
        assert not re.search(r"(?<!\\)<[@#!]", markdown + fields["text"]), "a mention"
        buttons = blocks["actions"]["elements"] if "actions" in blocks else []
        assert len({one["action_id"] for one in buttons}) == len(buttons) <= 25, "invalid_blocks"
        assert all(0 < len(one["text"]["text"]) <= 75 for one in buttons), "invalid_blocks"
        screen = Screen.of_markdown(markdown) if blocks else Screen(fields["text"])
        pairs, ts = [(one["text"]["text"], one["value"]) for one in buttons], f"{time.time():.6f}"
        self.record(room_of(fields["channel"]), screen, fields, pairs, id=ts)
        return ok(channel=channel_of(fields["channel"]), ts=ts)
