"""The real Claude Code, started by hand and answered through its hook."""

import contextlib
import json
import signal
import socket
from functools import partial

import psutil
import pytest

from tests.rig import requests
from tests.rig.claude import Claude, ClaudePrint, setup
from tests.rig.matching import Has
from tests.rig.owned import Owned, serve_agents
from tests.rig.requests import decide
from tests.rig.script import Call
from tests.support.server import Served

pytestmark = pytest.mark.agents
card = partial(requests.card, channel="hook")
PLAN = "# Discounts\n\n1. Add a rate.\n"


@pytest.fixture
def server(rig):
    setup.prepare_home(rig)
    rig.tailtower("hook", "install")
    return rig.serve_control()


def hooks_of(agent):
    def is_hook(process):
        try:
            return "tailtower-hook.py" in " ".join(process.cmdline())
        except psutil.Error:
            return False

    return list(filter(is_hook, agent.process.children(recursive=True)))


@contextlib.contextmanager
def no_hook_calls(rig):
    """Poses as one more server, with the real one's exemptions, and fails if a hook comes to it."""
    folder = rig.home / ".local/share/tailtower/hook"
    real = rig.until(lambda: next(folder.glob("*.address"), None), "the server's address")
    (address := folder / "spy.address").touch(0o600)
    address.write_text(json.dumps({**json.loads(real.read_bytes()), "socket": "spy.sock"}))
    with socket.create_server(str(folder / "spy.sock"), family=socket.AF_UNIX) as spy:
        yield
        spy.setblocking(False)
        with pytest.raises(BlockingIOError):
            spy.accept()
    address.unlink()


def test_permissions_from_here_and_from_the_terminal(rig, server):
    agent, build = Claude(rig), rig.slow_command("build")
    tools, cart = agent.tools, rig.workspace / "cart.py"
    agent.prompt("Tidy the shop")
    agent.reply(tools.run("mkdir first"))
    # In tmux too, the hook's card is the only one that ever shows.
    assert server.request_of(agent.id)["channel"] == "hook"
    first = card(agent, command="mkdir first", cwd=str(rig.workspace), title="Run a command", approvable=True)
    agent.pane.see("Do you want to")
    decide(server, "approve", first)
    assert decide(server, "approve", first, status=409)["obstacle"] == "request_gone"

    agent.reply(tools.read(cart))
    agent.reply(tools.edit(cart, "item.price", "item.net"))
    edit = card(agent, paths=[str(cart)], changes=[{"diff": "@@\n-item.price\n+item.net"}])
    decide(server, "reject", edit, reason="价格 must stay gross")
    assert "价格 must stay gross" in agent.wait_for_request().heard
    assert (rig.workspace / "first").is_dir()
    assert "item.price" in cart.read_text()

    # The terminal approves a command that goes on running, and the hook is not told.
    agent.reply(tools.run(f"mkdir second && {build.command}"), tools.run("mkdir third"))
    second = card(agent, command=Has("second"))
    agent.approve()
    build.wait_until_running()
    agent.expect(state="working", attention=None)
    rig.until(lambda: not hooks_of(agent), "the hook to be let go")
    build.finish()
    card(agent, command="mkdir third")
    assert decide(server, "approve", second, status=409)["obstacle"] == "request_gone"
    agent.reject()
    agent.expect(state="interrupted", attention=None)
    assert not (rig.workspace / "third").exists()


def test_calls_that_ask_at_once(rig, server):
    agent, notes = Claude(rig), [rig.folder / f"{name}.txt" for name in "abc"]
    for note in notes:
        note.write_text(f"secret of {note.stem}")
    agent.prompt("Read the notes")
    agent.reply(*map(agent.tools.read, notes))
    rig.until(lambda: len(hooks_of(agent)) >= 3, "a hook for each call")
    card(agent)
    # The status stays as it is, so only the log shows that the terminal has answered the first.
    agent.approve()
    agent.pane.see("2 of 3")
    for _ in notes[1:]:
        request = rig.until(lambda: (one := card(agent))["paths"] != [str(notes[0])] and one, "another request")
        decide(server, "reject" if request["paths"] == [str(notes[1])] else "approve", request)
    heard = agent.wait_for_request().heard
    assert [f"secret of {note.stem}" in heard for note in notes] == [True, False, True]
    agent.expect(attention=None)


