"""The states that must be told apart, each seen live on every agent."""

import pytest

from tests.rig.claude import Claude
from tests.rig.dsh import Dsh, DshWeb
from tests.rig.matching import Has
from tests.rig.script import BAD_KEY, OVERLOADED

pytestmark = pytest.mark.agents
every_agent = pytest.mark.parametrize("start", [Claude, Dsh])


@every_agent
def test_a_long_command_is_work_and_ends_normally(rig, start):
    agent, tests = start(rig), rig.slow_command("tests")
    agent.prompt("Run the tests")
    agent.expect("● Thinking · step 1 · m:ss", state="working", activity="thinking", certainty="sure")

    agent.reply("Running them.", agent.tools.run(tests.command), thinking="They may be slow.")
    tests.wait_until_running()
    agent.expect_to_stay(
        "● Run: bin/tests · step 1 · m:ss",
        state="working",
        activity="running",
        attention=None,
        certainty="sure",
        pid=agent.process.pid,
    )

    tests.print("1 failed")
    tests.finish(exit_code=3)
    agent.reply("One test fails.")
    agent.expect("✓ Ready · 2 steps · m:ss", state="ready", attention=None, turns=1, tool_calls=1, tool_failures=1)
    agent.expect_events("result", {"outcome": "failed", "exit_code": 3, "output": Has("1 failed")})
    agent.expect_events("prompt", {"text": "Run the tests", "author": "person"})
    agent.expect_events("reply", {"text": "Running them."}, {"text": "One test fails."})

    agent.quit()
    agent.expect("○ Finished · 2 steps · m:ss", state="finished", activity="done", pid=None, cwd=str(rig.workspace))


@pytest.mark.parametrize(("start", "tool", "via"), [(Claude, "Bash", "status file"), (Dsh, "bash", "log")])
def test_a_permission_wait_needs_you_until_it_is_answered(rig, start, tool, via):
    agent, deploy = start(rig), rig.slow_command("deploy")
    command = f"mkdir out && {deploy.command}"
    agent.prompt("Ship it")
    agent.reply(agent.tools.run_with_permission(command))
    agent.expect(
        f"! Needs permission: {tool} · step 1 · m:ss",
        state="needs_you",
        activity="idle",
        attention={"kind": "permission", "tool": tool, "certainty": "sure", "via": via, "detail": command},
        permission_tier="asks",
    )

    agent.approve()
    deploy.wait_until_running()
    agent.expect(f"● Run: {command} · step 1 · m:ss", state="working", activity="running", attention=None)

    deploy.finish()
    agent.reply(agent.tools.run_with_permission("rm README.md"))
    agent.expect(state="needs_you", attention={"kind": "permission", "detail": "rm README.md"})
    agent.reject()
    agent.expect(attention=None, tool_calls=2, tool_failures=1)
    agent.expect_events("result", {"outcome": "ok"}, {"outcome": "rejected"})


@pytest.mark.parametrize(
    ("start", "tool", "via"), [(Claude, "AskUserQuestion", "status file"), (DshWeb, "ask_user_question", "log")]
)
def test_a_question_needs_you(rig, start, tool, via):
    agent = start(rig)
    agent.prompt("Add a tax")
    agent.reply(agent.tools.ask("Which rate?", "Standard", "Reduced"))
    agent.expect(
        "! Has a question · step 1 · m:ss",
        state="needs_you",
        activity="idle",
        attention={"kind": "question", "tool": tool, "certainty": "sure", "via": via, "detail": Has("Which rate?")},
    )

    agent.interrupt()
    agent.expect(state="interrupted", attention=None)


@every_agent
def test_an_interrupt_ends_the_work(rig, start):
    agent, build = start(rig), rig.slow_command("build")
    agent.prompt("Build it")
    agent.reply(agent.tools.run(build.command))
    build.wait_until_running()
    agent.expect(state="working")

    agent.interrupt()
    agent.expect("■ Interrupted · 1 step · m:ss", state="interrupted", activity="idle", attention=None, jobs=[])
    agent.expect_events("result", {"outcome": "cancelled"})

    agent.turn("Leave it", "As you wish.")
    agent.expect(turns=2)
    agent.expect_events("turn_end", {"reason": "interrupted"}, {"reason": "completed"})


