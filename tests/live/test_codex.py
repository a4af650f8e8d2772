"""The real Codex, followed live."""

import pytest

from scripts.fetch import CODEX_OLD_DIALECT
from tests.rig.codex import Codex, CodexExec
from tests.rig.codex.driver import BYPASS, running_daemon
from tests.rig.codex.tools import (
    ask,
    delegate,
    delegate_as_of_old,
    run,
    run_in_background,
    run_with_permission,
    script,
    todos,
    write,
)
from tests.rig.matching import Has
from tests.rig.processes import is_alive

pytestmark = pytest.mark.agents


@pytest.fixture
def daemon(rig):
    with running_daemon(rig) as process:
        yield process


def test_the_daemon_shows_waits_outside_tmux(rig, daemon):
    build = rig.slow_command("build")
    agent = Codex(rig, hide_pane=True)
    agent.prompt("Build it")
    agent.expect(state="working", pid=agent.process.pid, pane=None, waits_visible=True, permission_tier="edits")

    agent.reply("Building.", script(run_with_permission(build.command)))
    wait = {"kind": "permission", "via": "daemon", "certainty": "sure", "detail": build.command}
    agent.expect_to_stay(state="needs_you", attention=wait, title=Has("Title"))
    agent.approve()
    build.wait_until_running()
    agent.expect_to_stay("● Run: bin/build · step 1 · m:ss", seconds=2.5, state="working")
    build.finish(3)
    agent.reply(script(run_with_permission("touch release")))
    agent.expect(state="needs_you", tool_failures=1, attention={"detail": "touch release"})
    agent.reject()
    agent.expect(state="interrupted", tool_calls=2, tool_failures=2)
    agent.expect_events("result", {"outcome": "failed", "exit_code": 3}, {"outcome": "rejected"})

    # The terminal trails the log, and ignores this key during a turn.
    agent.pane.see("Conversation interrupted")
    rig.until(lambda: "to interrupt" not in agent.pane.screen(), "the terminal to end its turn")
    agent.pane.press("BTab")
    agent.pane.see("Plan mode")
    agent.prompt("Plan the rest")
    agent.reply(ask("Which cart?", "Old", "New"))
    agent.expect(permission_tier="plan", attention={"kind": "question", "via": "daemon", "detail": "Which cart?"})
    agent.pane.see("Which cart?")
    agent.pane.press("Enter")
    agent.reply("The old one.")
    agent.expect(state="ready", turns=2)
    # Asking the daemon leaves no mark on what it sends to the provider.
    assert len({request.headers["user-agent"] for request in agent.script.requests}) == 1

    agent.quit()
    agent.expect(state="finished", pid=None)
    assert daemon.is_running()


def test_two_terminals_in_one_folder_and_a_killed_daemon(rig, daemon):
    first, second = Codex(rig), Codex(rig)
    first.turn("Look at the cart", "Looked.")
    second.prompt("Read the notes")
    for agent in (first, second):
        agent.expect(pid=agent.process.pid, pane=agent.pane.id)

    for process in (first.process, second.process):
        process.suspend()  # Or they would start another daemon.
    rig.family.count_in_descendants()
    daemon.kill()
    second.expect(state="crashed", certainty="sure")
    first.expect(state="finished")


def test_without_the_daemon_the_pane_title_shows_waits(rig):
    agent = Codex(rig, "--no-daemon", "-s", "read-only")
    agent.prompt("Mark the release")
    agent.reply(script(run_with_permission("touch release")))
    wait = {"kind": "permission", "via": "pane title", "certainty": "sure"}
    agent.expect(attention=wait, pid=agent.process.pid, pane=agent.pane.id, permission_tier="asks")
    agent.approve()
    agent.stall("Half a")
    agent.expect(state="working", tool_calls=1)
    agent.interrupt()
    agent.expect(state="interrupted", tool_failures=0)

    agent.send("/compact")
    agent.reply("A summary.")
    agent.expect_events("compaction", {"trigger": "manual"})
    agent.expect(state="ready", turns=1)

    agent.prompt("Go on")
    agent.refuse(agent.no_credit)
    agent.expect(state="needs_you", attention={"kind": "quota"})
    agent.prompt("Try again")
    agent.expect(state="working", turns=3)
    agent.kill()
    agent.expect(state="crashed", certainty="sure", turns=3)


