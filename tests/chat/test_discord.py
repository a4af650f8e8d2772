"""What is particular to Discord."""

import time

import pytest

from tailtower.model.chat import Button, Message, line
from tests.chat.linked import Linked
from tests.chat.stand_ins.discord import MESSAGE_CONTENT, Discord
from tests.support.server import wait_until


@pytest.fixture
def phone():
    with Discord() as stand_in:
        yield stand_in


@pytest.mark.parametrize("fault", ["drop", "ask_to_reconnect"])
def test_a_session_is_resumed_with_what_was_missed(phone, link, fault):
    phone.say("before")
    link.hears("before")
    getattr(phone, fault)()
    phone.say("meanwhile")
    phone.wait_connected(1)
    link.hears("meanwhile")
    assert ([one.text for one in link.heard], len(phone.identified), phone.resumed) == (["before", "meanwhile"], 1, 1)


def test_a_session_that_is_gone_is_begun_anew(phone, link):
    phone.forget_session()
    phone.drop()
    phone.wait_connected(1)
    assert (len(phone.identified), phone.resumed) == (2, 0)


def test_unanswered_heartbeats_end_the_connection(phone, monkeypatch):
    phone.heartbeat_ms = 100
    with Linked(phone, monkeypatch):
        wait_until(lambda: phone.heartbeats > 2)
        resumed, phone.answers_heartbeats = phone.resumed, False
        wait_until(lambda: phone.resumed > resumed)


def test_it_does_without_the_message_content_intent(phone, monkeypatch):
    phone.grants_content = False
    with Linked(phone, monkeypatch) as link:
        link.wait()
        assert [bool(intents & MESSAGE_CONTENT) for intents in phone.identified] == [True, False]


def test_a_final_close_code_is_final(phone, link):
    phone.close(4013)
    assert "4013" in link.wait("down").health.problem
    assert phone.connections == 1


def test_edits_and_bots_are_left_out_and_a_forward_has_no_sender(phone, link):
    phone.say("confirm", kind="MESSAGE_UPDATE")
    phone.say("confirm", author={"id": phone.owner, "bot": True})
    phone.say("confirm", webhook_id="5")
    phone.say("<@1> look", message_reference={"type": 1, "message_id": "5"})
    assert link.heard == [link.hears("look")]
    assert (link.heard[0].sender, link.heard[0].replied_to) == (None, None)


def test_a_file_alone_is_heard_so_that_it_gets_an_answer(phone, link):
    phone.say("", group=phone.group)  # As every message is without the intent for content.
    phone.say("", attachments=[{"id": "1"}])
    assert link.heard == [link.hears("")]
    assert link.heard[0].room.direct


def test_a_press_is_acknowledged_and_keeps_its_time_when_replayed(phone, link):
    link.send(Message([line("Choose")], [Button(str(n), f"answer ABC234 {n}") for n in range(30)]), group=phone.group)
    phone.push(phone.click(phone.sent[0].button("29"), phone.owner, ago=600))
    press = link.hears("answer ABC234 29")
    assert (press.sender, press.room) == (phone.owner, link.room(phone.group))
    assert press.time < time.time() - 599
    assert wait_until(lambda: phone.callbacks) == [6]


def test_a_rate_limit_is_kept_and_nothing_is_mentioned_or_previewed(phone, link):
    phone.fail("rate_limit")
    link.send("hello")
    assert link.waits == [0.3]
    assert {"allowed_mentions": {"parse": []}, "flags": 4}.items() <= phone.sent[0].wire.items()
