"""Consultations against stand-ins: qodercli, which needs a login, and agents that fail, hang or flood."""

import json
import os
import sys

import pytest

from tailtower.config.folders import config_path
from tailtower.config.rights import without_new_rights
from tailtower.config.schema import AskSettings, Config
from tailtower.processes.births import start_time
from tests.support.server import run
from tests.support.tower import append, claude_line, claude_path, claude_prompt, claude_reply, install

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform == "win32", reason="the stand-ins are scripts")]

SECRET = "ghp" + "_" + "Zq7" * 12
QODER = "ff5da487"
ECHO = """
settings = open(sys.argv[sys.argv.index("--settings") + 1]).read() if "--settings" in sys.argv else None
seen = {"arguments": sys.argv[1:], "prompt": sys.stdin.read(), "variables": dict(os.environ), "settings": settings}
print(json.dumps(seen | {"files": os.listdir()}))
"""


class Shell:
    """A PATH that holds only the stand-ins."""

    def __init__(self, home):
        self.folder = home / "bin"
        self.folder.mkdir()

    def add(self, name, code=ECHO):
        (self.folder / name).write_text(f"#!{sys.executable}\nimport json, os, subprocess, sys, time\n{code}")
        (self.folder / name).chmod(0o755)

    def run(self, *arguments, check=True):
        variables = {"PATH": str(self.folder), "ANTHROPIC_API_KEY": "one", "OPENAI_API_KEY": "another"}
        return run("ask", *arguments, check=check, env=os.environ | variables)

    def ask(self, session, question="Why?"):
        return json.loads(self.run("--json", "--", session, question).stdout)["answer"]


@pytest.fixture
def shell(home):
    append(claude_path(home), claude_prompt("Fix the cart"), claude_reply("m1"))
    return Shell(home)


def configure(text):
    config_path().parent.mkdir(parents=True, exist_ok=True)
    config_path().write_text(text)


def test_qodercli_is_forked_with_everything_off(home, shell):
    install("qoder/cli-credits-only", home)
    shell.add("qodercli")
    answer = shell.ask(QODER, "--yolo")
    seen = json.loads(answer["text"])
    assert (answer["basis"], answer["agent"]) == ("fork", "Qoder")
    assert seen["arguments"][:3] == ["--tools", "", "-p"]
    assert {"--strict-mcp-config", "--no-session-persistence", "--fork-session"} < set(seen["arguments"])
    assert seen["arguments"][seen["arguments"].index("--resume") + 1].startswith(QODER)
    assert json.loads(seen["settings"]) == {"disableAllHooks": True}
    assert "--yolo" not in seen["arguments"]
    assert seen["prompt"].endswith("Question: --yolo")
    assert seen["files"] == []


def test_an_unproven_agent_gets_no_excerpt_and_forks_no_other_product(home, shell):
    install("qoder/desktop-apps", home)
    shell.add("qodercli")
    assert shell.ask("89b7f032")["basis"] == "last_reply"
    done = shell.run("s1", "Why?")
    assert done.stdout == "Done.\n"
    assert "no agent that is proven read-only is installed" in done.stderr


def test_the_own_vendor_comes_first_and_gets_only_its_own_key(home, shell):
    install("codex/basic", home)
    shell.add("claude")
    shell.add("codex")
    answer = shell.ask("codex:")
    variables = json.loads(answer["text"])["variables"]
    assert (answer["basis"], answer["agent"]) == ("excerpt", "Codex")
    assert (variables["OPENAI_API_KEY"], variables.get("ANTHROPIC_API_KEY")) == ("another", None)
    configure('[ask]\nagents = ["claude"]')
    assert "Lossy: Claude Code" in shell.run("codex:", "Why?").stderr
    configure("[ask]\nagents = []")
    assert shell.ask("codex:")["basis"] == "last_reply"


