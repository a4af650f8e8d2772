"""Requests that fail or are cut short, and then succeed."""

import pytest

from tests.rig.claude import Claude, ClaudePrint
from tests.rig.dsh import Dsh
from tests.rig.matching import Has
from tests.rig.script import RATE_LIMITED

pytestmark = pytest.mark.agents


@pytest.mark.parametrize("start", [ClaudePrint, Dsh])
def test_a_retry_is_still_work(rig, start):
    agent = start(rig)
    agent.prompt("Check the stock")
    agent.refuse(RATE_LIMITED)
    agent.wait_for_request()
    agent.expect(state="working", attention=None, status={"line": Has("Retrying: rate limited (HTTP 429)")})

    agent.reply("All in stock.")
    agent.expect(status={"fault": None}, turns=1)
    agent.expect_events("problem", {"fault": "rate_limit", "status": 429, "retrying": True})
    agent.expect_events("turn_end", {"reason": "completed"})


def test_claude_goes_on_after_running_out_of_output_tokens(rig):
    agent = Claude(rig)
    agent.prompt("Write an essay")
    agent.reply("It begins", ending="out_of_tokens")
    agent.wait_for_request()
    agent.expect(state="working")

    agent.reply("and it ends.")
    agent.expect(state="ready", turns=1)
    agent.expect_events("reply", {"text": "It begins", "cut": True}, {"text": "and it ends.", "cut": False})
    agent.expect_events("turn_end", {"reason": "completed"})


def test_dsh_with_an_empty_a_cut_and_a_dropped_reply(rig):
    agent = Dsh(rig)
    agent.prompt("Write an essay")
    agent.reply(logged=False)
    agent.reply("It begins", ending="out_of_tokens")
    agent.expect(state="ready")
    agent.expect_events("reply", {"text": "It begins", "cut": True})

    agent.prompt("Go on")
    agent.reply("and it", ending="dropped", logged=False)
    agent.expect(state="failed", status={"fault": "network"}, turns=2)
