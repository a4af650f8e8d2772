"""DingTalk's Stream gateway, session webhooks, robot API and AI cards."""

import asyncio
import json
import re
import time
import uuid
from urllib.parse import unquote

from aiohttp import web

from tests.chat.stand_ins.base import Said, StandIn
from tests.chat.stand_ins.screen import Screen

CLIENT_ID, SECRET = "dingmadeupclientid", "made-up-secret-for-the-dingtalk-stand-in"
TEMPLATE = "made-up-template.schema"
MESSAGES, CARD_CLICKS = "/v1.0/im/bot/messages/get", "/v1.0/card/instances/callback"
BUTTON = re.compile(r"\n\n\[([^\[\]\n]*)\]\(dtmd://dingtalkclient/sendMessage\?content=([\w%.~-]+)\)")
WEBHOOK_SECONDS = 90 * 60


def refusal(status, code):
    return web.json_response({"code": code, "message": "refused", "requestid": "1"}, status=status)


def old_answer(code=0, **more):
    return web.json_response({"errcode": code, "errmsg": "refused" if code else "ok", **more})


def frame(kind, topic, data):
    headers = {"topic": topic, "messageId": uuid.uuid4().hex, "contentType": "application/json"}
    headers["time"] = str(int(time.time() * 1000))
    return {"specVersion": "1.0", "type": kind, "headers": headers, "data": json.dumps(data)}


