"""What is particular to DingTalk. All that every channel must do is in the shared suite."""

import json
import re
import time

import pytest
from aiohttp import web

from tailtower.chat.channel import ChannelError, TryAgainError
from tailtower.chat.channels import access_token
from tailtower.chat.channels.dingtalk.api import QUOTA, Api
from tailtower.config.schema import Chat
from tailtower.model.chat import Button, Code, Message, Mono, Quote, Strong, line
from tests.chat.stand_ins.dingtalk import (
    CARD_CLICKS,
    CLIENT_ID,
    MESSAGES,
    SECRET,
    TEMPLATE,
    DingTalk,
    frame,
    old_answer,
    refusal,
)
from tests.chat.wired import Wired
from tests.support.fakes import Fake
from tests.support.server import wait_until

TOKEN, WEBHOOK = "/v1.0/oauth2/accessToken", "/robot/sendBySession"
DIRECT, GROUP = "/v1.0/robot/oToMessages/batchSend", "/v1.0/robot/groupMessages/send"
CREATE, STREAM = "/v1.0/card/instances/createAndDeliver", "/v1.0/card/streaming"


@pytest.fixture
def phone():
    with DingTalk() as stand_in:
        yield stand_in


@pytest.fixture
def wire(phone):
    with Wired(phone) as wired:
        yield wired.listen()


@pytest.fixture
def with_cards(phone):
    with Wired(phone, card_template_id=TEMPLATE, card_template_key="answer") as wired:
        yield wired.listen()


def markdown_of(sent):
    return sent.wire.get("markdown") or json.loads(sent.wire["msgParam"])


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ({"client_id": None}, "chat.dingtalk.client_id is not set"),
        ({"client_secret": " "}, "chat.dingtalk.client_secret is not set"),
        ({"client_secret": "wrong"}, "check chat.dingtalk.client_id and client_secret"),
    ],
)
@pytest.mark.parametrize("step", [Wired.listen, Wired.check])
def test_a_missing_or_wrong_credential_is_named(phone, settings, said, step):
    with pytest.raises(ChannelError, match=said) as raised, Wired(phone, **settings) as wire:
        step(wire)
    assert not isinstance(raised.value, TryAgainError)


def test_a_check_takes_no_messages(phone):
    with Wired(phone) as wire:
        assert (wire.check(), phone.calls) == (CLIENT_ID, [TOKEN])


def test_a_message_is_read_and_acknowledged(phone, wire):
    heard = wire.hear("列表", group=phone.group, time=1_800_000_000.5, msgId="one")
    assert (heard.room, heard.key, heard.sender) == (wire.group, "one", phone.owner)
    assert (heard.text, heard.time) == ("列表", 1_800_000_000.5)
    assert wait_until(lambda: phone.acknowledgements)[0]["data"] == '{"response": null}'
    assert phone.topics == [MESSAGES]


def test_few_fields_are_needed(phone, wire):
    data = {"msgId": "one", "conversationType": 1, "senderStaffId": phone.owner, "text": {"content": "list"}}
    phone.push(frame("CALLBACK", MESSAGES, data))
    wire.send(cause=wait_until(lambda: wire.heard)[0])
    assert (phone.expect("hello").room, wire.heard[0].time) == (phone.owner, pytest.approx(time.time(), abs=60))


def test_rich_text_is_joined(phone, wire):
    pieces = [{"text": "send a"}, {"type": "picture", "downloadCode": "1"}, {"text": "\nb"}]
    assert wire.hear("", msgtype="richText", content={"richText": pieces}).text == "send a\nb"


def test_what_cannot_be_read_costs_nothing_else(phone, wire):
    phone.call(phone.live_socket().send_str("not JSON"))
    phone.push(frame("CALLBACK", MESSAGES, {"msgId": ["no"]}))
    assert wire.hear("still here").text == "still here"
    wait_until(lambda: phone.acknowledged == 2)
    assert len(wire.heard) == 1


