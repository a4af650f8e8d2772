"""What a person can do on every platform, with a real server."""

import re
import time

import pytest

from tests.chat.serving import serving
from tests.chat.stand_ins.every import STAND_INS
from tests.conftest import make_home
from tests.support.fakes import Fake
from tests.support.server import run

pytestmark = pytest.mark.server
NO_NOTIFICATIONS = "[notify]\ndelay_seconds = 3600"
HELP = "the sessions"


@pytest.fixture(scope="module", params=STAND_INS, ids=lambda kind: kind.platform)
def shared(request, tmp_path_factory):
    """One server for each platform, since starting it takes longer than its tests."""
    with pytest.MonkeyPatch.context() as monkeypatch, request.param() as phone:
        home = make_home(tmp_path_factory.mktemp("chat") / "home", monkeypatch)
        with serving(home, phone, more=NO_NOTIFICATIONS) as server:
            yield phone, server, Fake(server, "say the secret plan"), home


@pytest.fixture
def phone(shared):
    return shared[0]


@pytest.fixture
def agent(shared):
    shared[2].expect(state="ready")
    return shared[2]


def card_for(phone, agent, command):
    agent.act("send", text=f"run {command}")
    agent.server.request_of(agent.id)
    card = phone.ask(f"status {agent.id}", r"approve \w{6}$")
    return card, card.text[-6:]


def decide(phone, button, card, code):
    if phone.has_buttons:
        phone.press(card.button(button))
    else:
        phone.say(f"{button.lower()} {code}")


def count(agent, kind, text):
    return sum(text in event["text"] for event in agent.server.events(agent.id) if event["kind"] == kind)


def answers_to(phone, act):
    """What is sent because of it. A later word is answered later, so there is no need to wait."""
    before, mark = len(phone.sent), f"mark-{next(phone.numbers)}"
    act()
    phone.ask(f"status {mark}", mark)
    return [one for one in phone.sent[before:] if mark not in one.text]


def test_a_word_is_answered_below_its_quote(phone, agent):
    answer = phone.ask("list", "the secret plan")
    assert answer.room == phone.owner
    assert answer.screen.lines[0][:2] == ("You: list", True)


def test_a_group_needs_the_prefix(phone, agent):
    assert answers_to(phone, lambda: phone.say("list", group=phone.group)) == []
    assert phone.ask("/ai list", "the secret plan", group=phone.group).room == phone.group


def test_a_group_that_is_not_listed_gets_only_its_id(phone, agent):
    answer = phone.ask("/ai list", "no access", group=phone.other_group)
    assert (answer.room, answer.text.split()[-1]) == (phone.other_group, phone.other_group)
    assert "secret" not in answer.text


def test_a_stranger_learns_only_their_id(phone, agent):
    answer = phone.ask("list", "no access", sender=phone.stranger)
    assert (answer.room, answer.text.split()[-1]) == (phone.stranger, phone.stranger)
    assert "secret" not in answer.text


def test_a_code_pairs_one_sender_once(phone, shared):
    elsewhere = {"env": {"HOME": str(shared[3]), "TAILTOWER_CONFIG_DIR": str(shared[3] / ".config" / "tailtower")}}
    code, newcomer = run("pair", **elsewhere).stdout.strip(), f"{phone.stranger}1"
    phone.ask(code, "Paired", sender=newcomer)
    assert phone.ask("help", HELP, sender=newcomer).room == newcomer
    phone.ask(code, "no access", sender=phone.stranger)
    run("pair", "--revoke", newcomer, **elsewhere)
    phone.ask("help", "no access", sender=newcomer)


def test_an_old_command_is_refused(phone, agent):
    phone.ask(f"send {agent.id} say too late", "over five minutes", time=time.time() - 400)
    assert count(agent, "prompt", "too late") == 0


def test_a_card_is_answered_by_its_owner_only_and_once(phone, agent):
    before = count(agent, "reply", "Outcome: once")
    card, code = card_for(phone, agent, "rm -r `ls` <build> && echo '*done*'")
    assert [row.text for row in card.screen.lines if row.code][0] == "rm -r `ls` <build> && echo '*done*'"  # noqa: RUF015
    phone.ask(f"approve {code}", "no access", sender=phone.stranger)
    assert agent.expect()["state"] == "needs_you"
    decide(phone, "Approve", card, code)
    phone.expect("✅")
    assert answers_to(phone, phone.redeliver) == []
    agent.expect(state="ready")
    assert count(agent, "reply", "Outcome: once") == before + 1


def test_a_long_card_has_its_code_in_the_last_part_only(phone, agent):
    command, before = "echo " + " ".join(f"第{number}个" for number in range(4000)), len(phone.sent)
    card, code = card_for(phone, agent, command)
    parts = phone.sent[before:]
    assert re.match(rf"\({len(parts)}/{len(parts)}\)", card.text)
    assert [f"approve {code}" in one.text for one in parts] == [False] * (len(parts) - 1) + [True]
    assert command in "".join(row.text for one in parts for row in one.screen.lines if row.code)
    decide(phone, "Reject", card, code)
    agent.says("Outcome: no")
    phone.expect("Rejected")


def test_a_reply_to_a_message_goes_to_its_session(phone, agent):
    if not phone.has_replies:
        pytest.skip("the platform does not say what a message replies to")
    if phone.platform == "dingtalk":
        phone.fail("expired_address")  # Only a message that is sent as notifications are has an id.
    about = phone.ask(f"status {agent.id}", "Ready")
    phone.ask("help", HELP)  # By now the server has noted the first answer's id.
    phone.ask("say it came through", "✅", reply_to=about)
    agent.says("it came through")


@pytest.mark.parametrize("kind", STAND_INS, ids=lambda kind: kind.platform)
def test_a_restart_repeats_no_action(kind, home):
    with kind() as phone:
        with serving(home, phone, more=NO_NOTIFICATIONS) as server:
            agent = Fake(server, "hello")
            agent.expect(state="ready")
            phone.ask(f"send {agent.id} say only once", "✅")
        with serving(home, phone, more=NO_NOTIFICATIONS):
            assert answers_to(phone, phone.redeliver) == []
