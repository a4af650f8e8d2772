"""Commands that outlive their turn."""

import pytest

from tests.rig.claude import Claude
from tests.rig.dsh import Dsh
from tests.rig.matching import Has

pytestmark = pytest.mark.agents
every_agent = pytest.mark.parametrize("start", [Claude, Dsh])


def start_job(agent, command):
    agent.prompt("Start the server")
    agent.reply(agent.tools.run_in_background(command.command))
    agent.reply("It is starting.")
    command.wait_until_running()
    session = agent.expect(
        state="ready",
        activity="idle",
        status={"line": Has("IDLE · BG: ")},
        jobs=[{"status": "running"}],
    )
    return session["jobs"][0]


@every_agent
def test_a_job_that_ends_wakes_the_agent_without_a_prompt(rig, start):
    agent, serve = start(rig), rig.slow_command("serve")
    start_job(agent, serve)

    serve.finish(exit_code=2)
    agent.wait_for_request()
    agent.expect(state="working")
    agent.reply("The server has died.")
    agent.expect(state="ready", status={"doing": "ready"}, turns=1, last_prompt="Start the server")
    agent.expect_events("job", {"status": "failed", "exit_code": 2})


@every_agent
def test_a_job_that_the_agent_stops(rig, start):
    agent, serve = start(rig), rig.slow_command("serve")
    start_job(agent, serve)

    agent.prompt("Stop it")
    agent.reply(agent.tools.stop_job(agent.last_job()))
    agent.reply("Stopped.")
    agent.expect(state="ready", status={"doing": "ready"}, turns=2, tool_failures=0)
    agent.expect_events("job", {"status": "killed"})


@every_agent
def test_a_job_is_followed_and_does_not_keep_a_dead_session_ready(rig, start):
    agent, serve = start(rig), rig.slow_command("serve")
    job = start_job(agent, serve)
    if start is Claude:
        for line in ("listening", "第一个请求"):
            serve.print(line)
            agent.expect_job_output(job, Has(line))

    agent.kill()
    agent.expect(state="finished", status={"doing": "finished"})


@pytest.mark.parametrize(("start", "limit"), [(Claude, "timeout"), (Dsh, "timeoutMs")])
def test_a_command_that_runs_out_of_time_becomes_a_job(rig, start, limit):
    agent, build = start(rig), rig.slow_command("build")
    agent.prompt("Build it")
    agent.reply(agent.tools.run(build.command, **{limit: 2000}))
    agent.reply("It takes longer.")
    agent.expect(state="ready", status={"doing": "background"}, jobs=[{"status": "running"}], tool_failures=0)

    build.finish()
    agent.reply("It is built.")
    agent.expect(state="ready", status={"doing": "ready"}, turns=1)
    agent.expect_events("job", {"status": "completed"})


@every_agent
def test_a_job_that_ends_in_mid_turn(rig, start):
    agent, serve, build = start(rig), rig.slow_command("serve"), rig.slow_command("build")
    agent.prompt("Serve and build")
    agent.reply(agent.tools.run_in_background(serve.command))
    agent.reply(agent.tools.run(build.command))
    build.wait_until_running()

    serve.finish()
    agent.expect_events("job", {"status": "completed"})
    agent.expect(state="working", status={"target": "bin/build"}, queued=[])

    build.finish()
    agent.reply("Both are done.")
    agent.expect(state="ready", status={"doing": "ready"}, turns=1, last_prompt="Serve and build")
