"""Replies as streaming AI cards, from a template that the user made."""

import logging
import time
import uuid
from contextlib import suppress
from typing import Any

import msgspec
from aiohttp import ClientError
from msgspec import Struct

from tailtower.chat.channel import ChannelError, Incoming, Room
from tailtower.chat.channels.dingtalk.api import Api
from tailtower.chat.channels.dingtalk.stream import Frame
from tailtower.chat.faults import describe
from tailtower.model.newest import keep_newest

REST_SECONDS = 1800
KEPT_CARDS = 1000
TYPING, DONE = "2", "3"
_FAULTS = (ChannelError, ClientError, OSError)
logger = logging.getLogger(__name__)


class Click(Struct, rename="camel"):
    out_track_id: str
    user_id: str
    content: str


class Pressed(Struct):
    params: dict[str, Any] = {}


class ClickContent(Struct, rename="camel"):
    card_private_data: Pressed


class AiCards:
    def __init__(self, api: Api, template: str, variable: str) -> None:
        self._api, self._template, self._variable = api, template, variable
        self._rests_until = 0.0
        self._rooms: dict[str, Room] = {}

    async def send(self, room: Room, robot_code: str, text: str, card: str) -> str | None:
        """The id by which a reply would name it, or None if the text must go as a plain message."""
        if time.monotonic() < self._rests_until:
            return None
        carrier = None
        try:
            carrier = await self._deliver(room, robot_code, card)
            await self._stream(card, text, failed=False)
        except _FAULTS as error:
            logger.warning("dingtalk: plain messages for half an hour, as a card failed: %s", describe(error))
            self._rests_until = time.monotonic() + REST_SECONDS
            if carrier:
                with suppress(*_FAULTS):  # Or it would show as typing for ever.
                    await self._stream(card, "…", failed=True)
            return None
        keep_newest(self._rooms, card, room, KEPT_CARDS)
        # The text has arrived, so a failure here must not send it again.
        with suppress(*_FAULTS):
            done = {"cardParamMap": {self._variable: text, "flowStatus": DONE}}
            await self._api.call("PUT", "/v1.0/card/instances", {"outTrackId": card, "cardData": done})
        return carrier

    def click(self, frame: Frame) -> Incoming | None:
        """A template's button counts as typing its `says` parameter."""
        click = msgspec.json.decode(frame.data, type=Click)
        says = msgspec.json.decode(click.content, type=ClickContent).card_private_data.params.get("says")
        if not (isinstance(says, str) and (room := self._rooms.get(click.out_track_id))):
            return None
        room = Room(room.platform, click.user_id, True) if room.direct else room
        return Incoming(room=room, key=frame.headers.message_id, sender=click.user_id, text=says, time=time.time())

    async def _deliver(self, room: Room, robot_code: str, card: str) -> str:
        where = (
            {"openSpaceId": f"dtv1.card//IM_ROBOT.{room.id}", "imRobotOpenDeliverModel": {"spaceType": "IM_ROBOT"}}
            if room.direct
            else {"openSpaceId": f"dtv1.card//IM_GROUP.{room.id}", "imGroupOpenDeliverModel": {"robotCode": robot_code}}
        )
        body = {
            "cardTemplateId": self._template,
            "outTrackId": card,
            "cardData": {"cardParamMap": {self._variable: "", "flowStatus": TYPING}},
            "callbackType": "STREAM",
            "imGroupOpenSpaceModel": {"supportForward": False},
            "imRobotOpenSpaceModel": {"supportForward": False},
            **where,
        }
        match await self._api.call("POST", "/v1.0/card/instances/createAndDeliver", body):
            case {"success": False} | {"result": {"deliverResults": [{"success": False}]}}:
                raise ChannelError("DingTalk did not deliver the card")
            case {"result": {"deliverResults": [{"carrierId": str(carrier)}]}} if carrier:
                return carrier
        return card

    async def _stream(self, card: str, text: str, failed: bool) -> None:
        body = {"outTrackId": card, "guid": str(uuid.uuid4()), "key": self._variable, "content": text}
        flags = {"isFull": True, "isFinalize": not failed, "isError": failed}
        if (await self._api.call("PUT", "/v1.0/card/streaming", body | flags)).get("success") is False:
            raise ChannelError("DingTalk did not fill the card")
