"""Answers with what dingtalk-stream made of each message."""

import os
import sys
import types

url, client_id, secret = sys.argv[1:]
os.environ["DINGTALK_OPENAPI_ENDPOINT"] = url  # It is read at import.

import dingtalk_stream as sdk  # noqa: E402
import requests  # noqa: E402

# Uploads go to a host that the SDK has no setting for.
sdk.stream.requests = types.SimpleNamespace(
    post=lambda address, **options: requests.post(address.replace("https://oapi.dingtalk.com", url), **options)
)


class Client(sdk.DingTalkStreamClient):
    def get_host_ip(self):
        """The SDK would open a socket towards a public address to learn it."""
        return "127.0.0.1"


class Bot(sdk.ChatbotHandler):
    async def process(self, callback):
        message = Bot.last = sdk.ChatbotMessage.from_dict(callback.data)
        text = message.text.content.strip()
        if text == "card":
            cards = sdk.AICardReplier(client, message)
            card = cards.create_and_deliver_card("made-up-template.schema", {"content": ""})
            cards.streaming(card, "content", "streamed", append=False, finished=True, failed=False)
            cards.finish(card, {"content": "streamed"})
        elif text == "upload":
            self.reply_markdown("Upload", client.upload_to_dingtalk(b"picture"), message)
        else:
            seen = [text, message.sender_staff_id, message.conversation_type, message.create_at]
            self.reply_markdown("Seen", " ".join(map(str, seen)), message)
        return sdk.AckMessage.STATUS_OK, "OK"


class Clicks(sdk.CallbackHandler):
    async def process(self, callback):
        click = sdk.CardCallbackMessage.from_dict(callback.data)
        says = click.content["cardPrivateData"]["params"]["says"]
        bot.reply_markdown("Click", f"{click.user_id} pressed {says} on {click.card_instance_id}", Bot.last)
        return sdk.AckMessage.STATUS_OK, "OK"


client, bot = Client(sdk.Credential(client_id, secret)), Bot()
client.register_callback_handler(sdk.ChatbotMessage.TOPIC, bot)
client.register_callback_handler(sdk.CallbackHandler.TOPIC_CARD_CALLBACK, Clicks())
client.start_forever()