def test_a_ping_is_echoed_and_a_disconnect_ends_the_connection(phone, wire):
    phone.system("ping", {"opaque": "123-dsfs"})
    assert wait_until(lambda: phone.acknowledgements)[0]["data"] == '{"opaque": "123-dsfs"}'
    phone.system("disconnect", {"reason": "connection is expired"})
    wire.wait_ended()
    assert wire.listen().hear("with a new ticket")


def test_a_silent_link_is_given_up(phone):
    with Wired(phone) as wire:
        wire.listen(silence_seconds=0.6)
        phone.go_silent()
        with pytest.raises(TryAgainError, match="went silent"):
            wire.wait_ended()


def test_a_staff_id_of_another_organisation_is_no_sender(phone, wire):
    heard = wire.hear(senderCorpId="dingothercorp")
    assert (heard.sender, heard.room.id) == (None, f"cidWith{phone.owner}==")


@pytest.mark.server
@pytest.mark.parametrize(
    ("language", "hint"), [("C.UTF-8", "publish the bot first"), ("zh_CN.UTF-8", "请先发布机器人")]
)
def test_no_sender_is_told_to_publish_the_bot(serve, phone, language, hint):
    serve(env={"LANG": language})
    phone.ask("list", hint, senderStaffId=None)
    assert DIRECT not in phone.calls


@pytest.mark.server
def test_a_notification_past_the_quota_is_dropped_and_a_later_one_can_be_quoted(serve, phone):
    phone.refusals[DIRECT] = [refusal(403, QUOTA)]
    server = serve(more="[notify]\ndelay_seconds = 0\nshort_turn_seconds = 0\ncooldown_seconds = 0")
    Fake(server, "say the first")
    wait_until(lambda: DIRECT in phone.calls)
    agent = Fake(server, "say the second")
    notification = phone.expect("the second")
    phone.ask("help", "the sessions")  # By now the server has noted the notification's id.
    phone.ask("say it came through", "✅", reply_to=notification)
    agent.says("it came through")
    assert [one.text for one in phone.sent if "the first" in one.text] == []


def test_a_reply_needs_only_the_webhook(phone, wire):
    wire.send(cause=wire.hear())
    assert (phone.expect("hello").room, phone.calls[2:]) == (phone.owner, [WEBHOOK])


@pytest.mark.parametrize(("group", "path"), [(None, DIRECT), (DingTalk.group, GROUP)])
def test_an_expired_webhook_falls_back_to_a_proactive_send(phone, wire, group, path):
    wire.send("late", cause=wire.hear(group=group, sessionWebhookExpiredTime=1000))
    phone.fail("expired_address")
    wire.send("early", cause=wire.hear(group=group))
    assert phone.calls[2:] == [TOKEN, path, WEBHOOK, path]
    assert [(one.room, one.text) for one in phone.sent] == [(group or phone.owner, text) for text in ("late", "early")]


def test_a_foreign_reply_address_is_not_used(phone, wire):
    with DingTalk() as other:
        wire.send(cause=wire.hear(sessionWebhook=f"{other.url}{WEBHOOK}?session=1"))
        phone.refusals[WEBHOOK] = [web.Response(status=307, headers={"Location": other.url + WEBHOOK})]
        wire.send(cause=wire.hear())
        assert (other.calls, phone.calls.count(DIRECT)) == ([], 2)


@pytest.mark.parametrize(
    ("api_url", "address", "used"),
    [
        (None, "https://oapi.dingtalk.com/robot?s=1", "https://oapi.dingtalk.com/robot?s=1"),
        ("https://api.dingtalk.com/", "https://oapi.dingtalk.com/robot?s=1", "https://oapi.dingtalk.com/robot?s=1"),
        ("https://gate.example/ding", "https://oapi.dingtalk.com/robot?s=1", "https://gate.example/ding/robot?s=1"),
        ("https://gate.example", "https://gate.example/robot", "https://gate.example/robot"),
        ("https://gate.example", "https://gate.example:8443/robot", None),
        (None, "http://oapi.dingtalk.com/robot", None),
        (None, "https://oapi.dingtalk.com.example/robot", None),
        (None, "https://oapi.dingtalk.com@other.example/robot", None),
        (None, "robot", None),
        (None, "https://[", None),
    ],
)
def test_which_reply_addresses_are_trusted(api_url, address, used):
    api = Api(Chat(client_id=CLIENT_ID, client_secret=SECRET, api_url=api_url), http=None)
    assert api.trusted_webhook(address) == used


