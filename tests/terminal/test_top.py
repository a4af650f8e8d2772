"""`top` in a real tmux pane."""

import re

import pytest

from tests.support.server import COMMAND, Served, run
from tests.terminal.conftest import open_pane, waiting, working

pytestmark = pytest.mark.server
HOSTILE = "a\x1b]2;owned\x07b\x1b[31mc\x9b2J[bold]d[/]"


def until(rig, pane, pattern):
    rig.until(lambda: re.search(pattern, pane.screen()), lambda: f"{pattern} in\n{pane.screen()}")


def styles(pane):
    captured = pane.tmux.run("capture-pane", "-e", "-p", "-t", pane.id)
    return {int(code) for codes in re.findall(r"\x1b\[([\d;]+)m", captured) for code in codes.split(";")}


def test_without_a_terminal_it_says_so():
    done = run("top", check=False, input="")
    assert (done.returncode, done.stdout, done.stderr.count("\n"), "needs a terminal" in done.stderr) == (
        1,
        "",
        1,
        True,
    )


def test_with_no_server_it_lists_reorders_follows_and_filters(rig):
    log, call = working(rig.home, "结账页在手机上打不开，帮我查一下这个问题", HOSTILE)
    # A shell tells the exit status: tmux sometimes leaves a pane's process unreaped, and then never does.
    telling = ("sh", "-c", '"$@"; echo "Exit status $?."; read line', "sh")
    pane = open_pane(rig, *telling, *COMMAND, "top", COLORTERM="truecolor")
    until(rig, pane, r"❯ ● shop +结账页.*… +Run: abc�2J\[bold\]d\[/\] +0:\d\d")
    waiting(rig.home, "Migrate")
    until(rig, pane, r"  ! shop +Migrate.*\n❯ ● shop +结账页")
    assert "1 needs you  1 working" in pane.screen()
    assert {32, 33} <= styles(pane)
    assert not {38, 48} & styles(pane)

    pane.press("Enter")
    pane.see("→ Run: abc�2J[bold]d[/]")
    log.result(call, f"built {HOSTILE}")
    pane.see("built abc�2J[bold]d[/]")
    assert "owned" not in rig.tmux.run("display", "-p", "-t", pane.id, "#{pane_title}")
    log.say("\n".join(f"line {number}." for number in range(40)))
    log.run("true")
    pane.see("line 39.")
    pane.press("Home")
    pane.see("more below")
    log.end("All done.")
    pane.see("✓ Ready")
    assert ("❯ you: 结账页" in pane.screen(), "All done." in pane.screen()) == (True, False)
    pane.press("End")
    pane.see("All done.")
    pane.press("Escape")
    until(rig, pane, r"❯ ✓ shop +结账页")

    rig.tmux.run("resize-window", "-t", pane.id, "-x", "200")
    until(rig, pane, r"帮我查一下这个问题 +Ready +Claude Code")
    pane.press("/", "m", "i", "g", "q", "BSpace")
    until(rig, pane, r"❯ ! shop +Migrate.*\n\n(?s:.*)/ mig .*1/1")
    pane.press("Escape")
    pane.see("1/2")
    pane.press("q")
    pane.see("Exit status 0.")


def test_it_carries_on_without_its_server_and_returns_to_one(rig):
    log, call = working(rig.home, "Mail someone@acme.io")
    rig.server = Served("--redact", "off")
    first = rig.server.port
    rig.server.wait_for(id=log.id)
    pane = open_pane(rig, *COMMAND, "top", "--redact", "stream", NO_COLOR="1")
    pinned = open_pane(rig, *COMMAND, "top", "--port", str(first))
    pane.see(f"server :{first}")
    pinned.see("someone@acme.io")
    assert ("Mail ▓" in pane.screen(), "someone" in pane.screen()) == (True, False)
    assert 7 in styles(pane)
    assert not styles(pane) & {*range(30, 39), *range(40, 49), *range(90, 108)}
    pane.press("Enter")
    pane.see("→ Run: make")

    rig.server.process.kill()
    rig.stop_server()
    pane.see("The server has gone. Reading the logs directly")
    pinned.see("Stale: no tailtower is running")
    log.result(call, "sent to someone@acme.io")
    pane.see("sent to ▓")

    rig.server = Served(port=first)
    pane.see(f"server :{first}")
    log.end("All done.")
    pane.see("All done.")
    until(rig, pinned, r"server :\d+\n\n(?s:.*)Ready")
    assert "has gone" not in pane.screen()