@pytest.mark.parametrize(("start", "status"), [(Claude, 400), (Dsh, 402)])
def test_no_credit_and_a_bad_key_need_you_and_a_provider_that_keeps_failing_does_not(rig, start, status):
    agent = start(rig)
    agent.turn("Say hello", "Hello.")
    model = agent.session()["model"]

    agent.prompt("Say more")
    agent.refuse(agent.no_credit)
    session = agent.expect(
        state="needs_you",
        activity="idle",
        attention={"kind": "quota", "tool": None, "certainty": "sure", "via": "log"},
        status={"line": Has("! Out of credit or quota")},
        model=model,
    )
    agent.expect_events("problem", {"fault": "quota", "status": status, "retrying": False})
    assert "provider text" not in f"{session} {agent.get('/events')}"

    agent.turn("I have paid", "Thank you.")
    agent.expect(attention=None, turns=3)

    agent.prompt("Check the stock")
    agent.refuse(OVERLOADED, times=agent.retries + 1)
    agent.expect(state="failed", attention=None, status={"line": Has("✗ Failed: provider error (HTTP 503)")})

    agent.prompt("Check it again")
    agent.refuse(BAD_KEY, times=agent.retries + 1)
    agent.expect(state="needs_you", attention={"kind": "sign_in"}, turns=5)


@every_agent
def test_a_kill_in_mid_turn_is_a_crash_and_can_be_resumed(rig, start):
    agent, migrate = start(rig), rig.slow_command("migrate")
    agent.prompt("Migrate the database")
    agent.reply(agent.tools.run(migrate.command))
    migrate.wait_until_running()
    agent.expect(state="working")

    agent.kill()
    agent.expect("✗ Crashed · 1 step", state="crashed", activity="done", certainty="sure", attention=None, pid=None)

    agent.resume()
    agent.expect(state="interrupted", pid=agent.process.pid)
    agent.turn("Carry on", "It is migrated.")
    agent.expect(turns=2, tool_calls=1)
    agent.expect_events("reply", {"text": "It is migrated."})

    # A wait dies with its process.
    agent.prompt("Remove the readme")
    agent.reply(agent.tools.run_with_permission("rm README.md"))
    agent.expect(state="needs_you", attention={"kind": "permission"})
    agent.kill()
    agent.expect(state="crashed", attention=None)


@every_agent
def test_edits_and_todos_show_as_they_happen(rig, start):
    agent, cart, notes = start(rig), rig.workspace / "cart.py", rig.workspace / "说明.md"
    if start is Claude:
        agent.pane.press("BTab")
        agent.pane.see("accept edits on")
    agent.prompt("请修好购物车")
    agent.reply(agent.tools.todos({"Fix the total": "in_progress", "Write notes": "pending"}), agent.tools.read(cart))
    agent.expect(
        "● Thinking · step 2 · m:ss · todo 0/2",
        status={"current_todo": "Fix the total", "recent": [{"outcome": "ok"}, {"outcome": "ok"}]},
    )

    agent.reply(agent.tools.edit(cart, "item.price", "item.price * item.count"), agent.tools.write(notes, "好了 ✅\n"))
    agent.reply(agent.tools.todos({"Fix the total": "completed", "Write notes": "completed"}))
    last = agent.reply("好了。")
    agent.expect(
        state="ready",
        todo={"done": 2, "total": 2},
        files_edited=[str(cart), str(notes)],
        tool_calls=5,
        tool_failures=0,
        last_prompt="请修好购物车",
        context={"used": sum(last.tokens.values()) - last.tokens["output"]},
        unpriced_tokens=0,
    )
