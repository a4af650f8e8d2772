"""A subagent is a session of its own, and its work and its waits are its parent's too."""

import pytest

from tests.rig.claude import Claude
from tests.rig.dsh import Dsh
from tests.rig.matching import Has

pytestmark = pytest.mark.agents
# With forked subagents on, as by default, the terminal sends every subagent to the background.
FOREGROUND = {"CLAUDE_CODE_FORK_SUBAGENT": "0"}


def test_a_nested_subagents_wait_is_everyones_wait(rig):
    agent = Claude(rig, **FOREGROUND)
    child = agent.subagent("Survey the shop")
    grandchild = child.subagent("Make a folder for the notes")
    agent.prompt("Get it surveyed")
    agent.reply(agent.tools.delegate(child, "Survey", background=False))
    child.expect(state="working", parent=agent.id, title="Survey")
    agent.expect(
        "● Delegate: Survey · step 1 · m:ss", state="working", subagents=[{"id": child.id, "state": "working"}]
    )

    child.reply(agent.tools.delegate(grandchild, "Folder", background=False))
    grandchild.reply(agent.tools.run_with_permission("mkdir notes"))
    for session in (grandchild, child, agent):
        session.expect(state="needs_you", attention={"kind": "permission", "tool": "Bash", "detail": "mkdir notes"})

    agent.approve()
    grandchild.reply("The folder is there.")
    grandchild.expect(state="finished", turns=1, tool_calls=1, parent=child.id)
    agent.expect(state="working", attention=None)

    child.reply("Surveyed.")
    agent.reply("All done.")
    family = [agent.expect(state="ready", turns=1, tool_calls=1), child.expect(state="finished"), grandchild.session()]
    agent.expect(cost_with_subagents_usd=pytest.approx(sum(member["cost_usd"] for member in family), abs=1e-5))
    child.expect_events("prompt", {"text": "Survey the shop", "author": "agent"})


@pytest.mark.parametrize("start", [Claude, Dsh])
def test_a_background_subagent_keeps_its_parent_working_and_can_be_sent_more(rig, start):
    agent, survey = start(rig), rig.slow_command("survey")
    child = agent.subagent("Survey the shop")
    agent.prompt("Have someone look")
    agent.reply(agent.tools.delegate(child, "Survey"))
    agent.reply("Someone is on it.")
    child.reply(agent.tools.run(survey.command))
    child.expect(state="working", activity="running", parent_native_id=agent.native_id, title="Survey")
    agent.expect_to_stay(state="working", reason="subagent_working", status={"doing": "subagents"}, tool_calls=1)

    survey.finish()
    child.reply("Two files.")
    agent.reply("They found two files.")
    agent.expect(state="ready", turns=1, subagents=[{"id": child.id}])
    child.expect(state="finished", turns=1, tool_calls=1)

    agent.prompt("Ask for their names")
    agent.reply(agent.tools.message(child, "What are they called?"))
    agent.reply("I have asked.")
    child.expect(state="working", turns=2)
    agent.expect(reason="subagent_working")

    child.reply("cart.py and README.md.")
    agent.reply("Now we know.")
    agent.expect(state="ready", turns=2)
    child.expect(state="finished", turns=2)
    child.expect_events("prompt", {"author": "agent"}, {"author": "agent", "text": Has("What are they called?")})


def test_a_background_subagents_wait_is_its_parents_wait(rig):
    agent = Claude(rig)
    child = agent.subagent("Tidy the shop")
    agent.prompt("Have it tidied")
    agent.reply(agent.tools.delegate(child, "Tidy"))
    agent.reply("Someone is on it.")
    agent.expect(state="working", reason="subagent_working")

    child.reply(agent.tools.run_with_permission("rm README.md"))
    for session in (child, agent):
        session.expect(state="needs_you", attention={"kind": "permission", "tool": "Bash", "detail": "rm README.md"})

    agent.kill()
    child.expect(state="crashed", attention=None)
    agent.expect(attention=None, pid=None)


def test_an_interrupt_stops_a_foreground_subagent(rig):
    agent = Claude(rig, **FOREGROUND)
    child = agent.subagent("Survey the shop")
    agent.prompt("Get it surveyed")
    agent.reply(agent.tools.delegate(child, "Survey", background=False))
    child.wait_for_request()

    agent.interrupt()
    agent.expect(state="interrupted")
    child.expect(state="interrupted")
    agent.prompt("Do it yourself")
    agent.expect(state="working", subagents=[{"state": "interrupted"}])


@pytest.mark.parametrize("start", [lambda rig: Claude(rig, "acceptEdits"), Dsh], ids=["Claude", "Dsh"])
def test_a_forked_subagent_leaves_out_its_parents_history(rig, start):
    agent, notes = start(rig), rig.workspace / "NOTES.md"
    agent.turn("Explain the cart", "It adds prices.")
    child = agent.subagent("Write down what we said")
    agent.prompt("Have it written down")
    agent.reply(agent.tools.delegate(child, "Notes", forked=True))
    agent.reply("Someone is on it.")
    agent.expect(reason="subagent_working")

    child.reply(agent.tools.write(notes, "It adds prices.\n"))
    child.reply("Written.")
    agent.reply("The notes are there.")
    agent.expect(state="ready", turns=2, files_edited=[])
    child.expect(turns=1, parent=agent.id, tool_calls=1, files_edited=[str(notes)])
    child.expect_events("prompt", {"author": "agent", "text": Has(child.task)})


def test_a_background_subagent_that_its_parent_stops(rig):
    agent = Claude(rig)
    child = agent.subagent("Survey the shop")
    agent.prompt("Have someone look")
    agent.reply(agent.tools.delegate(child, "Survey"))
    child.wait_for_request()

    agent.reply(agent.tools.stop_job(child.native_id))
    child.expect(state="interrupted")
    agent.expect(state="working", subagents=[{"state": "interrupted"}])
