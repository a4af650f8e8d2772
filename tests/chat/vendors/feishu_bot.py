"""Answers with what lark-channel-sdk made of each message and click."""

import asyncio
import sys

from lark_channel import ChatQueueConfig, FeishuChannel, MediaSource, OutboundImage, SafetyConfig

url, app_id, secret = sys.argv[1:]
# With its queue, the SDK merges a group's messages.
channel = FeishuChannel(
    app_id=app_id, app_secret=secret, domain=url, safety=SafetyConfig(chat_queue=ChatQueueConfig(enabled=False))
)


def card(text):
    press = {"type": "callback", "value": {"says": "again"}}
    button = {"tag": "button", "text": {"tag": "plain_text", "content": "Again"}, "behaviors": [press]}
    return {"card": {"schema": "2.0", "body": {"elements": [{"tag": "markdown", "content": text}, button]}}}


async def on_message(message):
    if message.content_text == "image":
        await channel.send(message.chat_id, OutboundImage(source=MediaSource(kind="buffer", buffer=b"picture")))
        return
    seen = [message.content_text, message.sender_id, message.chat_type, f"mentioned={message.mentioned_bot}"]
    await channel.send(message.chat_id, card(" ".join(seen)), {"reply_to": message.message_id})


async def on_click(click):
    text = f"pressed {click.action.value['says']} on {click.message_id}"
    await channel.send(click.operator.open_id, {"text": text})


channel.on("message", on_message)
channel.on("cardAction", on_click)
asyncio.run(channel.connect())
