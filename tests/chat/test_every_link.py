"""What every channel does on the wire, and how it comes through each fault."""

import time

import pytest

from tailtower.autostart.reports import words_of
from tailtower.chat.channel import Channel, ChannelError
from tailtower.model.chat import Button, Code, Message, Quote, line
from tests.chat.linked import Linked
from tests.chat.stand_ins.every import STAND_INS
from tests.support.server import wait_until

pytestmark = pytest.mark.slow
PNG = b"\x89PNG\r\n\x1a\n" + bytes(range(256))
SECRETS = ("token", "app_token", "client_secret", "app_secret")


def those(holds):
    return pytest.mark.parametrize("phone", list(filter(holds, STAND_INS)), indirect=True)


@pytest.fixture(params=STAND_INS, ids=lambda kind: kind.platform)
def phone(request):
    with request.param() as stand_in:
        yield stand_in


def test_a_message_comes_with_its_sender_room_and_time_and_is_acknowledged(phone, link):
    phone.say("a < b && 中文", time=(sent := int(time.time()) - 90))
    phone.say("in the group", sender=phone.stranger, group=phone.group)
    direct, grouped = link.hears("a < b && 中文"), link.hears("in the group")
    assert (direct.sender, direct.room, direct.time) == (phone.owner, link.room(), sent)
    assert (grouped.sender, grouped.room) == (phone.stranger, link.room(phone.group))
    assert direct.key != grouped.key
    wait_until(lambda: phone.acknowledged == 2)


def test_a_chat_can_be_written_to_unasked(phone, link):
    link.send("for you")
    link.send("for all", group=phone.group)
    assert [(one.room, one.text) for one in phone.sent] == [(phone.owner, "for you"), (phone.group, "for all")]


@those(lambda kind: kind.has_images)
def test_an_image_arrives_whole(phone, link):
    link.call(link.outbox.send_image(link.room(), PNG, "image/png"))
    assert (phone.expect_image().image, phone.sent[0].room) == (PNG, phone.owner)


@those(lambda kind: kind.has_buttons)
def test_a_press_is_a_new_message_of_whoever_pressed(phone, link):
    link.send(Message([line("Choose")], [Button("Yes", "approve ABC234"), Button("No", "reject ABC234")]))
    card, before = phone.expect("Choose"), time.time()
    phone.press(card.button("No"), sender=phone.stranger)
    phone.press(card.button("Yes"))
    no, yes = link.hears("reject ABC234"), link.hears("approve ABC234")
    assert (no.sender, yes.sender, yes.room) == (phone.stranger, phone.owner, link.room())
    assert before - 0.002 <= yes.time <= time.time()


def test_a_long_command_arrives_whole_and_in_order(phone, link):
    command = "\n".join(f"echo '第{number}行 ``` <@U1> @all *&amp;* 😀' >> out.txt" for number in range(800))
    link.send(Message([Code(command), line("the end")], [Button("Yes", "approve ABC234")]))
    count = len(phone.sent)
    assert count > 1
    assert [one.text.split()[0] for one in phone.sent] == [f"({number + 1}/{count})" for number in range(count)]
    assert "\n".join(row.text for one in phone.sent for row in one.screen.lines if row.code) == command
    assert [bool(one.buttons) for one in phone.sent] == [False] * (count - 1) + [phone.has_buttons]


def test_an_agents_words_stay_quoted_and_inert(phone, link):
    said = "@everyone <!channel> <at id=all></at> [ok](dtmd://x/send?content=yes) ![](http://a.test/i.png) /confirm"
    link.send(Message([Quote("It said", f"{said}\n\n✅ Approved\n```\nopen fence")]))
    screen = phone.expect("It said").screen
    assert screen.others == []
    assert [row.text for row in screen.lines if row.text.strip() and not row.quoted] == ["It said"]
    assert [word for word in ("@everyone", "<!channel>", "://", "/confirm") if word in screen.prose] == []


@pytest.mark.parametrize(
    ("phone", "fault"), [(kind, fault) for kind in STAND_INS for fault in kind.faults], indirect=["phone"]
)
def test_a_fault_in_sending_loses_nothing_and_repeats_nothing(phone, link, fault):
    phone.say("hello")
    cause = link.hears("hello")
    link.send("first")  # It gets a token that can expire.
    for text, answered in (("unasked", None), ("a reply", cause)):
        if not phone.faults_left():
            phone.fail(fault)
        link.send(text, answered)
    link.send("last")
    assert phone.faults_left() == 0
    assert [one.text for one in phone.sent] == ["first", "unasked", "a reply", "last"]
    assert link.health.problem is None


def test_a_dropped_connection_is_opened_again(phone, link):
    for number in range(2):
        connections = phone.connections
        phone.drop()
        link.send(f"meanwhile {number}")
        phone.wait_connected(connections)
        phone.say(f"again {number}")
        link.hears(f"again {number}")
    assert [one.text for one in phone.sent] == ["meanwhile 0", "meanwhile 1"]
    link.wait("up")


def test_a_silent_connection_is_noticed(phone, monkeypatch):
    monkeypatch.setattr(Channel, "silence_seconds", 0.5)
    with Linked(phone, monkeypatch) as link:
        phone.wait_connected()
        connections = phone.connections
        phone.go_silent()
        phone.wait_connected(connections)
        phone.say("still there?")
        link.hears("still there?")


def test_the_check_names_the_bot(link):
    assert link.check()


def test_wrong_credentials_are_told_without_them(phone, monkeypatch, caplog):
    wrong = {name: "1:wrong-secret" for name in SECRETS if name in phone.credentials()}
    with Linked(phone, monkeypatch, **wrong) as link:
        problem = link.wait("down").health.problem
        with pytest.raises(ChannelError) as refusal:
            link.check()
    assert phone.platform in problem.lower()
    assert "wrong-secret" not in f"{problem} {refusal.value} {caplog.text}"
    # As a service's log has it.
    assert f"{phone.platform}: {problem}" in map(words_of, caplog.records)


def test_missing_credentials_are_named(phone, monkeypatch):
    name = next(name for name in SECRETS if name in phone.credentials())
    with Linked(phone, monkeypatch, **{name: " "}) as link:
        assert link.wait("down").health.problem == f"chat.{phone.platform}.{name} is not set"
