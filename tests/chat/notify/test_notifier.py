"""A real server and the fake agent, with the Telegram stand-in as the phone."""

import re

from tests.support.fakes import Fake

AT_ONCE = "[notify]\ndelay_seconds = 0\n"


def code_of(card):
    return re.search(r"approve (\w{6})$", card.text)[1]


def test_a_card_comes_and_its_approval_is_followed_by_finished(serve, phone):
    agent = Fake(serve(more=AT_ONCE), "run make deploy")
    card = phone.expect("make deploy")
    phone.ask(f"approve {code_of(card)}", "Approved")
    done = phone.expect("finished")
    assert agent.id.partition(":")[2][:8] in done.text
    assert re.search(r"work · .*said.*Outcome: once", done.text, re.S)
    assert len(phone.sent) == 3
