"""The real Claude Code in tmux, steered by key."""

import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from tests.rig.claude import setup
from tests.rig.claude.driver import Claude
from tests.rig.conversation import Conversation
from tests.rig.matching import Has
from tests.rig.processes import is_alive
from tests.rig.terminals import PlainClaude, command, install_terminals, refusal

pytestmark = pytest.mark.agents


def act(agent, kind, /, **fields):
    return agent.rig.server.act(kind, session=agent.id, **fields)


def send(agent, text, cue=None, **fields):
    agent.script.cues.append(cue or text)
    return act(agent, "send", text=text, **fields)


def prompts(agent):
    return [prompt["text"] for prompt in agent.events("prompt")]


def test_messages_arrive_as_text_and_once(rig):
    rig.serve_control()
    agent = Claude(rig)
    agent.turn("Good morning", "Morning.")
    steering = agent.session()["steering"]
    assert (steering["channel"], steering["attach"]) == ("tmux", f"tmux attach -t {agent.pane.id}")
    assert steering["cannot"].items() >= {"stop": "no_turn", "takeover": "in_terminal"}.items()
    assert "Morning." in agent.get("/screen")["text"]

    long = "\n".join(f"!line {number} 第{number}行 " + "word " * 30 + "end" for number in range(20))
    awkward = {
        "!touch ran": "\\!touch ran",
        " \u200b/exit": "\\/exit",
        "C-c": "C-c",
        "-n \x1b[201~\x1b[31mred\x03;": "-n red;",
        "ends with \\": "ends with \\",
        "see @READ": "see @READ",
        f"Lines:\r\n{long}": f"Lines:\n{long}",
    }
    for text, logged in awkward.items():
        assert send(agent, text, cue=logged[-12:].strip("\\"))["outcome"] == "delivered", text
        assert '<pasted_content id="' not in agent.wait_for_request().heard
        agent.reply("Noted.")
        agent.expect(state="ready")
    assert prompts(agent)[1:] == list(awkward.values())
    assert not (rig.workspace / "ran").exists()

    agent.pane.press("-l", "delete the")
    agent.pane.see("delete the")
    assert send(agent, "Past a draft", wait=30)["outcome"] == "delivered"
    rig.until(lambda: "delete the" in agent.input_box(), "the draft to return")
    assert agent.wait_for_request()
    agent.pane.press("C-u")

    # A command and the server write at once, during a turn.
    texts = [f"From {writer}\nand its second line" for writer in ("a command", "another command", "the page")]
    with ThreadPoolExecutor() as pool:
        sent = [pool.submit(command, rig, "send", agent.id, text) for text in texts[:2]]
        time.sleep(0.5)
        sent.append(pool.submit(act, agent, "send", text=texts[2], wait=30))
    assert [one.result()["outcome"] for one in sent] == ["queued"] * 3
    assert sorted(agent.session()["queued"]) == sorted(texts)
    assert prompts(agent)[-1] == "Past a draft"


