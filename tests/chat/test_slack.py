"""What is particular to Slack."""

import pytest

from tailtower.model.chat import Code, Message
from tests.chat.stand_ins.base import Said
from tests.chat.stand_ins.slack import BOT, Slack


@pytest.fixture
def phone():
    with Slack() as stand_in:
        yield stand_in


@pytest.mark.parametrize(
    ("delivered", "typed"),
    [
        (f"<@{BOT}> /ai list", "/ai list"),
        ("send <@U7> &amp;lt; &lt;", "send <@U7> &lt; <"),
        ("open <http://main.py|main.py> <https://a.test/?a&amp;b>", "open main.py https://a.test/?a&b"),
        ("see <https://a.test|the docs>", "see the docs (https://a.test)"),
        ("`reject ABC234` too `wide`", "reject ABC234 too `wide`"),
    ],
)
def test_text_is_heard_as_it_was_typed(phone, link, delivered, typed):
    phone.push(phone.message(Said("", phone.owner, None, 1e9, None), text=delivered))
    assert link.hears(typed).sender == phone.owner


def test_edits_and_bots_are_left_out_and_a_forward_has_no_sender(phone, link):
    phone.say("confirm", subtype="message_changed")
    phone.say("confirm", type="app_mention", edited={"user": phone.owner})
    phone.say("confirm", bot_id="B1")
    phone.say("look", attachments=[{"is_share": True, "text": "confirm"}])
    assert link.heard == [link.hears("look")]
    assert link.heard[0].sender is None


def test_a_file_alone_is_heard_so_that_it_gets_an_answer(phone, link):
    phone.say("", subtype="file_share", files=[{"id": "F1"}])
    assert link.hears("").sender == phone.owner


def test_a_mention_that_comes_as_both_events_has_one_key(phone, link):
    phone.say("one", time=1e9)
    phone.say("two", time=1e9, type="app_mention")
    assert link.hears("one").key == link.hears("two").key


def test_the_prefix_comes_as_a_slash_command(phone, link):
    payload = {"command": "/ai", "text": "list", "user_id": phone.owner, "channel_id": phone.group, "trigger_id": "1"}
    phone.push({"type": "slash_commands", "payload": payload})
    assert link.hears("/ai list").room == link.room(phone.group)


def test_a_reply_stays_in_its_thread_and_has_no_preview(phone, link):
    link.send("first")
    phone.say("more", reply_to=phone.sent[0])
    link.send("second", link.hears("more"))
    assert {"thread_ts": phone.sent[0].id, "unfurl_links": False}.items() <= phone.sent[1].wire.items()


def test_refused_markup_goes_as_plain_text(phone, link):
    phone.fail("bad_markup")
    link.send(Message([Code("*a* <!here>")]))
    assert (phone.sent[0].text, phone.sent[0].wire["mrkdwn"]) == ("│ *a* <!here>", False)


def test_the_wait_that_a_rate_limit_asks_for_is_kept(phone, link):
    phone.fail("rate_limit")
    link.send("hello")
    assert link.waits == [1]


def test_it_reconnects_at_once_when_asked_to(phone, link):
    phone.ask_to_reconnect()
    phone.say("meanwhile")
    link.hears("meanwhile")
    assert link.waits == []
