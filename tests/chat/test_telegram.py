"""What is particular to Telegram."""

import time

import pytest

from tailtower.chat.channel import ChannelError
from tailtower.chat.channels import telegram
from tailtower.model.chat import Button, Code, Message, line
from tests.chat.linked import Linked
from tests.support.server import wait_until

BUTTONED = Message([line("Choose")], [Button("Yes", "confirm ABC234")])


@pytest.mark.parametrize(
    "fields",
    [
        {"forward_origin": {"type": "hidden_user", "date": 1, "sender_user_name": "A"}},
        {"via_bot": {"id": 5, "is_bot": True}},
        {"sender_chat": {"id": -1001}, "from": {"id": 1087968824, "is_bot": True}},
    ],
    ids=["forwarded", "through a bot", "anonymous admin"],
)
def test_words_that_are_not_the_senders_own_have_no_sender(phone, link, fields):
    phone.say("confirm", group=phone.group, **fields)
    assert link.hears("confirm").sender is None
    assert link.heard[0].no_sender_hint


def test_edits_bots_and_other_bots_commands_are_left_out(phone, link):
    phone.say("confirm", kind="edited_message")
    phone.say("confirm", **{"from": {"id": 42, "is_bot": True}})
    phone.say("/confirm@other_bot")
    phone.say(None, new_chat_members=[])
    phone.say("@Tower_Bot /ai list")
    assert link.heard == [link.hears("/ai list")]


def test_a_reply_stays_in_its_topic_and_has_no_preview(phone, link):
    phone.say("list", group=phone.group, is_topic_message=True, message_thread_id=7)
    link.send("here", link.hears("list"))
    assert {"message_thread_id": "7", "link_preview_options": '{"is_disabled": true}'}.items() <= phone.sent[
        0
    ].wire.items()


def test_refused_markup_goes_as_plain_text_with_its_buttons(phone, link):
    phone.fail("bad_markup")
    link.send(Message([Code("a <b>\n/confirm")], BUTTONED.buttons))
    (sent,) = phone.sent
    assert (sent.wire["text"], sent.wire.get("parse_mode")) == ("│ a <b>\n│ /\u200bconfirm", None)
    assert sent.button("Yes").value == "confirm ABC234"


def test_a_send_that_is_given_up_shows_in_the_links_health_until_one_succeeds(phone, link):
    phone.fail("server_error")
    with pytest.raises(ChannelError):
        link.call(link.outbox.send(link.room(), Message([Code("lost")]), patience=0))
    assert link.health.problem
    link.send("next")
    assert link.health.problem is None


def test_the_wait_that_a_rate_limit_asks_for_is_kept(phone, link):
    phone.fail("rate_limit")
    link.send("hello")
    assert link.waits == [1]


def test_a_press_that_waited_out_an_outage_is_as_old_as_the_outage(phone, link, monkeypatch):
    link.send(BUTTONED)
    monkeypatch.setattr(telegram, "LONG_OUTAGE_SECONDS", 0)
    before = time.time()
    phone.press(phone.sent[0].button("Yes"))
    assert link.hears("confirm ABC234").time < before
    wait_until(lambda: phone.answered)


def test_an_image_too_large_for_a_photo_goes_as_a_file(phone, link):
    link.call(link.outbox.send_image(link.room(), bytes(11 << 20), "image/png"))
    assert "document" in phone.expect_image().wire


def test_a_server_that_holds_no_poll_and_lacks_methods_will_do(phone, monkeypatch):
    phone.holds_polls, phone.lacks, began = False, {"getMe", "answerCallbackQuery"}, time.monotonic()
    with Linked(phone, monkeypatch) as link:
        link.send(BUTTONED)
        phone.press(phone.sent[0].button("Yes"))
        link.hears("confirm ABC234")
        wait_until(lambda: phone.polls > 6)
        assert phone.polls < 4 + (time.monotonic() - began) / telegram.SHORTEST_POLL_SECONDS
        assert link.health.state == "up"