class DingTalk(StandIn):
    """`calls` has each request's path. `refusals[path]` are answers that it gives there first.

    A reply can name only a message that was sent unasked or as a card: a webhook tells no id.
    """

    platform = "dingtalk"
    owner, stranger, group, other_group = "manager4521", "0666", "cidTeam+7/a==", "cidOther+7/b=="
    faults = ("rate_limit", "server_error", "error_in_200", "expired_token", "expired_address")

    def __init__(self, **options):
        super().__init__(**options)
        self.calls, self.refusals, self.acknowledgements, self.topics = [], {}, [], []
        self.tokens, self.token_seconds, self.cards = set(), 7200, {}
        self._tickets, self._webhooks, self._media, self._unacknowledged = set(), {}, {}, {}

    def credentials(self):
        return {"client_id": CLIENT_ID, "client_secret": SECRET}

    def routes(self):
        posts = {
            "/v1.0/gateway/connections/open": self._open,
            "/v1.0/oauth2/accessToken": self._token,
            "/robot/sendBySession": self._webhook,
            "/media/upload": self._upload,
            "/v1.0/robot/oToMessages/batchSend": self._unasked,
            "/v1.0/robot/groupMessages/send": self._unasked,
            "/v1.0/card/instances/createAndDeliver": self._create_card,
        }
        puts = {"/v1.0/card/streaming": self._stream_card, "/v1.0/card/instances": self._update_card}
        return [
            web.get("/connect", self._noted(self._connect)),
            *(web.post(path, self._noted(handler)) for path, handler in posts.items()),
            *(web.put(path, self._noted(handler)) for path, handler in puts.items()),
        ]

    def message(self, said: Said, **more):
        """A field given as None is left out."""
        session = uuid.uuid4().hex
        self._webhooks[session] = said.group or said.sender
        data = {
            "msgId": f"msg{next(self.numbers)}==",
            "msgtype": "text",
            "text": {"content": f" {said.text}" if said.group else said.text},
            "conversationId": said.group or f"cidWith{said.sender}==",
            "conversationType": "2" if said.group else "1",
            "senderStaffId": said.sender,
            "senderId": "$:LWCP_v1:$opaque",
            "senderNick": "Someone",
            "senderCorpId": "dingcorp",
            "chatbotCorpId": "dingcorp",
            "robotCode": CLIENT_ID,
            "isInAtList": bool(said.group) or None,
            "createAt": int(said.time * 1000),
            "sessionWebhook": f"{self.url}/robot/sendBySession?session={session}",
            "sessionWebhookExpiredTime": int((said.time + WEBHOOK_SECONDS) * 1000),
        }
        if said.reply_to:
            data["text"] |= {"isReplyMsg": True, "repliedMsg": {"msgId": f"msg{next(self.numbers)}=="}}
            data["originalProcessQueryKey"] = said.reply_to.id
        return frame("CALLBACK", MESSAGES, {name: one for name, one in (data | more).items() if one is not None})

    def click(self, button, sender):
        """A tap on a link sends its text as the person's own message."""
        room = button.message.room
        return self.message(Said(button.value, sender, room if room.startswith("cid") else None, time.time(), None))

    def click_card(self, card, params, sender=None):
        content = json.dumps({"cardPrivateData": {"actionIds": ["1"], "params": params}})
        data = {"outTrackId": card, "userId": sender or self.owner, "corpId": "dingcorp", "content": content}
        self.push(frame("CALLBACK", CARD_CLICKS, data))

    def system(self, topic, data):
        self.call(self.deliver(frame("SYSTEM", topic, data)))

    async def deliver(self, event):
        """With no connection it is lost, as on the real platform."""
        if (socket := self.live_socket()) and (event["type"] == "SYSTEM" or event["headers"]["topic"] in self.topics):
            event = event | {"headers": event["headers"] | {"messageId": uuid.uuid4().hex}}
            self._unacknowledged[event["headers"]["messageId"]] = event
            await socket.send_json(event)

    def _noted(self, handler):
        async def handle(request):
            self.calls.append(request.path)
            waiting = self.refusals.get(request.path)
            return waiting.pop(0) if waiting else await handler(request)

        return handle

    async def _open(self, request):
        body = await json_of(request)
        if (body["clientId"], body["clientSecret"]) != (CLIENT_ID, SECRET):
            return refusal(401, "authFailed")
        self.topics = [one["topic"] for one in body["subscriptions"] if one["type"] == "CALLBACK"]
        self._tickets.add(ticket := f"{uuid.uuid4()}+/=")
        return web.json_response({"endpoint": f"{self.socket_url}/connect", "ticket": ticket})

    async def _connect(self, request):
        self._tickets.remove(request.query["ticket"])
        socket = await self.accept(request)
        self.connections += 1
        async for text in self.frames(request, socket):
            answer = json.loads(text)
            event = self._unacknowledged.pop(answer["headers"]["messageId"])
            assert (answer["code"], answer["headers"]["contentType"]) == (200, "application/json"), answer
            assert isinstance(json.loads(answer["data"]), dict), answer
            self.acknowledgements.append(answer)
            self.acknowledged += event["type"] == "CALLBACK"
        return socket

    async def _token(self, request):
        body = await json_of(request)
        if (body["appKey"], body["appSecret"]) != (CLIENT_ID, SECRET):
            return refusal(400, "invalidClientIdOrSecret")
        self.tokens.add(token := uuid.uuid4().hex)
        return web.json_response({"accessToken": token, "expireIn": self.token_seconds})

    def _unauthorised(self, request):
        if self.takes("expired_token"):
            self.tokens.clear()
        if request.headers["x-acs-dingtalk-access-token"] not in self.tokens:
            return refusal(400, "InvalidAuthentication")
        return None

    async def _webhook(self, request):
        assert "x-acs-dingtalk-access-token" not in request.headers, "a webhook takes no token"
        # A webhook has no token, so one that is to expire is met in the send that follows.
        if self.takes("expired_address") or self._faults["expired_token"]:
            self._webhooks.pop(request.query["session"], None)
        if request.query["session"] not in self._webhooks:
            return old_answer(300001)
        if self.takes("rate_limit") or self.takes("error_in_200"):
            return old_answer(130101)
        if self.takes("server_error"):
            return web.Response(status=502, text="<html>Bad Gateway</html>")
        if len(await request.read()) > 20_000:
            return old_answer(460101)
        body = await json_of(request)
        assert body["msgtype"] == "markdown"
        self._show(self._webhooks[request.query["session"]], body["markdown"], body)
        return old_answer()

    async def _unasked(self, request):
        if (refused := self._unauthorised(request)) is not None:
            return refused
        body, direct = await json_of(request), "oToMessages" in request.path
        if self.takes("rate_limit"):
            return refusal(403, "Forbidden.AccessDenied.QpsLimitForAppkeyAndApi")
        if self.takes("server_error"):
            return refusal(500, "system.error")
        if self.takes("error_in_200"):
            return web.json_response({"flowControlledStaffIdList": body["userIds"]}) if direct else old_answer(130101)
        if len(await request.read()) > (20_000 if direct else 15_000):
            return refusal(400, "invalidParameter.msgParam.tooLong")
        (room,) = body["userIds"] if direct else [body["openConversationId"]]
        assert body["robotCode"] == CLIENT_ID
        assert room.startswith("cid") != direct, f"{room} is not that kind of id"
        content = json.loads(body["msgParam"])
        if body["msgKey"] == "sampleImageMsg":
            sent = self.record(room, wire=body, image=self._media[content["photoURL"]])
        else:
            assert body["msgKey"] == "sampleMarkdown"
            sent = self._show(room, content, body)
        return web.json_response({"processQueryKey": sent.id, "invalidStaffIdList": []})

    def _show(self, room, markdown, wire):
        assert markdown["title"].strip(), "a title is required"
        text = BUTTON.sub("", markdown["text"])
        buttons = [(label, unquote(says)) for label, says in BUTTON.findall(markdown["text"])]
        return self.record(room, screen(text), wire, buttons)

    async def _upload(self, request):
        if request.query["access_token"] not in self.tokens:
            return old_answer(40014)
        form = await request.post()
        assert (request.query.get("type") or form["type"]) == "image"
        with form["media"].file as file:
            self._media[media_id := f"@media{next(self.numbers)}"] = await asyncio.to_thread(file.read)
        return old_answer(media_id=media_id)

    async def _create_card(self, request):
        if (refused := self._unauthorised(request)) is not None:
            return refused
        body = await json_of(request)
        if body["cardTemplateId"] != TEMPLATE:
            return refusal(400, "param.templateNotExist")
        space, room = re.fullmatch(r"dtv1\.card//(IM_GROUP|IM_ROBOT)\.(.+)", body["openSpaceId"]).groups()
        if space == "IM_GROUP":
            assert body["imGroupOpenDeliverModel"]["robotCode"] == CLIENT_ID
        else:
            assert body["imRobotOpenDeliverModel"]["spaceType"] == "IM_ROBOT"
        assert body["callbackType"] == "STREAM"
        assert {"imGroupOpenSpaceModel", "imRobotOpenSpaceModel"} <= set(body)
        carrier = f"carrier{next(self.numbers)}"
        self.cards[body["outTrackId"]] = {"room": room, "carrier": carrier, "updates": [], **body["cardData"]}
        delivered = [{"spaceId": room, "spaceType": space, "success": True, "carrierId": carrier}]
        return web.json_response({"success": True, "result": {"deliverResults": delivered}})

    async def _stream_card(self, request):
        if (refused := self._unauthorised(request)) is not None:
            return refused
        body = await json_of(request)
        card = self.cards[body["outTrackId"]]
        assert body["isFull"], "Markdown must be sent whole"
        assert body["guid"] not in [one["guid"] for one in card["updates"]]
        card["updates"].append(body)
        if body["isFinalize"]:
            self.record(card["room"], screen(body["content"]), body, id=card["carrier"])
        return web.json_response({"success": True, "result": True})

    async def _update_card(self, request):
        body = await json_of(request)
        if (refused := self._unauthorised(request)) is not None:
            return refused
        self.cards[body["outTrackId"]] |= body["cardData"]
        return web.json_response({"success": True, "result": True})


async def json_of(request):
    assert request.content_type == "application/json"
    return await request.json()


def screen(markdown):
    """A line break alone does not break the line."""
    return Screen.of_markdown(markdown, soft_break=" ")
