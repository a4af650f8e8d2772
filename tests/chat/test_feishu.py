"""What is particular to Feishu. All that every channel must do is in the shared suite."""

import contextlib
import json

import pytest
from aiohttp import web
from hypothesis import given, settings
from hypothesis import strategies as st

from tailtower.chat.channel import ChannelError, TryAgainError
from tailtower.chat.channels.feishu import connection
from tailtower.chat.channels.feishu.frames import Frame, Joiner
from tailtower.model.chat import Button, Code, Message, Mono, Quote, line
from tests.chat.stand_ins.feishu import Feishu, answer, envelope
from tests.chat.wired import Wired
from tests.support.server import wait_until

ASKING = Message([line("Sure?")], [Button("Yes", "confirm ABCDEF")])
WORDS = st.sampled_from(["", "type", "汉字", "x" * 200])
seeded = settings(derandomize=True, deadline=None, database=None)


@pytest.fixture
def phone():
    with Feishu() as stand_in:
        yield stand_in


@pytest.fixture
def wire(phone):
    with Wired(phone) as wired:
        yield wired.listen()


@pytest.mark.parametrize(
    ("changes", "said"),
    [
        ({"app_id": None}, "chat.feishu.app_id is not set"),
        ({"app_id": None, "app_secret": ""}, "chat.feishu.app_id and chat.feishu.app_secret are not set"),
        ({"app_secret": "wrong"}, "check chat.feishu.app_id and app_secret"),
    ],
)
@pytest.mark.parametrize("step", [Wired.listen, Wired.check])
def test_a_missing_or_wrong_credential_is_named(phone, changes, said, step):
    with pytest.raises(ChannelError, match=said) as raised, Wired(phone, **changes) as wire:
        step(wire)
    assert not isinstance(raised.value, TryAgainError)


@pytest.mark.parametrize(
    ("status", "code", "kind", "said"),
    [
        ("514", "1000040350", ChannelError, "too many connections"),
        ("403", "0", ChannelError, "403"),
        ("514", "1", TryAgainError, "514"),
    ],
)
def test_a_refused_handshake_says_why(phone, status, code, kind, said):
    headers = {"Handshake-Status": status, "Handshake-Msg": "no", "Handshake-Autherrcode": code}
    phone.refusals["connect"] = [web.Response(headers=headers)]
    with Wired(phone) as wire, pytest.raises(ChannelError, match=said) as raised:
        wire.listen()
    assert type(raised.value) is kind


def test_a_pong_sets_the_pace_and_its_absence_ends_the_link(phone, monkeypatch):
    monkeypatch.setattr(connection, "SHORTEST_INTERVAL", 0)
    phone.ping_seconds, phone.pong = 120, {"PingInterval": 0.1}
    with Wired(phone) as wire:
        wire.listen()
        wait_until(lambda: phone.pings > 2)
        phone.pong = None
        with pytest.raises(TryAgainError, match="went silent"):
            wire.wait_ended()


def test_a_server_that_never_pongs_is_not_silent(phone, monkeypatch):
    monkeypatch.setattr(connection, "SHORTEST_INTERVAL", 0)
    phone.ping_seconds, phone.pong = 0.01, None
    with Wired(phone) as wire:
        wire.listen()
        wait_until(lambda: phone.pings > 5)
        assert wire.hear()


@pytest.mark.parametrize("order", [[0, 1], [2, 0, 1]])
def test_parts_are_joined_and_only_the_last_is_acknowledged(phone, wire, order):
    phone.order_of_parts = order
    assert wire.hear("汉字" * 500).text == "汉字" * 500
    assert [one.headers["seq"] for one in wait_until(lambda: phone.acknowledgements)] == [str(order[-1])]


def test_a_message_keeps_its_key_under_a_new_event_id(phone, wire):
    first = wire.hear(time=1_800_000_000.5)
    phone.redeliver()
    again = wait_until(lambda: wire.heard[1:])[0]
    assert (again.key, again.time) == (first.key, 1_800_000_000.5)


def test_what_is_no_persons_message_is_acknowledged_and_left(phone, wire):
    phone.call(phone.live_socket().send_bytes(b"\xff\xff"))
    phone.push(envelope("im.message.message_read_v1", {}))
    phone.push(envelope("im.message.receive_v1", {"message": 7}))
    phone.say("from a bot", author={"sender_id": {"open_id": phone.owner}, "sender_type": "app"})
    phone.say("anonymous", author={"sender_type": "user"})
    wait_until(lambda: phone.acknowledged == 4)
    assert [(one.text, one.sender) for one in wire.heard] == [("anonymous", None)]


def test_only_the_mention_of_the_bot_is_dropped(phone, wire):
    people = [{"key": "@_user_1", "id": {"open_id": "ou_bot"}}, {"key": "@_user_10", "id": "ou_x", "name": "Li"}]
    assert wire.hear("@_user_10 stop", group=phone.group, mentions=people).text == "@Li stop"


def test_it_works_without_the_bots_details(phone):
    phone.refusals["bot"] = [web.Response(status=404)]
    with Wired(phone) as wire:
        assert wire.listen().hear("/ai list", group=phone.group).text == "/ai list"
        assert wire.check() == "Tower"