def test_a_dialog_takes_no_text_and_is_answered_by_key(rig):
    rig.serve_control()
    agent = Claude(rig)
    agent.prompt("Make two folders")
    agent.reply(agent.tools.run("mkdir one"), agent.tools.run("mkdir one-more"))
    first = rig.server.request_of(agent.id)
    assert (first["channel"], first["command"]) == ("tmux", "mkdir one")

    assert "dialog" in act(agent, "send", status=409, text="1", wait=0.5)["error"]
    for text in ("yes", "2"):
        assert act(agent, "send", text=text).items() >= {"outcome": "held", "obstacle": "dialog_open"}.items()
    agent.expect_to_stay(state="needs_you", steering={"held": ["yes", "2"], "held_by": "dialog_open"})
    assert not list(rig.workspace.glob("one*"))
    act(agent, "discard")
    agent.expect(steering={"held": []})

    act(agent, "approve", request=first["id"])
    agent.expect(attention={"detail": "mkdir one-more"})
    second = rig.server.request_of(agent.id)
    act(agent, "approve", status=409, request=first["id"])
    agent.script.cues.append("One is enough")
    act(agent, "reject", request=second["id"], reason="One is enough")
    agent.expect_events("prompt", {}, {"text": "One is enough"})
    assert [path.name for path in rig.workspace.glob("one*")] == ["one"]

    agent.reply(agent.tools.write(str(rig.workspace / "note.txt"), "hello\n"))
    assert "+hello" in rig.server.request_of(agent.id)["changes"][0]["diff"]
    assert send(agent, "Held till then")["outcome"] == "held"
    agent.approve()
    agent.expect(state="working", attention=None, queued=["Held till then"], steering={"held": [], "alert": None})
    agent.reply("Written.")
    agent.reply("And noted.")
    agent.expect(state="ready")

    rig.tmux.run("copy-mode", "-t", agent.pane.id)
    assert send(agent, "After scrolling")["obstacle"] == "copy_mode"
    agent.pane.press("-X", "cancel")
    agent.wait_for_request()
    agent.expect(state="working")
    assert act(agent, "stop")["outcome"] == "done"
    rig.until(lambda: "After scrolling" not in agent.input_box(), "an empty box")

    agent.send("/model")
    agent.pane.see("Select model")
    assert act(agent, "send", text="Lost with its agent")["obstacle"] == "dialog_open"
    act(agent, "end")
    assert not is_alive(agent.process)
    agent.expect(pid=None, steering={"held": [], "alert": Has("Lost with its agent")})


# It presses Escape when told to press 1, and lingers after a paste until it is let go.
ODD_TMUX = """#!/bin/sh
for word; do shift; [ "$word" = 1 ] && word=Escape; set -- "$@" "$word"; done
case "$*" in *paste-buffer*) ;; *) exec {tmux} "$@";; esac
{tmux} "$@"
until [ -e "$0.go" ]; do sleep 0.02; done
"""


def test_a_late_dialog_a_key_gone_astray_and_a_plan(rig):
    odd = rig.folder / "odd" / "tmux"
    odd.parent.mkdir()
    odd.write_text(ODD_TMUX.format(tmux=rig.tmux.command[0]))
    odd.chmod(0o755)
    rig.serve_control(PATH=f"{odd.parent}:{rig.environment['PATH']}")
    agent = Claude(rig)
    agent.prompt("Make a folder")
    agent.expect(state="working")
    with ThreadPoolExecutor() as pool:
        sent = pool.submit(send, agent, "Pasted just before")
        agent.pane.see("Pasted just before")
        agent.reply(agent.tools.run("mkdir one"))
        agent.wait_for_status("waiting")
        odd.with_suffix(".go").touch()
    assert sent.result()["obstacle"] == "dialog_open"
    act(agent, "approve", request=rig.server.request_of(agent.id)["id"])
    agent.expect(steering={"alert": "Bash was approved by key, but the log says that it was rejected."})
    assert not (rig.workspace / "one").exists()
    agent.reply("Heard.")
    agent.expect(state="ready")
    assert prompts(agent) == ["Make a folder", "Pasted just before"]

    agent.pane.press("BTab")
    agent.pane.see("accept edits on")
    agent.pane.press("BTab")
    agent.pane.see("plan mode on")
    agent.prompt("Plan it")
    agent.reply(agent.tools.write(agent.plan_file(), "# Plan\n"))
    agent.reply(agent.tools.propose())
    agent.pane.see("Would you like to proceed")
    agent.expect_to_stay(attention={"kind": "plan", "request": None})


