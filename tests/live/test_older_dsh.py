"""Releases of dsh that write older log formats. The oldest has no lock: only the process list shows it alive."""

import pytest

from scripts.fetch import DSH_LOG_V0, DSH_LOG_V3
from tests.rig.dsh import Dsh
from tests.rig.matching import Has

pytestmark = pytest.mark.agents


@pytest.mark.parametrize("release", [DSH_LOG_V3, DSH_LOG_V0], ids=["v3", "v0"])
def test_the_states_are_told_apart(rig, release):
    agent, tests = Dsh(rig, release), rig.slow_command("tests")
    agent.prompt("Run the tests")
    agent.reply(agent.tools.run(tests.command), thinking="They may be slow.")
    agent.expect("● Run: bin/tests · step 1 · m:ss", state="working", activity="running", pid=agent.process.pid)

    tests.print("1 failed")
    tests.finish(exit_code=3)
    agent.reply(agent.tools.write("NOTES.md", "One fails.\n"))
    agent.reply("One test fails.")
    agent.expect(state="ready", tool_calls=2, tool_failures=1, files_edited=[str(rig.workspace / "NOTES.md")])
    agent.expect_events("result", {"exit_code": 3, "output": Has("1 failed")}, {"outcome": "ok"})

    agent.prompt("Fix it")
    agent.refuse(agent.no_credit)
    agent.expect(state="needs_you", attention={"kind": "quota"})

    agent.prompt("Think it over")
    agent.wait_for_request()
    agent.interrupt()
    agent.expect(state="interrupted")

    agent.prompt("Write an essay")
    agent.stall("The shop is small.")
    agent.interrupt()
    agent.expect(state="interrupted", turns=4)

    agent.prompt("Remove the readme")
    agent.reply(agent.tools.run_with_permission("rm README.md"))
    agent.expect(state="needs_you", attention={"kind": "permission", "tool": "bash", "detail": "rm README.md"})

    agent.kill()
    agent.expect(state="crashed", attention=None, turns=5)


@pytest.mark.parametrize("release", [DSH_LOG_V3, DSH_LOG_V0], ids=["v3", "v0"])
def test_a_job_and_a_forked_subagent(rig, release):
    agent, serve = Dsh(rig, release), rig.slow_command("serve")
    agent.prompt("Start the server")
    agent.reply(agent.tools.run_in_background(serve.command))
    agent.reply("It is starting.")
    agent.expect(state="ready", status={"doing": "background"})

    serve.finish(exit_code=2)
    agent.reply("The server has died.")
    agent.expect(state="ready", status={"doing": "ready"}, turns=1)
    agent.expect_events("job", {"status": "failed", "exit_code": 2})

    child = agent.subagent("Find out why")
    agent.prompt("Have someone look")
    agent.reply(agent.tools.delegate(child, "Look", forked=True))
    child.expect(state="working", parent=agent.id)
    child.reply("The port was taken.")
    child.expect(turns=1, tool_calls=0, state="finished")


def test_another_dsh_does_not_hide_a_crash(rig):
    bystander = Dsh(rig, DSH_LOG_V0, folder=rig.home)
    bystander.turn("Say hello", "Hello.")
    agent = Dsh(rig, DSH_LOG_V0)
    agent.prompt("Write an essay")
    agent.expect(state="working", certainty="probable", pid=agent.process.pid)

    agent.kill()
    agent.expect(state="crashed", certainty="probable", pid=None)
    bystander.expect(state="ready", pid=bystander.process.pid)