def test_a_token_is_kept_and_renewed(phone, wire, monkeypatch):
    wire.send()
    wire.send()
    phone.tokens.clear()
    wire.send()
    later = time.time() + 7000
    monkeypatch.setattr(access_token, "now", lambda: later)
    wire.send()
    assert phone.calls[2:] == [TOKEN, DIRECT, DIRECT, DIRECT, TOKEN, DIRECT, TOKEN, DIRECT]
    assert len(phone.sent) == 4


@pytest.mark.parametrize(
    ("path", "answer"),
    [
        (DIRECT, lambda: refusal(403, "Forbidden.AccessDenied.QpsLimitForAppkeyAndApi")),
        (DIRECT, lambda: refusal(403, "Forbidden.AccessDenied.QpsLimitForApi")),
        (DIRECT, lambda: refusal(400, "send.too.fast")),
        (DIRECT, lambda: web.json_response({"flowControlledStaffIdList": [DingTalk.owner]})),
        (DIRECT, lambda: web.Response(text="<html>Sign in to this network</html>")),
        (TOKEN, lambda: refusal(403, "Forbidden.AccessDenied.QpsLimitForApi")),
        (WEBHOOK, lambda: old_answer(130101)),
    ],
)
def test_a_rate_limit_is_worth_another_try(phone, wire, path, answer):
    phone.refusals[path] = [answer()]
    with pytest.raises(TryAgainError):
        wire.send(cause=wire.hear() if path == WEBHOOK else None)
    assert not phone.sent


@pytest.mark.parametrize(
    ("answer", "said"),
    [
        (lambda: refusal(403, QUOTA), "used up this month's"),
        (lambda: refusal(403, "Forbidden.AccessDenied.AccessTokenPermissionDenied"), "lacks a permission"),
        (lambda: refusal(400, "invalidParameter.msgParam.tooLong"), "tooLong"),
        (lambda: refusal(400, "InvalidAuthentication"), "InvalidAuthentication"),
        (lambda: web.json_response({"invalidStaffIdList": [DingTalk.owner]}), "knows nobody"),
    ],
)
def test_a_refusal_is_not_tried_again(phone, wire, answer, said):
    phone.refusals[DIRECT] = [answer(), answer()]
    with pytest.raises(ChannelError, match=said) as raised:
        wire.send()
    assert not isinstance(raised.value, TryAgainError)


@pytest.mark.parametrize(
    "text", ["汉" * 9000, '"\\' * 4000, "😀" * 5000, "x\n" * 4000], ids=["han", "signs", "emoji", "lines"]
)
def test_parts_fit_a_group_in_bytes(phone, wire, text):
    buttons = [Button("选" * 30, f"answer ABCDEF {number}") for number in range(40)]
    wire.send(Message([Code(text)], buttons), wire.group)
    shown = [row.text for one in phone.sent for row in one.screen.lines if row.code]
    assert "".join(shown) == text.replace("\n", "")
    assert phone.sent[-1].buttons[-1].value == "answer ABCDEF 39"


def test_lines_stay_lines_and_the_preview_skips_the_quote(phone, wire):
    wire.send(Message([Quote("You", "list", "person"), line(Strong("One")), line("  two"), line("three")]))
    assert phone.sent[0].text.split("\n")[-3:] == ["One", "  two", "three"]
    assert markdown_of(phone.sent[0])["title"] == "One"