def test_rich_text_is_read(phone, wire):
    lines = [[{"tag": "at", "user_id": "@_user_1"}, {"tag": "text", "text": " send a"}], [{"tag": "a", "text": "b"}]]
    content = json.dumps({"title": "", "content": lines})
    assert wire.hear(group=phone.group, message_type="post", content=content).text == "send a\nb"


@pytest.mark.parametrize("room", ["direct", "group"])
def test_a_click_is_said_by_whoever_pressed(phone, wire, room):
    wire.send(ASKING, getattr(wire, room))
    phone.press(phone.sent[0].button("Yes"))
    phone.press(phone.sent[0].button("Yes"), phone.stranger)
    wait_until(lambda: phone.acknowledged == 2)
    own, other = wire.heard
    assert (own.room, own.sender, own.text) == (getattr(wire, room), phone.owner, "confirm ABCDEF")
    assert (other.sender, other.room.id) == (phone.stranger, phone.stranger if room == "direct" else phone.group)
    assert own.key != other.key
    assert json.loads(phone.sent[0].wire["content"])["config"] == {"enable_forward": False}


def test_a_reply_is_attached_to_its_cause_while_that_exists(phone, wire):
    cause = wire.hear(group=phone.group)
    key = wire.send(cause=cause)
    assert phone.calls[-1] == f"/open-apis/im/v1/messages/{cause.key}/reply"
    assert wire.hear(reply_to=phone.sent[0]).replied_to == key
    phone.fail("expired_address")
    wire.send(cause=cause)
    assert (phone.calls[-1], phone.sent[1].room) == ("/open-apis/im/v1/messages", phone.group)


def test_a_try_whose_answer_was_lost_shows_once(phone, wire):
    phone.loses_answers = 1
    with pytest.raises(Exception, match="disconnected"):
        wire.send(key="same")
    assert [wire.send(key="same")] == [one.id for one in phone.sent]


def test_a_stale_token_is_renewed_for_an_upload(phone, wire):
    phone.tokens.clear()
    wire.send_image(b"\x89PNG", wire.group)
    assert (phone.expect_image().image, phone.sent[0].room, len(phone.tokens)) == (b"\x89PNG", phone.group, 1)


@pytest.mark.parametrize(
    ("code", "status", "seconds"), [(230020, 400, None), (230020, 200, None), (11232, 200, None), (99991400, 429, 7)]
)
def test_a_rate_limit_is_worth_another_try(phone, wire, code, status, seconds):
    phone.refusals["send"] = [answer(code, status, seconds and {"x-ogw-ratelimit-reset": str(seconds)})]
    with pytest.raises(TryAgainError) as raised:
        wire.send()
    assert raised.value.seconds == seconds


@pytest.mark.parametrize(
    ("code", "status", "said"), [(99991403, 429, "used up this month's"), (99991672, 400, "lacks a permission")]
)
def test_a_refusal_is_not_tried_again(phone, wire, code, status, said):
    phone.refusals["send"] = [answer(code, status)]
    with pytest.raises(ChannelError, match=said) as raised:
        wire.send()
    assert not isinstance(raised.value, TryAgainError)


@pytest.mark.parametrize("text", ["汉" * 30_000, '"\\' * 8000, "x\n" * 9000], ids=["han", "signs", "lines"])
def test_parts_fit_a_card_in_bytes(phone, wire, text):
    wire.send(Message([Code(text)], [Button("选" * 30, f"answer ABCDEF {number}") for number in range(40)]))
    shown = [row.text for one in phone.sent for row in one.screen.lines if row.code]
    assert "".join(shown) == text.replace("\n", "")


@pytest.mark.parametrize("refused", [0, 1], ids=["card", "text"])
def test_no_mention_or_table_gets_through(phone, wire, refused):
    mention, table = '<at id=all></at> <at user_id="all">all</at>', "| a | b |\n|---|---|\n| 1 | 2 |\n\n"
    phone.fail("bad_markup", refused)
    wire.send(Message([line(mention, Mono(mention)), Code(mention), Quote("Agent", table * 6 + mention)]))
    (sent,) = phone.sent
    assert (sent.text.count(mention), sent.screen.others) == (4, [])
    assert sent.wire["msg_type"] == ("text" if refused else "interactive")


@seeded
@given(st.integers(0, 2**64 - 1), st.dictionaries(WORDS, WORDS), st.binary(max_size=300))
def test_a_frame_survives_its_encoding(number, headers, payload):
    frame = Frame({1: number, 2: 0, 3: 5, 4: 1, 9: b"log"}, headers, payload)
    assert Frame.decode(frame.encode()) == frame


@seeded
@given(st.binary(max_size=40))
def test_any_bytes_are_a_frame_or_a_value_error(data):
    with contextlib.suppress(ValueError):
        frame = Frame.decode(data)
        assert Frame.decode(frame.encode()) == frame


def test_unfinished_events_do_not_pile_up():
    joiner = Joiner()

    def part(event, index):
        return joiner.whole(Frame({}, {"message_id": str(event), "sum": "2", "seq": str(index)}, b"x"))

    assert [part(event, 0) for event in range(100)] == [None] * 100
    assert (part(99, 1), part(0, 1)) == (b"xx", None)
    with pytest.raises(ValueError, match="no such part"):
        part(1, 2)