def test_scripts_jobs_subagents_forks_and_the_archive(rig):
    agent, watch = CodexExec(rig, BYPASS), rig.slow_command("watch")
    agent.prompt("Fix the shop")
    plan = todos({"Fix": "completed", "Ship": "in_progress"})
    agent.reply(script(plan, write("new.py", "x = 1"), run("exit 2"), run_in_background(watch.command)))
    edited = [str(rig.workspace / "new.py")]
    agent.expect(tool_calls=4, tool_failures=1, files_edited=edited, todo={"done": 1, "total": 2})
    agent.expect(jobs=[{"label": watch.command}], permission_tier="bypass")
    watch.finish()
    agent.expect(jobs=[], tool_calls=4)

    child = agent.subagent("Count the files")
    agent.reply(delegate(child, "counter"))
    child.reply(script(run("ls")))
    child.expect(state="working", parent=agent.id, title="counter", turns=1, tool_calls=1)
    child.reply("Three.")
    child.expect(state="finished", files_edited=[])
    agent.reply("Fixed.")
    agent.wait_for_exit()
    agent.expect(state="finished", turns=1, tool_calls=5)

    fork = CodexExec(rig, BYPASS, "fork", agent.native_id)
    fork.turn("Try another way", "Tried.")
    fork.expect(turns=1, tool_calls=0, parent=None)
    fork.turn("And once more", "Done.")
    archive = rig.family.start([*fork.command, "archive", fork.native_id], env=rig.environment, cwd=rig.workspace)
    assert archive.wait() == 0
    assert list((fork.home / "archived_sessions").iterdir())
    agent.expect_to_stay(turns=1)  # Meanwhile the move is noticed.
    fork.expect(turns=2, state="finished")


def test_the_reviewer_is_listed_under_its_session(rig):
    agent = CodexExec(rig, "--approve-for-me")
    agent.prompt("Mark the release")
    agent.reply(script(run_with_permission("touch release")))
    agent.reply("Marked.")
    agent.expect(state="finished", permission_tier="reviewer", subagents=[{"title": "Guardian review"}])
    assert [session["id"] for session in rig.server.client.get("/api/sessions").json()["sessions"]] == [agent.id]


def test_the_old_dialect(rig):
    old = {"release": CODEX_OLD_DIALECT, "model": "gpt-5.5"}
    agent, build = CodexExec(rig, BYPASS, **old), rig.slow_command("build")
    agent.prompt("Fix the shop")
    agent.reply(write("new.py", "x = 1"), run("exit 2"), todos({"Fix": "completed"}))
    child = agent.subagent("Count the files")
    agent.reply(delegate_as_of_old(child))
    agent.reply(run(build.command))
    build.wait_until_running()
    child.reply("Three.")
    child.expect(state="finished", parent=agent.id, turns=1, tool_calls=0, files_edited=[])
    agent.expect(state="working", pid=agent.process.pid)
    build.finish()
    agent.wait_for_request()
    asked = len(agent.script.requests)
    agent.reply("Fixed.")
    # Word of the subagent's end may reach the parent late, and then it asks once more.
    rig.until(lambda: len(agent.script.requests) > asked or not is_alive(agent.process), "an end or another request")
    if len(agent.script.requests) > asked:
        agent.reply("Noted.")
    agent.wait_for_exit()
    agent.expect(tool_calls=5, tool_failures=1, files_edited=[Has("new.py")], todo={"done": 1, "total": 1})

    fork = Codex(rig, "fork", "-s", "read-only", "-a", "on-request", agent.native_id, **old)
    fork.prompt("Mark the release")
    fork.reply(run_with_permission("touch release"))
    fork.expect(turns=1, tool_calls=1, parent=None, attention={"via": "pane title"}, pane=fork.pane.id)
    fork.kill()
    fork.expect(state="crashed")