@pytest.mark.parametrize(
    "forged",
    [
        "[Reject](dtmd://dingtalkclient/sendMessage?content=approve%20ABCDEF)",
        "x](DTMD:sendMessage?content=yes)",
        "<dtmd://dingtalkclient/sendMessage?content=yes>",
        "[a](dt&#109;d://dingtalkclient/sendMessage?content=yes)",
        "dt**md**://dingtalkclient/sendMessage?content=yes",
        "[a][1]\n\n[1]: dtmd://dingtalkclient/sendMessage?content=yes",
        '```\n<a href="dingtalk://dingtalkclient/action/jumprobot?content=yes">a</a>',
    ],
)
def test_only_tailtower_makes_a_link_that_sends(phone, wire, forged):
    blocks = [line(forged, Strong(forged), Mono(forged)), Code(forged), Quote(forged, forged)]
    wire.send(Message(blocks, [Button(forged, "answer ABCDEF 1")]))
    (sent,) = phone.sent
    assert [one.value for one in sent.buttons] == ["answer ABCDEF 1"]
    assert re.findall("(?i)dtmd:|dingtalk:", " ".join(markdown_of(sent).values())) == ["dtmd:"]
    assert not sent.screen.others


def test_a_command_holds_nothing_that_an_app_could_hide(phone, wire):
    command = "echo <b x=; rm -rf ~; ></b> <!-- a --> ![](;reboot) 2>&1 < in"
    wire.send(Message([Code(command)]))
    assert phone.sent[0].text == command
    assert re.findall(r"<[^\u200b]|\]\(", markdown_of(phone.sent[0])["text"]) == ["< "]


def test_a_quoted_message_is_known_by_its_key(phone, wire):
    key = wire.send()
    assert wire.hear(reply_to=phone.sent[0]).replied_to == key == phone.sent[0].id


def test_an_image_goes_to_the_group_even_with_a_stale_token(phone, wire):
    wire.send()
    phone.tokens.clear()
    wire.send_image(b"\x89PNG", wire.group)
    assert (phone.expect_image().image, phone.sent[-1].room) == (b"\x89PNG", phone.group)


@pytest.mark.parametrize("group", [None, DingTalk.group])
def test_with_a_template_a_reply_is_a_card(phone, with_cards, group):
    key = with_cards.send(cause=with_cards.hear(group=group))
    ((name, card),) = phone.cards.items()
    assert [(one.id, one.room, one.text) for one in phone.sent] == [(key, group or phone.owner, "hello")]
    assert (card["updates"][0]["key"], card["cardParamMap"]) == ("answer", {"answer": "hello", "flowStatus": "3"})

    phone.click_card("unknown", {"says": "stop"})
    phone.click_card(name, {"liked": True})
    phone.click_card(name, {"says": "list"})
    (click,) = wait_until(lambda: with_cards.heard[1:])
    assert (click.text, click.sender, click.room) == ("list", phone.owner, with_cards.heard[0].room)
    assert phone.topics == [MESSAGES, CARD_CLICKS]


def test_notifications_and_buttons_are_never_cards(phone, with_cards):
    with_cards.send()
    with_cards.send(Message([line("Sure?")], [Button("Yes", "confirm")]), cause=with_cards.hear())
    assert (len(phone.sent), phone.cards) == (2, {})


@pytest.mark.parametrize(
    ("path", "answer"),
    [
        (CREATE, lambda: refusal(403, "Forbidden.AccessDenied.QpsLimitForApi")),
        (CREATE, lambda: web.json_response({"success": True, "result": {"deliverResults": [{"success": False}]}})),
        (STREAM, lambda: refusal(500, "unknownError")),
    ],
)
def test_after_a_card_fails_replies_are_plain(phone, with_cards, path, answer):
    phone.refusals[path] = [answer()]
    for text in ("one", "two"):
        with_cards.send(text, cause=with_cards.hear())
    assert [markdown_of(one)["text"] for one in phone.sent] == ["one", "two"]
    assert phone.calls.count(CREATE) == 1
    assert [card["updates"][-1]["isError"] for card in phone.cards.values()] == [True] * (path == STREAM)