def test_commands_run_stop_and_end_with_no_server(rig):
    install_terminals(rig, "claude")
    rig.stop_server()
    talk = Conversation(rig, Claude)
    rig.conversations.remove(talk)
    assert "--full-access" in refusal(rig, "run", "--preset", "bypassPermissions", "Anything")

    talk.script.cues.append("--help me")
    secrets = {"TAILTOWER_CHAT_TELEGRAM_TOKEN": "made-up", "OPENAI_API_KEY": "made-up"}
    started = command(rig, "run", "--", "--help me", variables=secrets)
    assert (started["outcome"], started["attach"]) == ("delivered", "tmux attach -t %0")
    session = command(rig, "status", started["session"])
    assert (session["source"], session["permission_tier"], session["last_prompt"]) == ("claude", "asks", "--help me")
    process = psutil.Process(session["pid"])
    assert not secrets.keys() & process.environ().keys()
    assert setup.KEY not in " ".join(process.cmdline())

    build = rig.slow_command("build")
    talk.reply(Claude.tools.run(build.command))
    build.wait_until_running()
    tools = process.children()
    assert tools
    assert command(rig, "stop", session["id"])["outcome"] == "done"
    rig.until(lambda: not any(map(is_alive, tools)), "the command to end")
    assert command(rig, "send", "--as-command", session["id"], "!touch asked-for")["outcome"] == "delivered"
    rig.until((rig.workspace / "asked-for").exists, "the command to run")

    neighbour = Claude(rig)
    command(rig, "end", session["id"])
    assert (is_alive(process), is_alive(neighbour.process)) == (False, True)
    assert "takeover" in refusal(rig, "send", session["id"], "Anyone there?")

    (rig.home / "untrusted").mkdir()
    assert command(rig, "run", "-w", rig.home / "untrusted", "Wait for me")["obstacle"] == "dialog_open"
    assert "waits for an answer" in rig.tailtower("run", "-w", rig.home / "untrusted", "And for me").stdout


def test_a_stop_that_is_not_obeyed_fails(rig):
    deaf = rig.folder / "deaf" / "tmux"
    deaf.parent.mkdir()
    deaf.write_text(f'#!/bin/sh\ncase "$*" in *send-keys*) ;; *) exec {rig.tmux.command[0]} "$@";; esac\n')
    deaf.chmod(0o755)
    agent = Claude(rig)
    agent.prompt("Think for long")
    agent.expect(state="working")
    assert "unconfirmed" in refusal(rig, "stop", agent.id, variables={"PATH": f"{deaf.parent}:/usr/bin:/bin"})


def test_takeover_leaves_one_writer_with_the_same_rights(rig):
    rig.serve_control(install_terminals(rig, "claude"))
    agent = PlainClaude(rig, "--disallowedTools", "WebFetch", mode="acceptEdits")
    agent.turn("Remember the number", "I will.")
    agent.prompt("Think for long")
    agent.expect(state="working", pane=None, steering={"cannot": {"send": "no_terminal"}})
    assert "tailtower takeover" in refusal(rig, "send", agent.id, "Hello")
    assert act(agent, "takeover", status=409)["obstacle"] == "busy"
    assert is_alive(agent.process)

    with ThreadPoolExecutor() as pool:
        both = [pool.submit(rig.tailtower, "takeover", "--force", agent.id, check=False) for _ in range(2)]
    assert sorted(one.result().returncode == 0 for one in both) == [False, True]
    assert not is_alive(agent.process)
    resumed = psutil.Process(agent.expect(steering={"channel": "tmux"})["pid"])
    assert resumed.cmdline()[1:] == [
        *("--resume", agent.native_id, "--disallowedTools", "WebFetch", "--permission-mode", "acceptEdits")
    ]
    assert len(list(rig.home.glob(".claude/sessions/*.json"))) == 1
    assert send(agent, "Which number?")["outcome"] == "delivered"
    assert "Remember the number" in str(agent.wait_for_request().body)


@pytest.mark.parametrize("dialog", [False, True])
def test_an_end_in_mid_turn_is_no_crash(rig, dialog):
    agent = PlainClaude(rig)
    agent.prompt("Make a folder")
    if dialog:
        agent.reply(agent.tools.run("mkdir one"))
    agent.expect(state="needs_you" if dialog else "working")
    command(rig, "end", agent.id)
    rig.server.wait_for(id=agent.id, state="interrupted", reason="stopped_by_person", pid=None)
    assert command(rig, "status", agent.id)["state"] != "crashed"
