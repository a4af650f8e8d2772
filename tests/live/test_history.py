"""Forks, compactions and fresh starts: every reply counts once, in the session that paid for it."""

import pytest

from tests.rig.claude import Claude, ClaudePrint
from tests.rig.dsh import Dsh, DshWeb

pytestmark = pytest.mark.agents
# dsh keeps this many recent tokens out of a summary: by default more than a scenario has.
KEEP_LITTLE = {"compaction-basic": {"retainTokens": 50, "compactionRetries": 0}}
LONG_ANSWER = "The cart adds up the prices of its items. " * 40


def dsh_web(rig):
    return DshWeb(rig, rows=KEEP_LITTLE)


@pytest.mark.parametrize("start", [Claude, DshWeb])
def test_a_fork_and_its_fork_count_only_their_own_work(rig, start):
    origin = start(rig)
    origin.prompt("Read the cart")
    origin.reply(origin.tools.read(rig.workspace / "cart.py"))
    origin.reply("It is short.")
    origin.expect(state="ready")
    origin.turn("Is it right?", "Nearly.")

    fork = origin.fork()
    fork.turn("Try another way", "Here is one.")
    second = fork.fork()
    second.turn("Try a third way", "Here it is.")

    origin.expect(state="ready", turns=2, tool_calls=1)
    for session, prompt in ((fork, "Try another way"), (second, "Try a third way")):
        session.expect(turns=1, tool_calls=0, parent=None, parent_native_id=None, permission_tier="asks")
        session.expect_events("prompt", {"text": prompt})


@pytest.mark.parametrize("start", [Claude, dsh_web])
def test_a_fork_after_a_compaction(rig, start):
    origin = start(rig)
    origin.turn("Explain the cart", LONG_ANSWER)
    origin.turn("Once more", LONG_ANSWER)

    origin.compact("We spoke of the cart.")
    origin.expect_events("compaction", {"trigger": "manual"})
    origin.expect(state="ready", turns=2)

    fork = origin.fork()
    fork.turn("Now add a discount", "Added.")
    origin.turn("Now add a tax", "Done.")
    fork.expect(turns=1)
    origin.expect(turns=3)


def test_dsh_compacts_a_full_context_by_itself(rig):
    agent = Dsh(rig, rows=KEEP_LITTLE)
    agent.turn("Explain the cart", LONG_ANSWER)
    agent.prompt("Once more")
    agent.reply(LONG_ANSWER, tokens={"input": 1000, "cache_read": 700_000, "cache_write": 0})
    agent.expect(state="ready", context={"used": 701_000, "window": 1_000_000})

    agent.prompt("And now?")
    assert "x-deepseek-harness-compact" in agent.wait_for_request().headers
    agent.reply("We spoke of the cart.")
    agent.reply("Nothing more.", tokens={"input": 1000, "cache_read": 2000, "cache_write": 0})
    agent.expect(state="ready", turns=3, context={"used": 3000})
    agent.expect_events("compaction", {"trigger": "auto", "before": 701_000})
    agent.expect_events("prompt", {"text": "Explain the cart"}, {"text": "Once more"}, {"text": "And now?"})


@pytest.mark.parametrize("command", ["/clear", "/branch"])
def test_a_command_moves_the_process_to_a_new_session(rig, command):
    agent = Claude(rig)
    agent.turn("Say hello", "Hello.")

    old = agent.move_on(command)
    old.expect(state="finished", pid=None, turns=1)
    agent.turn("Start afresh", "Ready.")
    agent.expect(turns=1, pid=agent.process.pid, last_prompt="Start afresh")


def test_print_mode_resumed_and_forked(rig):
    agent, build = ClaudePrint(rig), rig.slow_command("build")
    agent.prompt("Build it")
    agent.reply(agent.tools.run(build.command))
    agent.expect(state="working", activity="running", pid=agent.process.pid)
    build.finish()
    agent.reply("Built.")
    agent.wait_for_exit()
    agent.turn("Was it slow?", "No.")

    fork = agent.fork()
    fork.turn("Why not?", "It is small.")
    fork.expect(state="finished", turns=1, tool_calls=0)
    agent.expect(state="finished", turns=2, tool_calls=1)


def test_claude_compacts_a_full_context_in_mid_turn(rig):
    agent = Claude(rig)
    agent.turn("Explain the cart", LONG_ANSWER)
    agent.prompt("Read it again")
    agent.reply(agent.tools.read(rig.workspace / "cart.py"), tokens={"cache_read": 990_000})
    agent.summarize("We spoke of the cart.")
    agent.expect_events("compaction", {"trigger": "auto"})
    assert agent.expect(state="working")["context"]["used"] < 100_000

    agent.reply("It is as I said.")
    agent.expect(state="ready", turns=2, tool_calls=1, last_prompt="Read it again")
    agent.expect_events("turn_end", {"reason": "completed"}, {"reason": "completed"})


def test_a_fork_of_a_session_that_never_got_a_reply(rig):
    origin = Claude(rig)
    origin.prompt("Say hello")
    origin.refuse(origin.no_credit)
    origin.expect(state="needs_you")

    fork = origin.fork()
    fork.turn("Try again", "Hello.")
    fork.expect(turns=1, attention=None)
