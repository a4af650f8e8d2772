"""The real Qwen Code in tmux, followed by a real server."""

import pytest

from tests.live.first_turn import approve_answer_and_reject
from tests.rig.qwen import Qwen, tools

pytestmark = pytest.mark.agents


def test_each_state_of_a_turn(rig):
    agent = Qwen(rig, "--approval-mode", "default")
    build = rig.slow_command("build")
    agent.prompt("Build the shop")
    agent.reply("Building.", tools.run(build.command), thinking="Build first.")
    waiting = {"kind": "permission", "tool": "run_shell_command", "via": "pane title", "certainty": "sure"}
    agent.expect(state="needs_you", attention=waiting, pid=agent.process.pid, pane=agent.pane.id)
    agent.expect(permission={"tier": "asks", "basis": "command line"}, context={"window": 1_000_000})

    approve_answer_and_reject(agent, tools, build)

    # An interrupt before the first word leaves nothing in the log.
    agent.prompt("Think for a long time")
    agent.wait_for_request()
    agent.expect(state="working", turns=2)
    agent.interrupt()
    agent.expect(state="interrupted", reason="process_idle")

    agent.prompt("Spend some money")
    agent.refuse(agent.no_credit)
    agent.expect(state="needs_you", attention={"kind": "quota"}, turns=3)

    agent.prompt("Start and never end")
    agent.expect(state="working", turns=4)
    agent.kill()
    agent.expect(state="crashed", certainty="sure", pid=None)


def test_a_subagent_compression_and_a_fork_count_nothing_twice(rig):
    agent = Qwen(rig, "--yolo")
    child = agent.subagent("Count the files")
    agent.prompt("Delegate it")
    agent.reply(tools.delegate(child, "Counting", background=True))
    agent.reply(" ".join(str(number * 7919) for number in range(900)))
    child.reply("Looking.", tools.run("ls"))
    agent.expect(state="working", reason="subagent_working", permission_tier="bypass")
    child.reply("Two.")
    agent.reply("It found two.")
    child.expect(state="finished", title="Counting", model="qwen3-coder-plus", permission_tier="bypass", tool_calls=1)
    agent.expect(state="ready", turns=1, tool_calls=1, subagents=[{"id": child.id}])

    agent.send("/compress")
    agent.script.cues.append("Two files.")
    agent.reply("<state_snapshot>Two files.</state_snapshot>")
    agent.expect_events("compaction", {"trigger": "manual"})
    agent.send("/rename Census")
    agent.expect(title="Census", turns=1)
    agent.send("/quit")
    agent.expect(state="finished")

    fork = agent.fork()
    fork.turn("Go another way", "Going.")
    fork.expect(turns=1, tool_calls=0, parent_native_id=None, pid=fork.process.pid)
    agent.expect(state="finished", turns=1)
