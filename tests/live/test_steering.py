"""What a person does to a session while it runs."""

import pytest

from tests.rig.claude import Claude
from tests.rig.dsh import Dsh, DshWeb
from tests.rig.matching import Has
from tests.rig.wire.anthropic import OPENING_OUTPUT_TOKENS

pytestmark = pytest.mark.agents
PLAN = "# Discounts\n\n1. Add a rate."


def test_claude_waits_for_its_plan_to_be_approved(rig):
    agent = Claude(rig, mode="plan")
    agent.prompt("Plan discounts")
    agent.reply(agent.tools.write(agent.plan_file(), PLAN))
    agent.reply(agent.tools.propose())
    agent.expect(
        state="needs_you",
        attention={"kind": "plan", "tool": "ExitPlanMode", "certainty": "sure", "via": "status file"},
        permission_tier="plan",
    )

    agent.choose("Yes, manually")
    agent.reply(agent.tools.ask("Which rate?", "Five", "Ten"))
    agent.expect(attention={"kind": "question"})
    agent.choose("Ten")
    agent.reply("Ten it is.")
    agent.expect(state="ready", attention=None, tool_failures=0)

    # The log has not named the new mode, so it may be unknown. It must not be the old one.
    assert agent.session()["permission_tier"] in (None, "asks")
    agent.turn("Thank you", "You are welcome.")
    agent.expect(permission_tier="asks")


def test_dsh_waits_for_its_plan_to_be_approved(rig):
    agent = DshWeb(rig)
    agent.command("/plan")
    agent.prompt("Plan discounts")
    agent.reply(agent.tools.propose(PLAN))
    agent.expect(
        state="needs_you",
        attention={"kind": "plan", "tool": "exit_plan_mode", "certainty": "sure", "via": "log"},
        permission_tier="plan",
    )


def test_a_menu_that_the_person_opened_does_not_need_them(rig):
    agent, build = Claude(rig), rig.slow_command("build")
    agent.turn("Say hello", "Hello.")

    agent.send("/model")
    agent.wait_for_status("waiting")
    agent.expect_to_stay(state="ready", attention=None, turns=1, last_prompt="Say hello")
    agent.pane.press("Escape")
    agent.wait_for_status("idle")

    agent.prompt("Build it")
    agent.reply(agent.tools.run(build.command))
    build.wait_until_running()
    agent.send("/status")
    agent.pane.see("Session ID")
    agent.expect_to_stay(state="working", attention=None, turns=2)


@pytest.mark.parametrize(("start", "turns"), [(Claude, 1), (DshWeb, 2)])
def test_a_prompt_typed_during_a_command_is_queued(rig, start, turns):
    agent, build = start(rig), rig.slow_command("build")
    agent.prompt("Build it")
    agent.reply(agent.tools.run(build.command))
    build.wait_until_running()

    agent.prompt("Then check the prices")
    agent.expect(state="working", queued=["Then check the prices"])

    # Claude Code takes it into the running turn, and dsh gives it the next.
    build.finish()
    for _ in range(turns):
        agent.reply("Done.")
    agent.expect(state="ready", queued=[], turns=turns)
    agent.expect_events("prompt", {"text": "Build it"}, {"text": "Then check the prices", "author": "person"})


@pytest.mark.parametrize("start", [Claude, Dsh])
def test_an_interrupt_before_any_output(rig, start):
    agent = start(rig)
    agent.prompt("Write an essay")
    agent.wait_for_request()
    agent.expect(state="working")

    agent.interrupt()
    agent.expect(state="interrupted", activity="idle", attention=None)

    agent.quit()
    agent.expect_to_stay(state="interrupted", pid=None)


@pytest.mark.parametrize("start", [Claude, Dsh])
def test_an_interrupt_inside_a_reply(rig, start):
    agent = start(rig)
    agent.prompt("Write an essay")
    cut = agent.stall("The shop is small.\n\nIt sells")
    if start is Claude:
        agent.pane.see("The shop is small.")
        agent.count({**cut.tokens, "output": OPENING_OUTPUT_TOKENS})
    agent.expect_to_stay(state="working", tokens={}, seconds=1)

    agent.interrupt()
    agent.expect(state="interrupted")
    agent.expect_events("reply", {"text": Has("The shop is small."), "cut": True})


@pytest.mark.parametrize("start", [lambda rig: Claude(rig, may_bypass=True), DshWeb], ids=["Claude", "DshWeb"])
def test_a_switch_to_bypass_is_an_alert(rig, start):
    agent = start(rig)
    agent.turn("Say hello", "Hello.")
    agent.expect(permission_tier="asks")

    agent.switch_to_bypass()
    agent.turn("Do as you like", "I will.")
    agent.expect(permission_tier="bypass")
    agent.expect_events("permission", {"tier": "asks", "alert": False}, {"tier": "bypass", "alert": True})


def test_claudes_switch_to_bypass_in_mid_turn_shows_at_the_next_step(rig):
    agent, build = Claude(rig, may_bypass=True), rig.slow_command("build")
    agent.prompt("Build it")
    agent.reply(agent.tools.run(build.command))
    build.wait_until_running()

    agent.switch_to_bypass()
    build.finish()
    agent.expect(state="working", activity="thinking", permission_tier="bypass")
    # The CLI may also log a mode that Shift+Tab only passed through.
    first, *passed, last = [(event["tier"], event["alert"]) for event in agent.events("permission")]
    assert (first, last, any(alert for _, alert in passed)) == (("asks", False), ("bypass", True), False)


def test_a_custom_command_is_a_prompt_and_a_built_in_one_is_not(rig):
    commands = rig.workspace / ".claude" / "commands"
    commands.mkdir(parents=True)
    (commands / "inspect.md").write_text("Look closely at $ARGUMENTS\n")
    agent = Claude(rig)

    agent.prompt("/inspect cart.py", heard_as="Look closely at cart.py")
    agent.reply("It looks fine.")
    agent.expect(state="ready", turns=1, last_prompt="/inspect cart.py")

    agent.send("/rename Checkout 结账")
    agent.expect(state="ready", turns=1, title="Checkout 结账")
    agent.expect_events("prompt", {"text": "/inspect cart.py", "author": "person"})


def test_a_shell_line_typed_by_the_person_is_a_turn(rig):
    agent = Claude(rig)
    agent.pane.press("!")
    agent.pane.see("shell mode")
    agent.script.cues.append("<bash-stdout>")
    agent.pane.paste("ls")
    agent.pane.press("Enter")
    agent.reply("Two files.")
    agent.expect(state="ready", turns=1, last_prompt=Has("ls"))


def test_of_parallel_calls_the_one_that_asks_is_named(rig):
    agent = Claude(rig)
    agent.prompt("Make two folders")
    commands = ("ls", "mkdir first", "mkdir second")
    agent.reply(*map(agent.tools.run, commands))
    for command in commands[1:]:
        agent.expect(state="needs_you", attention={"kind": "permission", "detail": command})
        agent.pane.see(f" {command}\n╌")
        agent.approve()
    agent.expect(state="working", activity="thinking", tool_calls=3, tool_failures=0)


def test_steering_dsh_adds_a_prompt_and_no_turn(rig):
    agent, build = DshWeb(rig), rig.slow_command("build")
    agent.prompt("Build it")
    agent.reply(agent.tools.run(build.command))
    build.wait_until_running()

    agent.send("Be quick", mode="steer")
    agent.expect(queued=["Be quick"])
    build.finish()
    agent.reply("Done.")
    agent.expect(state="ready", queued=[], turns=1, last_prompt="Be quick")
