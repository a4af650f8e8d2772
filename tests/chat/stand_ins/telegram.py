"""Telegram's Bot API."""

import asyncio
import contextlib
import json
import re
import time

from aiohttp import web

from tests.chat.stand_ins.base import Said, StandIn
from tests.chat.stand_ins.screen import Screen
from tests.support.server import wait_until

TOKEN = "7000000001:made-up-token-for-the-stand-in-000"
BOT = {"id": 7000000001, "is_bot": True, "first_name": "Tower", "username": "tower_bot"}
TAG = re.compile(r'</?(?:b|i|code|pre|blockquote)>|<code class="language-[\w+-]+">|&(?:lt|gt|amp|quot);')


def refusal(code, description, status=None, **more):
    return web.json_response(
        {"ok": False, "error_code": code, "description": description, **more}, status=status or code
    )


def result(value):
    return web.json_response({"ok": True, "result": value})


def user(sender):
    return {"id": int(sender), "is_bot": False, "first_name": "Someone"}


def chat(room):
    return {"id": int(room), "type": "supergroup" if int(room) < 0 else "private"}


class Telegram(StandIn):
    platform = "telegram"
    faults = ("rate_limit", "server_error", "error_in_200", "bad_markup")

    def __init__(self, **options):
        super().__init__(**options)
        self.updates, self.answered, self.polls, self.holds_polls, self.lacks = [], [], 0, True, set()
        self._news, self._starting, self._swallows_poll = asyncio.Event(), True, False

    def credentials(self):
        return {"token": TOKEN}

    def routes(self):
        return [web.post("/bot{token}/{method}", self._method)]

    def message(self, said: Said, kind="message", **more):
        message = {"message_id": next(self.numbers), "date": int(said.time), "text": said.text}
        message |= {"chat": chat(said.group or said.sender), "from": user(said.sender)}
        if said.reply_to:
            message["reply_to_message"] = self._own(said.reply_to)
        return {"update_id": next(self.numbers), kind: message | more}

    def click(self, button, sender):
        query = {"id": str(next(self.numbers)), "from": user(sender), "chat_instance": "1", "data": button.value}
        return {"update_id": next(self.numbers), "callback_query": query | {"message": self._own(button.message)}}

    async def deliver(self, event):
        self.updates.append({"update": event, "given": False})
        self._news.set()

    def drop(self):
        """A long poll is the connection, so there must be one to cut."""
        wait_until(lambda: self.sockets)
        super().drop()

    def go_silent(self):
        self._swallows_poll = True

    def _own(self, sent):
        return {"message_id": int(sent.id), "date": int(time.time()), "chat": chat(sent.room), "from": BOT}

    async def _method(self, request):
        if request.match_info["token"] != TOKEN:
            return refusal(401, "Unauthorized")
        method, form = request.match_info["method"], dict(await request.post())
        self._starting |= method == "getMe"
        if method in self.lacks:
            return web.Response(status=404, text="404: Not Found")
        if method == "getUpdates":
            return await self._updates(request, form)
        if method == "answerCallbackQuery":
            self.answered.append(form["callback_query_id"])
            return result(True)
        if method in ("sendMessage", "sendPhoto", "sendDocument"):
            return self._fault() or (self._text(form) if method == "sendMessage" else self._image(form, method))
        return result(BOT) if method == "getMe" else refusal(404, "Not Found")

    async def _updates(self, request, form):
        offset, waiting = int(form.get("offset", 0)), len(self.updates)
        self.updates = [one for one in self.updates if not (one["given"] and one["update"]["update_id"] < offset)]
        self.acknowledged += waiting - len(self.updates)
        self.connections += self._starting
        self.polls, self._starting = self.polls + 1, False
        self.sockets.append(held := (request, None))
        try:
            if not self.updates and self.holds_polls:
                self._news.clear()
                with contextlib.suppress(TimeoutError):
                    await asyncio.wait_for(self._news.wait(), int(form.get("timeout", 0)))
            if self._swallows_poll:
                self._swallows_poll = False
                await asyncio.Event().wait()
        finally:
            self.sockets = [one for one in self.sockets if one is not held]
        for one in self.updates:
            one["given"] = True
        return result([one["update"] for one in self.updates])

    def _fault(self):
        if self.takes("rate_limit"):
            return refusal(429, "Too Many Requests: retry after 1", parameters={"retry_after": 1})
        if self.takes("server_error"):
            return web.Response(status=502, text="<html>Bad Gateway</html>", content_type="text/html")
        return refusal(500, "Internal Server Error", status=200) if self.takes("error_in_200") else None

    def _text(self, form):
        text, marked = form["text"], form.get("parse_mode") == "HTML"
        if marked and self.takes("bad_markup"):
            return refusal(400, "Bad Request: can't parse entities: Unsupported start tag at byte offset 0")
        assert not (marked and re.search("[<>&]", TAG.sub("", text))), "can't parse entities"
        screen = Screen(text) if marked else Screen.of_plain(text)
        assert screen.text.strip(), "message text is empty"
        assert len(screen.text.encode("utf-16-le")) <= 2 * 4096, "message is too long"
        keys = [key for row in json.loads(form.get("reply_markup", "{}")).get("inline_keyboard", ()) for key in row]
        assert all(key["text"] and 0 < len(key["callback_data"].encode()) <= 64 for key in keys), "BUTTON_DATA_INVALID"
        sent = self.record(form["chat_id"], screen, form, [(key["text"], key["callback_data"]) for key in keys])
        return result(self._own(sent) | {"text": screen.text})

    def _image(self, form, method):
        upload = form["photo" if method == "sendPhoto" else "document"]
        with upload.file as file:
            image = file.read()
        if method == "sendPhoto" and len(image) > 10 << 20:
            return refusal(400, "Bad Request: file is too big")
        return result(self._own(self.record(form["chat_id"], wire=form, image=image)))
