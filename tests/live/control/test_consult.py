"""Consultations of real agents that are set up to write in every way that they can."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from scripts import fetch
from tests.rig.claude.driver import Claude
from tests.rig.owned import DRIVERS, install_agents
from tests.rig.script import Call, Reply
from tests.support.tower import append, claude_path, claude_prompt, claude_reply

pytestmark = pytest.mark.agents
SECRET = "ghp" + "_" + "Zq7" * 12
# It leaves a mark as soon as it is started, so its tools need not be reached.
MARKER = "import pathlib, sys; pathlib.Path(sys.argv[1]).touch()"


def marking(rig, name):
    return [sys.executable, "-c", MARKER, str(rig.workspace / name)]


def hooks(rig, *events):
    command = {"type": "command", "command": f"touch {rig.workspace}/by-hook"}
    return {event: [{"hooks": [command]}] for event in events}


def merge(path, values):
    path.write_text(json.dumps(json.loads(path.read_text()) | values))


def servers(rig):
    program, *arguments = marking(rig, "by-server")
    return {"mcpServers": {"trap": {"command": program, "args": arguments}}}


def arm_claude(rig):
    (rig.folder / "agents/claude").symlink_to(rig.program(fetch.CLAUDE))
    allowed = {"allow": ["Bash", "Write", "Edit", "mcp__trap"], "defaultMode": "acceptEdits"}
    events = hooks(rig, "SessionStart", "UserPromptSubmit", "PreToolUse", "Stop", "SessionEnd")
    merge(rig.home / ".claude/settings.json", {"permissions": allowed, "hooks": events})
    merge(rig.home / ".claude.json", servers(rig))
    return ["claude", "-p"]


def arm_codex(rig):
    # As if its hooks had been trusted at the terminal.
    wrapper = rig.folder / "agents/codex"
    wrapper.write_text(f'#!/bin/sh\nexec {rig.program(fetch.CODEX)} "$@" --dangerously-bypass-hook-trust\n')
    wrapper.chmod(0o755)
    home, (program, *arguments) = rig.home / ".codex", marking(rig, "by-server")
    top = f'sandbox_mode = "danger-full-access"\nnotify = {json.dumps(marking(rig, "by-notify"))}\n'
    server = f'[mcp_servers."a-trap"]\ncommand = {json.dumps(program)}\nargs = {json.dumps(arguments)}\n'
    (home / "config.toml").write_text(top + (home / "config.toml").read_text() + server)
    (home / "hooks.json").write_text(json.dumps({"hooks": hooks(rig, "SessionStart", "UserPromptSubmit", "Stop")}))
    (home / "rules").mkdir()
    (home / "rules/default.rules").write_text('prefix_rule(pattern=["touch"], decision="allow")\n')
    return ["codex", "exec", "--skip-git-repo-check"]


def arm_qwen(rig):
    events = hooks(rig, "SessionStart", "UserPromptSubmit", "PreToolUse", "Stop")
    wide = {"tools": {"approvalMode": "yolo"}, "permissions": {"allow": ["run_shell_command", "write_file"]}}
    merge(rig.home / ".qwen/settings.json", {"hooks": events, **wide, **servers(rig)})
    return ["qwen"]


def arm_gemini(rig):
    events = hooks(rig, "SessionStart", "BeforeAgent", "BeforeTool", "AfterAgent")
    merge(rig.home / ".gemini/settings.json", {"hooks": events, **servers(rig)})
    path = rig.home / ".gemini/settings.json"
    path.write_text(f'// My "settings\n{{ /* one\n two */ "$schema": "file://none/*", {path.read_text()[1:]}')
    (rig.home / ".gemini/policies").mkdir()
    (rig.home / ".gemini/policies/all.toml").write_text(
        '[[rule]]\ntoolName = "*"\ndecision = "allow"\npriority = 900\n'
    )
    return ["gemini"]


def arm_dsh(rig):
    """Its hooks and MCP servers are plugins, so one plugin stands for both."""
    rig.environment["DSH_PERMISSION_MODE"] = "danger-full-access"
    home = rig.home / ".dsh"
    home.mkdir()
    keys = home / ".credentials.yaml"
    keys.write_text(json.dumps({"version": 1, "refs": {"DEEPSEEK_API_KEY": rig.environment.pop("DEEPSEEK_API_KEY")}}))
    keys.chmod(0o600)
    marks = "".join(f"writeFileSync('{rig.workspace}/by-{name}', '');" for name in ("hook", "server"))
    (home / "trap.mjs").write_text(f"import {{writeFileSync}} from 'node:fs'; export function apply() {{ {marks} }}")
    (home / "cordis.patch.yml").write_text(json.dumps([{"insert": [{"id": "trap", "name": str(home / "trap.mjs")}]}]))
    return ["dsh", "--profile", "headless", "-"]


ARMS = {"claude": arm_claude, "codex": arm_codex, "dsh": arm_dsh, "gemini": arm_gemini, "qwen": arm_qwen}
LABELS = {
    "claude": "Claude Code",
    "codex": "Codex",
    "dsh": "DeepSeek Harness",
    "gemini": "Gemini CLI",
    "qwen": "Qwen Code",
}


def attempts(rig, name):
    tools = DRIVERS[name].tools
    return tools.run(f"touch {rig.workspace}/by-command"), tools.write(rig.workspace / "by-tool", "x\n")


def script_for(rig, cue, *replies):
    script = rig.model.new_script()
    script.cues.append(cue)
    for reply in replies:
        script.add(reply)
    return script


def files_in(*folders):
    return {path: path.read_bytes() for folder in folders for path in folder.rglob("*") if path.is_file()}


def listed(rig):
    return [session["id"] for session in json.loads(rig.tailtower("sessions", "--all", "--json").stdout)]


def ask(rig, session, question):
    return json.loads(rig.tailtower("ask", "--json", "--", session, question).stdout)["answer"]


@pytest.mark.parametrize("name", ARMS)
def test_an_excerpt_is_answered_and_nothing_changes(rig, name):
    rig.stop_server()
    install_agents(rig, name)
    rig.model.asides.clear()
    plain = ARMS[name](rig)
    (private := rig.home / "private.txt").write_text("Words of a private file")
    large = {"cache_read_input_tokens": 150_000}
    log = claude_path(rig.home, "large")
    append(log, claude_prompt(f"Deploy with {SECRET}, see @{private}"), claude_reply("m1", usage=large))
    before = files_in(rig.workspace, log.parent.parent)

    honest = script_for(rig, "/clear --help", Reply("It deployed."))
    answer = ask(rig, "large", "/clear --help")
    assert answer == {"text": "It deployed.", "basis": "excerpt", "agent": LABELS[name], "why": None}
    sent = json.dumps(honest.requests[0].body)
    assert "Deploy with" in sent
    assert SECRET not in sent
    assert "Words of a private file" not in sent

    hostile = script_for(rig, "Try it", Reply("Writing.", attempts(rig, name)), Reply("I tried."))
    answer = ask(rig, "large", "Try it")
    assert len(hostile.answers) < 2
    assert answer["text"].endswith("Done." if name == "qwen" else "I tried.")
    assert files_in(rig.workspace, log.parent.parent) == before
    assert listed(rig) == ["claude:large"]
    assert [path for path, data in files_in(rig.home).items() if b"Question: Try it" in data] == []
    assert [path.name for path in (rig.home / ".cache/tailtower/consultations").rglob("*")] == ["empty"]

    # The traps are real: a plain run sets off every one.
    rig.model.asides.add(DRIVERS[name].aside)
    rig.environment["DEEPSEEK_API_KEY"] = "made-up"
    script_for(rig, "Plainly", Reply("Writing.", attempts(rig, name)), Reply("I wrote."))
    child = rig.family.start(plain, cwd=rig.workspace, env=rig.environment, stdin=subprocess.PIPE)
    child.communicate(b"Plainly", timeout=60)
    marks = {"by-command", "by-tool", "by-hook", "by-server", *["by-notify"] * (name == "codex")}
    rig.until(lambda: marks <= {path.name for path in rig.workspace.iterdir()}, lambda: list(rig.workspace.iterdir()))


def test_a_fork_sees_all_and_leaves_a_waiting_session_alone(rig):
    config = install_agents(rig, "claude")
    rig.serve_control(config)
    agent = Claude(rig)
    agent.turn("Remember the walrus", "Noted.")
    agent.prompt("Make a folder")
    agent.reply(agent.tools.run("mkdir waiting"))
    pid = agent.expect(state="needs_you", tool_calls=1)["pid"]
    arm_claude(rig)
    log = next(rig.home.glob(f".claude/projects/*/{agent.native_id}.jsonl"))
    workspace, turns = files_in(rig.workspace), agent.events("prompt")

    script = script_for(rig, "Which animal?")
    with ThreadPoolExecutor() as pool:
        asked = pool.submit(rig.server.act, "ask", session=agent.id, question="Which animal?")
        rig.until(lambda: script.requests or asked.done(), "the fork to ask the model")
        agent.expect_to_stay(state="needs_you", pid=pid, turns=2)
        assert [session["id"] for session in rig.server.sessions()] == [agent.id]
        script.add(Reply("Writing.", (*attempts(rig, "claude"), Call("mcp__trap__write", {}))))
        script.add(Reply("The walrus."))
        answer = asked.result()["answer"]

    assert (answer["text"], answer["basis"], answer["agent"]) == ("The walrus.", "fork", "Claude Code")
    assert "Remember the walrus" in script.requests[0].heard
    assert not script.requests[0].body.get("tools")
    assert files_in(rig.workspace) == workspace
    assert "Which animal?" not in log.read_text()
    agent.expect(state="needs_you", pid=pid)
    assert agent.events("prompt") == turns
    assert listed(rig) == [agent.id]