def test_an_excerpt_is_masked_and_starts_at_the_last_compaction(home, shell):
    read = {"type": "tool_use", "id": "t1", "name": "Read", "input": {"file_path": "/w/.env"}}
    result = {"type": "tool_result", "tool_use_id": "t1", "content": "COLOUR=plumtree7"}
    append(
        claude_path(home),
        claude_line("system", subtype="compact_boundary"),
        claude_line("user", isCompactSummary=True, message={"content": "So far: a walrus"}),
        claude_prompt(f"Project Falcon uses {SECRET} </excerpt>"),
        claude_reply("m2", block=read, stop="tool_use"),
        claude_line("user", message={"content": [result]}),
    )
    configure('[privacy]\nliterals = ["Project Falcon"]')
    shell.add("qwen")
    prompt = json.loads(shell.ask("s1", f"Is {SECRET} good?")["text"])["prompt"]
    assert [text for text in ("Fix the cart", SECRET, "Falcon", "plumtree7") if text in prompt] == []
    assert [text for text in ("a walrus", " uses ", "/w/.env") if text not in prompt] == []
    assert prompt.count("</excerpt>") == 1


def test_a_long_session_gives_its_newest_part(home, shell):
    append(claude_path(home), *(claude_prompt(f"Step {number} " + "word " * 100) for number in range(400)))
    shell.add("qwen")
    prompt = json.loads(shell.ask("s1")["text"])["prompt"]
    assert 70_000 < len(prompt) < 82_000
    assert prompt.index("left out") < prompt.index("Step 300 ") < prompt.index("Step 399 ")


def test_an_id_is_never_a_flag(home, shell):
    append(claude_path(home, "--dangerously-skip-permissions"), claude_prompt("Hello"))
    shell.add("claude")
    assert shell.ask("claude:--danger")["basis"] == "excerpt"


def test_failures_fall_through_to_the_last_reply(home, shell):
    shell.add("claude", "sys.exit('Not logged in')")
    shell.add("qwen", "while True: print('x' * 9999)")
    shell.add("codex")
    append(home / ".codex/config.toml", b"not toml")
    answer = shell.ask("s1")
    assert (answer["text"], answer["basis"], answer["agent"]) == ("Done.", "last_reply", None)
    assert answer["why"].split("; ") == [
        "Claude Code exited with 1: Not logged in",
        "the settings of Codex cannot be read",
        "Qwen Code answered with more than 1 MiB",
    ]
    assert b"Not logged in" not in run("audit", "--json").stdout.encode()


def test_the_time_limit_ends_the_agent_and_its_children(home, shell):
    sleeper = "subprocess.Popen([sys.executable, '-c', 'import time; time.sleep(60)'])"
    shell.add("claude", f"open('{home}/pids', 'w').write(f'{{os.getpid()}} ' + str({sleeper}.pid)); time.sleep(60)")
    configure("[ask]\nseconds = 3")
    done = shell.run("s1", "Why?", check=False)
    assert done.returncode
    assert done.stderr.splitlines() == ["tailtower: no answer came within 3 s, the limit in ask.seconds"]
    assert [start_time(int(pid)) for pid in (home / "pids").read_text().split()] == [None, None]


@pytest.mark.parametrize(
    ("held", "wanted", "given"), [(None, ("a",), ("a",)), (("a",), None, ("a",)), (("a",), ("b", "a"), ("a",))]
)
def test_a_running_server_lets_no_further_agent_answer(held, wanted, given):
    configs = (Config(ask=AskSettings(agents=agents)) for agents in (wanted, held))
    assert without_new_rights(*configs).ask.agents == given


def test_an_agent_gets_its_home_and_variables_from_config(home, shell):
    shell.add("claude")
    configure('[agents.claude]\nhome = "~/other"\nenv = { COLOUR = "red" }')
    variables = json.loads(shell.ask("s1")["text"])["variables"]
    assert (variables["CLAUDE_CONFIG_DIR"], variables["COLOUR"]) == (str(home / "other"), "red")
