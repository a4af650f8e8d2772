"""Each stand-in is checked with its platform's usual SDK, so that it does not only agree with tailtower's client."""

import asyncio
import io

import pytest
from yarl import URL

from tests.chat.stand_ins import discord, slack, telegram

PNG = b"\x89PNG\r\n\x1a\n"


def test_python_telegram_bot_understands_the_stand_in():
    from telegram import Bot, InlineKeyboardButton, InlineKeyboardMarkup, error

    async def converse(phone):
        async with Bot(telegram.TOKEN, base_url=f"{phone.url}/bot") as bot:
            keys = InlineKeyboardMarkup([[InlineKeyboardButton("Yes", callback_data="yes")]])
            sent = await bot.send_message(phone.owner, "<b>a</b> &lt;", parse_mode="HTML", reply_markup=keys)
            phone.say("hello", reply_to=phone.expect("^a <$"))
            phone.press(phone.sent[0].button("Yes"))
            said, pressed = await bot.get_updates()
            assert (said.message.text, said.message.reply_to_message.id) == ("hello", sent.id)
            assert (pressed.callback_query.data, pressed.effective_user.id) == ("yes", int(phone.owner))
            assert await pressed.callback_query.answer()
            assert await bot.get_updates(offset=pressed.update_id + 1) == ()
            await bot.send_photo(phone.owner, PNG)
            assert phone.expect_image().image == PNG
            phone.fail("rate_limit")
            with pytest.raises(error.RetryAfter):
                await bot.send_message(phone.owner, "again")

    with telegram.Telegram() as phone:
        asyncio.run(converse(phone))


def test_slack_sdk_understands_the_stand_in():
    from slack_sdk.errors import SlackApiError
    from slack_sdk.models.blocks import ActionsBlock, ButtonElement, MarkdownBlock
    from slack_sdk.socket_mode.aiohttp import SocketModeClient
    from slack_sdk.socket_mode.response import SocketModeResponse
    from slack_sdk.web.async_client import AsyncWebClient

    async def converse(phone):
        async def take(client, request):
            await client.send_socket_mode_response(SocketModeResponse(request.envelope_id))
            heard.put_nowait(request.payload)

        web, heard = AsyncWebClient(slack.TOKEN, base_url=f"{phone.url}/api/"), asyncio.Queue()
        client = SocketModeClient(slack.APP_TOKEN, web_client=web)
        client.socket_mode_request_listeners.append(take)
        try:
            await client.connect()
            phone.say("hello")
            assert (await heard.get())["event"]["text"] == "hello"
            buttons = ActionsBlock(elements=[ButtonElement(text="Yes", action_id="a", value="yes")])
            await web.chat_postMessage(channel=phone.group, text="a", blocks=[MarkdownBlock(text="**a**"), buttons])
            phone.press(phone.expect("^a$").button("Yes"))
            assert (await heard.get())["actions"][0]["value"] == "yes"
            await web.files_upload_v2(channel=phone.group, content=PNG, filename="a.png")
            assert phone.expect_image().image == PNG
            assert phone.acknowledged >= 1
            phone.fail("error_in_200")
            with pytest.raises(SlackApiError, match="internal_error"):
                await web.chat_postMessage(channel=phone.group, text="again")
        finally:
            await client.close()

    with slack.Slack() as phone:
        asyncio.run(asyncio.wait_for(converse(phone), 30))


@pytest.mark.filterwarnings("ignore::DeprecationWarning")  # discord.py's own, of audioop and aiohttp's timeouts.
def test_discord_py_understands_the_stand_in(monkeypatch):
    import discord as sdk

    async def converse(phone):
        intents = sdk.Intents(messages=True, guilds=True, message_content=True)
        async with sdk.Client(intents=intents, guild_ready_timeout=0.01) as client:
            await client.login(discord.TOKEN)
            connected = asyncio.create_task(client.connect())
            await client.wait_until_ready()
            phone.say("hello")
            said = await client.wait_for("message")
            assert (said.content, said.author.id, said.guild) == ("hello", int(phone.owner), None)
            buttons = sdk.ui.View().add_item(sdk.ui.Button(label="Yes", custom_id="yes"))
            await said.channel.send("**a**", view=buttons)
            phone.press(phone.expect("^a$").button("Yes"))
            pressed = await client.wait_for("interaction")
            assert (pressed.data["custom_id"], pressed.user.id) == ("yes", int(phone.owner))
            phone.ask_to_reconnect()
            await client.wait_for("resumed")
            await said.channel.send(file=sdk.File(io.BytesIO(PNG), "a.png"))
            assert phone.expect_image().image == PNG
        await connected

    with discord.Discord() as phone:
        monkeypatch.setattr(sdk.http.Route, "BASE", f"{phone.url}/api/v10")
        monkeypatch.setattr(sdk.gateway.DiscordWebSocket, "DEFAULT_GATEWAY", URL(f"{phone.socket_url}/gateway"))
        asyncio.run(asyncio.wait_for(converse(phone), 30))
