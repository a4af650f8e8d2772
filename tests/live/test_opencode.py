"""The real OpenCode, followed through its database and its own log."""

import pytest

from tests.rig.matching import Has
from tests.rig.opencode import OpenCode
from tests.rig.opencode.driver import TITLE

pytestmark = pytest.mark.agents


def test_work_waits_and_ends_are_told_apart(rig):
    agent, tests = OpenCode(rig, permission={"bash": "ask"}), rig.slow_command("tests")
    agent.prompt("Run the tests")
    agent.expect("● Thinking · step 1 · m:ss", state="working", pid=agent.process.pid, title=TITLE, waits_visible=True)

    # A step's usage is written only once its tools have ended.
    step = agent.reply("Running them.", agent.tools.run(tests.command), thinking="They may be slow.", logged=False)
    wait = {"kind": "permission", "tool": "bash", "via": "side log", "detail": tests.command}
    agent.expect(state="needs_you", attention=wait, permission_tier="asks")
    agent.approve()
    tests.wait_until_running()
    agent.expect_to_stay("● Run: bin/tests · step 1 · m:ss", seconds=0.7, state="working", attention=None)
    agent.prompt("And then fix it")
    agent.expect(queued=["And then fix it"], turns=1)
    tests.print("1 failed")
    tests.finish(exit_code=3)
    agent.count(step.tokens)

    readme = rig.workspace / "README.md"  # To show an edit of code, it would fetch a grammar.
    agent.reply(agent.tools.edit(readme, "shop", "store"), agent.tools.todos({"Fix": "completed"}))
    step = agent.reply(agent.tools.ask("Which rate?", "Standard", "Reduced"), logged=False)
    agent.expect(state="needs_you", attention={"kind": "question", "detail": "Which rate?"}, queued=[], turns=2)
    agent.pane.see("Reduced")
    agent.pane.press("Enter")
    agent.count(step.tokens)
    agent.reply("Fixed.")
    agent.expect(state="ready", files_edited=[str(readme)], todo={"done": 1, "total": 1}, permission_tier="edits")
    failed = {"outcome": "failed", "exit_code": 3, "output": Has("1 failed")}
    agent.expect_events("result", failed, *[{"outcome": "ok"}] * 3)

    agent.prompt("Clean up")
    step = agent.reply(agent.tools.run("rm README.md"), logged=False)
    agent.expect(state="needs_you", attention={"detail": "rm README.md"})
    agent.reject()
    agent.count(step.tokens)
    agent.expect(state="interrupted", attention=None, tool_calls=5, tool_failures=2)

    agent.prompt("Write an essay")
    agent.stall("Once upon")
    agent.expect(state="working")
    agent.interrupt()
    agent.expect(state="interrupted", turns=4)

    agent.prompt("Try again")
    agent.refuse(agent.no_credit)
    agent.expect(state="needs_you", attention={"kind": "quota"})

    agent.turn("Paid now", "Thanks.")
    agent.quit()
    agent.expect(state="finished", pid=None, turns=6, cwd=str(rig.workspace))


def test_subagents_compaction_a_kill_and_a_fork(rig):
    agent = OpenCode(rig, permission={"bash": "ask"})
    agent.prompt("Look around")
    child = agent.subagent("Count the files")
    step = agent.reply(agent.tools.delegate(child, "Counting"), logged=False)
    its_step = child.reply(agent.tools.run("touch count"), logged=False)
    agent.expect(state="needs_you", reason="subagent_waiting", attention={"detail": "touch count"})
    agent.approve()
    child.count(its_step.tokens)
    child.reply("Two files.")
    agent.count(step.tokens)
    agent.reply("There are two.")
    agent.expect(state="ready", turns=1, tool_calls=1)
    child.expect(state="finished", parent=agent.id, turns=1, tool_calls=1)
    agent.expect_events("result", {"subagent": child.id})

    agent.compact("We counted files.")
    agent.expect_events("compaction", {"trigger": "manual"})
    agent.expect(state="ready", turns=1)

    agent.prompt("Write an essay")
    agent.stall("Once upon")
    agent.expect(state="working")
    agent.kill()
    agent.expect(state="crashed", pid=None)

    agent.resume()
    agent.turn("Go on", "The end.")
    agent.expect(pid=agent.process.pid, turns=3)

    fork = agent.fork()
    fork.pane.see("The end.")
    fork.turn("Another way", "Like this.")
    fork.expect(turns=1, tool_calls=0, parent=None, title=Has("fork #1"), pid=fork.process.pid)
    agent.expect(state="ready", pid=agent.process.pid, turns=3)
