"""What may be approved from a chat."""

import msgspec

from tailtower.chat.cards import LONGEST_CARD, Cards
from tailtower.config.schema import Privacy
from tailtower.demo.claude_log import ClaudeLog
from tailtower.model.events import Change
from tailtower.model.requests import Request
from tailtower.model.session import Session
from tailtower.privacy.door import Door
from tests.support.server import run

KEY = "ghp" + "_" + "Zq7" * 12
DOOR = Door("secrets", Privacy())


def test_only_what_was_shown_whole_can_be_approved(home):
    ClaudeLog(home, "/w").prompt("Go")
    [session] = msgspec.json.decode(run("sessions", "--json").stdout, type=list[Session])

    def offered(**details):
        cards, request = Cards(), Request(**{"session": session.id, "channel": "hook", "approvable": True, **details})
        card = DOOR.show(cards.card(session, request, DOOR), whole=True)
        text = msgspec.json.encode(card).decode()
        assert (KEY in text, "evil" in text) == (False, False)
        verbs = [button.says.split()[0] for button in card.buttons]
        assert ("approve" in verbs) == (cards.find(card.buttons[0].says.split()[1]).refusal is None)
        return verbs

    for whole in ({"command": "make"}, {"command": f"deploy --token {KEY}"}, {"input": {"password": "hunter2.x"}}):
        assert offered(**whole) == ["approve", "reject"]
    for hiding in (
        {"command": "PASSWORD='a;evil b' make"},
        {"command": "mysql -p'a;evil b'"},
        {"input": {"password": "a;evil|b"}},
        {"changes": (Change("/w/.env", diff="@@\n+TOKEN=a;evil"),)},
        {"command": "x " * LONGEST_CARD},
        {"title": "Trust me", "approvable": False},
    ):
        assert offered(**hiding) == ["reject"], hiding
