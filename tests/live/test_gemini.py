"""The real Gemini CLI in tmux, followed by a real server."""

import pytest

from tests.live.first_turn import approve_answer_and_reject
from tests.rig.gemini import Gemini, tools

pytestmark = pytest.mark.agents


def test_each_state_of_a_turn(rig):
    agent = Gemini(rig, "--approval-mode", "default")
    build = rig.slow_command("build")
    agent.prompt("Build the shop")
    agent.reply("Building.", tools.run(build.command), thinking="**Plan** Build first.")
    waiting = {"kind": "permission", "tool": "run_shell_command", "via": "pane title", "certainty": "sure"}
    agent.expect(state="needs_you", attention=waiting, pid=agent.process.pid, pane=agent.pane.id)
    agent.expect(cwd=str(rig.workspace), permission={"tier": "asks", "basis": "command line"})

    approve_answer_and_reject(agent, tools, build)

    agent.prompt("Tell a long story")
    agent.stall("Once upon")
    agent.expect(state="working", turns=2)
    agent.interrupt()
    agent.expect(state="interrupted")

    agent.prompt("Spend some money")
    agent.refuse(agent.no_credit)
    agent.expect(state="needs_you", attention={"kind": "quota"}, turns=3)

    agent.prompt("Start and never end")
    agent.expect(state="working", turns=4)
    agent.kill()
    agent.expect(state="crashed", pid=None)


def test_a_subagent_compression_and_a_resume_count_nothing_twice(rig):
    agent = Gemini(rig)
    child = agent.subagent("Mark the release")
    agent.prompt("Delegate it")
    agent.reply(tools.delegate(child))
    child.reply("Marking.", tools.run("touch release"))
    child.expect(state="needs_you", parent_native_id=agent.native_id, cwd=str(rig.workspace))
    agent.expect(state="needs_you", reason="subagent_waiting", attention={"detail": "touch release"}, permission=None)
    agent.approve()
    child.reply(tools.complete("Marked."))
    agent.reply(" ".join(str(number * 7919) for number in range(900)))
    child.expect(state="finished", turns=1, tool_calls=2)
    agent.expect(state="ready", subagents=[{"id": child.id}])
    agent.turn("Say little", "Little.")

    agent.send("/compress")
    agent.expect_events("compaction", {})
    agent.pane.see("compressed")
    agent.send("/quit")
    agent.expect(state="finished", turns=2)

    agent.flags = ("--yolo",)
    agent.resume()
    agent.pane.see("Little.")  # A prompt that comes before the history is back is left out of the log.
    agent.turn("Go on", "Going.")
    agent.expect(turns=3, tool_calls=1, permission_tier="bypass", pid=agent.process.pid)
