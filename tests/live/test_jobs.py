"""Commands that outlive their turn."""

import pytest

from tests.rig.claude import Claude
from tests.rig.dsh import Dsh
from tests.rig.matching import Has

pytestmark = pytest.mark.agents
every_agent = pytest.mark.parametrize("start", [Claude, Dsh])


def start_job(agent, command):
    agent.prompt(f"Start {command.command}")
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
def test_a_job_dies_one_is_stopped_and_one_outlives_its_agent(rig, start):
    agent, serve, watch, proxy = start(rig), *map(rig.slow_command, ("serve", "watch", "proxy"))

    # Its end wakes the agent without a prompt.
    start_job(agent, serve)
    serve.finish(exit_code=2)
    agent.wait_for_request()
    agent.expect(state="working")
    agent.reply("The server has died.")
    agent.expect(state="ready", status={"doing": "ready"}, turns=1, last_prompt="Start bin/serve")
    agent.expect_events("job", died := {"status": "failed", "exit_code": 2})

    start_job(agent, watch)
    agent.prompt("Stop it")
    agent.reply(agent.tools.stop_job(agent.last_job()))
    agent.reply("Stopped.")
    agent.expect(state="ready", status={"doing": "ready"}, turns=3, tool_failures=0)
    agent.expect_events("job", died, {"status": "killed"})

    job = start_job(agent, proxy)
    if start is Claude:
        for line in ("listening", "第一个请求"):
            proxy.print(line)
            agent.expect_job_output(job, Has(line))
    agent.kill()
    agent.expect(state="finished", status={"doing": "finished"})


@pytest.mark.parametrize(("start", "limit"), [(Claude, "timeout"), (Dsh, "timeoutMs")])
def test_a_job_ends_in_mid_turn_and_a_command_that_runs_out_of_time_becomes_one(rig, start, limit):
    agent, serve, build, pack = start(rig), *map(rig.slow_command, ("serve", "build", "pack"))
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

    agent.prompt("Pack it")
    agent.reply(agent.tools.run(pack.command, **{limit: 2000}))
    agent.reply("It takes longer.")
    agent.expect(state="ready", status={"doing": "background"}, jobs=[{"status": "running"}], tool_failures=0)

    pack.finish()
    agent.reply("It is packed.")
    agent.expect(state="ready", status={"doing": "ready"}, turns=2)
    agent.expect_events("job", {"status": "completed"}, {"status": "completed"})