def test_a_plan_and_questions(rig, server):
    agent = Claude(rig, mode="plan")
    agent.prompt("Plan discounts")
    agent.reply(agent.tools.write(agent.plan_file(), PLAN))
    agent.reply(agent.tools.propose())
    decide(server, "reject", card(agent, kind="plan", plan=PLAN), reason="Name the rate")
    assert "Name the rate" in agent.wait_for_request().heard

    rate, where = (
        agent.tools.ask(*one).arguments["questions"][0] for one in (("Rate?", "5", "10"), ("Where?", "EU", "US"))
    )
    agent.reply(Call("AskUserQuestion", {"questions": [rate, {**where, "multiSelect": True}]}))
    asked = card(agent, kind="question", questions=[{"text": "Rate?", "many": False}, {"text": "Where?", "many": True}])
    decide(server, "answer", asked, answers=[{"text": "Seven"}, {"options": [0, 1]}])
    heard = agent.wait_for_request().heard
    assert "Seven" in heard
    assert "EU, US" in heard

    agent.reply(agent.tools.propose())
    decide(server, "approve", card(agent, kind="plan"))
    # An approved plan leads to the mode that asks.
    agent.reply(agent.tools.write(rig.workspace / "rate.txt", "7"))
    decide(server, "approve", card(agent, changes=[{"op": "create"}]))
    agent.reply(agent.tools.write(rig.workspace / "rate.txt", "8"))
    decide(server, "reject", card(agent, changes=[{"op": "edit"}]))
    agent.reply("Done.")
    agent.expect(state="ready", attention=None)
    assert (rig.workspace / "rate.txt").read_text() == "7"


def test_the_dialog_is_never_held_up(rig, server):
    agent = Claude(rig)
    child = agent.subagent("Tidy the shop")
    agent.prompt("Have it tidied")
    agent.reply(agent.tools.delegate(child, "Tidy"))
    agent.reply("Someone is on it.")
    with no_hook_calls(rig):
        child.reply(agent.tools.run("mkdir below"))
        decide(server, "approve", requests.card(agent, channel="tmux"))
        child.reply("Tidied.")
        agent.reply("It is tidy.")
        agent.expect(state="ready")

        printing = ClaudePrint(rig)
        printing.prompt("Make a folder with nobody to ask")
        printing.reply(printing.tools.run("mkdir unasked"))
        printing.reply("I may not.")
        printing.wait_for_exit()

    agent.prompt("Make more")
    server.process.send_signal(signal.SIGSTOP)
    try:
        agent.reply(agent.tools.run("mkdir hung"))
        agent.pane.see("mkdir hung")
        rig.until(lambda: not hooks_of(agent), "the hook to give up")
        agent.approve()
        agent.wait_for_request()
    finally:
        server.process.send_signal(signal.SIGCONT)

    agent.reply(agent.tools.run("mkdir killed"))
    card(agent, command="mkdir killed")
    server.process.kill()
    rig.until(lambda: not hooks_of(agent), "the hook to leave")
    assert not (rig.workspace / "killed").exists()
    agent.approve()
    agent.reply(agent.tools.run("mkdir down"))
    agent.pane.see("mkdir down")
    agent.approve()
    agent.wait_for_request()
    assert {path.name for path in rig.workspace.iterdir() if path.is_dir()} == {"below", "hung", "killed", "down"}


def test_two_servers_a_long_data_folder_and_odd_settings(rig):
    setup.prepare_home(rig)
    # Linked from a folder of dotfiles, and last saved by Notepad.
    (kept := rig.home / "dotfiles.json").write_bytes(b'\xef\xbb\xbf{\r\n  "cleanupPeriodDays": 9\r\n}\r\n')
    (rig.home / ".claude/settings.json").unlink()
    (rig.home / ".claude/settings.json").symlink_to(kept)
    rig.environment["XDG_DATA_HOME"] = str(rig.home / ("it's a long 路径 " * 9))
    rig.tailtower("hook", "install")
    first = rig.serve_control()
    with Served("--no-stream-mode", "--allow-control", env=rig.environment) as second:
        rig.wait_for_control(second)
        agent = Claude(rig)
        agent.prompt("Make a folder")
        agent.reply(agent.tools.run("mkdir made"))
        here, there = card(agent, first), card(agent, second)
        decide(second, "approve", there)
        decide(first, "reject", here, status=409)
        agent.reply("Made.")
        agent.expect(state="ready", attention=None, tool_failures=0)
    assert (rig.workspace / "made").is_dir()


def test_an_owned_session_gets_one_card(rig):
    setup.prepare_home(rig)
    rig.tailtower("hook", "install")
    serve_agents(rig, "claude")
    with no_hook_calls(rig):
        agent = Owned(rig, "claude")
        agent.prompt("Make a folder")
        agent.reply(agent.asking("mkdir made"))
        only = requests.card(agent, channel="owned")
        agent.expect_to_stay(seconds=1, attention={"request": only["id"]})
        agent.approve()
        agent.reply("Made.")
        agent.expect(state="ready", attention=None, tool_failures=0)
