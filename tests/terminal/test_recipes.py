"""The manual's recipes, as written there, on the real programs."""

import json
import re

import pytest

from tests import needs
from tests.rig.claude import Claude, setup
from tests.terminal.conftest import open_pane, working

pytestmark = pytest.mark.server
EXPANDING = r"#(>a) #[hidden] #{pid} $(>b) `>c` \u %n %H !! ${HOME}"


def recipe(language):
    return re.search(rf"```{language}\n(.*?)```", (needs.ROOT / "docs/terminal.md").read_text("utf-8"), re.DOTALL)[1]


def assert_stays_text(rig, pane, text=EXPANDING):
    rig.until(lambda: "step 1" in pane.screen(), pane.screen)
    assert f"Run: {text} · step 1" in pane.screen()
    assert [path for name in "abc" for path in rig.folder.rglob(name)] == []


@pytest.mark.parametrize("escaped", [True, False])
def test_tmux(rig, escaped):
    working(rig.home, "Go", EXPANDING)
    (settings := rig.home / "tmux.conf").write_text(recipe("tmux").replace("" if escaped else " --escape tmux", ""))
    rig.tmux.run("source-file", settings)
    inner = open_pane(rig, "cat", columns=160)
    # A bar is drawn for a client, so one is attached inside a second pane.
    client = ["env", "-u", "TMUX", *rig.tmux.command, "attach", "-t", inner.id]
    assert_stays_text(rig, open_pane(rig, *client, columns=160), EXPANDING if escaped else EXPANDING.replace("#", "# "))


@pytest.mark.parametrize(("shell", "flags"), [("bash", ["--noprofile", "--norc"]), ("zsh", ["-f"])])
def test_a_prompt(rig, shell, flags):
    working(rig.home, "Go", EXPANDING)
    (rig.home / "rc").write_text(recipe(shell))
    pane = open_pane(rig, needs.program(shell, package=shell), *flags, columns=160)
    pane.press(". ~/rc", "Enter")
    assert_stays_text(rig, pane)


@pytest.mark.agents
def test_claude_codes_status_line(rig):
    setup.prepare_home(rig)
    settings = rig.home / ".claude/settings.json"
    settings.write_text(json.dumps(json.loads(settings.read_text()) | json.loads(recipe("json"))))
    other, _ = working(rig.home, "Another agent")
    agent = Claude(rig)
    agent.pane.see("1 working")
    agent.prompt("Run the tests")
    command = rig.slow_command("tests").command + " '#[x] **b** %n \\u'"
    agent.reply("Running them.", agent.tools.run(command))
    rig.until(
        lambda: re.search(rf"● Run: {re.escape(command)} · step 1 · \S+ +2 working", agent.pane.screen()),
        agent.pane.screen,
    )
    other.end()
    agent.pane.see("1 working, 1 ready")
