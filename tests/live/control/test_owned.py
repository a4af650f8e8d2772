"""Real agents as the server's own children."""

import json

import psutil
import pytest

from scripts.fetch import DSH
from tests.rig.owned import DRIVERS, Owned, install_agents, serve_agents
from tests.rig.processes import is_alive
from tests.rig.script import Call

pytestmark = pytest.mark.agents
DOT = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=="
OTHER_MODEL = {
    "claude": "sonnet",
    "codex": "gpt-6.2-sol",
    "dsh": "deepseek-v4-pro",
    "gemini": "gemini-3.8-flash",
    "qwen": "qwen3-vl-plus",
    "opencode": "second",
}


def expect(agent, **fields):
    """Not the tokens: these scenarios cut replies short."""
    return agent.rig.server.wait_for(id=agent.id, timeout=45, **fields)


def at_rest(agent):
    return agent.rig.server.wait_for(lambda one: "stop" in one["steering"]["cannot"], id=agent.id, state="ready")


def writing(agent, path):
    if agent.name == "dsh":
        more = {"sandbox_permissions": "workspace-write", "justification": "It must write."}
        return Call("write", {"file_path": str(path), "content": "hi\n", **more})
    if agent.name in ("gemini", "qwen"):
        return Call("write_file", {"file_path": str(path), "content": "hi\n"})
    return agent.tools.write(path, "hi\n")


def sleepers(session):
    below = psutil.Process(session["pid"]).children(recursive=True)
    return [one for one in below if is_alive(one) and one.cmdline() == ["sleep", "600"]]


@pytest.mark.parametrize("name", DRIVERS)
def test_every_way_to_drive(rig, name):
    server, agent = serve_agents(rig, name), Owned(rig, name)

    assert agent.prompt("Make a folder")["outcome"] == "delivered"
    started = agent.session()
    assert (started["owned"], started["state"], started["permission_tier"]) == (True, "working", "asks")
    assert [one["id"] for one in server.get("/api/sessions")["sessions"]] == [agent.id]

    if name in ("dsh", "codex"):
        agent.reply(agent.tools.run("mkdir made"))  # Their sandbox stops what does not ask.
    agent.reply(agent.asking("mkdir made"))
    request = agent.request()
    assert (request["command"], request["previous"]) == ("mkdir made", None)
    assert request["cwd"] == (None if name == "gemini" else str(rig.workspace))
    assert agent.prompt("1")["outcome"] == "queued"
    agent.script.cues.pop()
    assert agent.session()["steering"]["held"] == ["1"]
    agent.act("discard")
    (elsewhere,) = json.loads(rig.tailtower("sessions", "--json").stdout)
    assert (elsewhere["owned"], elsewhere["state"], elsewhere["pid"]) == (True, "needs_you", started["pid"])
    assert not (rig.workspace / "made").exists()
    agent.act("approve", request=request["id"])
    agent.act("approve", request=request["id"], status=409)
    tools = json.dumps(agent.wait_for_request().body["tools"])
    assert name != "opencode" or '"name": "task"' not in tools
    assert (rig.workspace / "made").is_dir()

    agent.reply(writing(agent, note := rig.workspace / "note.txt"))
    request = agent.request()
    assert (request["paths"], request["previous"]) == ([str(note)], None)
    assert request["changes"][0]["diff"].endswith("\n+hi")
    agent.reject(agent.awaits("Not that file"))
    if "Not that file" not in agent.wait_for_request().heard:
        agent.reply("As you wish.")
    assert "Not that file" in agent.wait_for_request().heard
    assert not note.exists()

    agent.reply(agent.asking("mkdir slow && sleep 600"))
    agent.approve()
    (sleeper,) = rig.until(lambda: sleepers(started), "the command to run")
    agent.act("stop")
    assert not is_alive(sleeper)
    expect(agent, state="interrupted", owned=True)

    agent.act("set_model", model=OTHER_MODEL[name])
    picture = {"images": [{"media_type": "image/png", "data": DOT}]}
    if name == "dsh":
        assert agent.act("send", text="Look", **picture, status=409)["obstacle"] == "no_images"
    else:
        agent.act("set_mode", mode=(mode := "workspace-write" if name == "codex" else "plan"))
        assert agent.session()["steering"]["mode"] == mode
    if name == "codex":
        agent.reply("A summary, which it wants before it changes models.")
    assert agent.prompt("What is this?", **({} if name == "dsh" else picture))["outcome"] == "delivered"
    asked = agent.wait_for_request()
    assert name == "dsh" or DOT[:10] in json.dumps(asked.body)
    agent.reply("A dot.")
    rested = at_rest(agent)
    assert OTHER_MODEL[name] in (asked.body.get("model") or rested["model"])

    family = [child := psutil.Process(started["pid"]), *child.children(recursive=True)]
    assert agent.act("resume", status=409)["obstacle"] == "still_running"
    agent.act("end")
    assert not any(map(is_alive, family))
    assert "resume" in expect(agent, state="finished", owned=False, pid=None)["steering"]["can"]

    assert agent.act("resume", text=agent.awaits("Once more"))["outcome"] == "delivered"
    assert "Make a folder" in json.dumps(agent.wait_for_request().body)
    agent.reply("Here again.")
    resumed = at_rest(agent)
    assert (resumed["permission_tier"], resumed["model"]) == (rested["permission_tier"], rested["model"])
    assert [one["id"] for one in server.get("/api/sessions")["sessions"]] == [agent.id]
    child = psutil.Process(agent.session()["pid"])
    server.stop()
    assert not is_alive(child)


@pytest.mark.parametrize("name", ["claude", "qwen"])
def test_a_question_and_a_plan(rig, name):
    serve_agents(rig, name)
    agent = Owned(rig, name, preset="plan")
    agent.prompt("Plan it")
    agent.reply(agent.tools.ask("Which store?", "Files", "Tables"))
    request = agent.request()
    (question,) = request["questions"]
    assert (question["text"], [one["label"] for one in question["options"]]) == ("Which store?", ["Files", "Tables"])
    agent.act("answer", request=request["id"], answers=[{"text": "Punched cards"}])
    assert "Punched cards" in agent.wait_for_request().heard

    agent.reply(Call("ExitPlanMode" if name == "claude" else "exit_plan_mode", {"plan": "1. Punch the cards"}))
    request = agent.request()
    assert (request["kind"], request["plan"]) == ("plan", "1. Punch the cards")
    agent.approve()
    agent.reply(agent.asking("mkdir cards"))
    assert agent.request()["command"] == "mkdir cards"
    expect(agent, permission_tier="asks")


def test_dsh_with_a_home_a_provider_and_full_access(rig):
    patch = rig.folder / "patch.json"
    local = {"api": "openai-completions", "baseURL": f"{rig.model.url}/v1", "apiKeyEnv": "LOCAL_KEY"}
    providers = {"local": {**local, "models": [{"id": "tiny"}]}}
    patch.write_text(json.dumps([{"id": "llm-pi-ai", "config": {"providers": providers}}]))
    config = f'[agents.dsh]\nhome = "~/elsewhere"\npatch = "{patch}"\nmodel = "tiny"\nenv.LOCAL_KEY = "made-up"'
    config += f'\ncommand = ["{rig.program(DSH)}"]\nprofile = "acp"'
    server, agent = serve_agents(rig, "dsh", config=config), Owned(rig, "dsh", preset="danger-full-access")
    assert server.get("/api/agents/dsh/models")["default"] == '["local","tiny"]'

    refusal = server.act("start", agent="dsh", workspace=str(rig.workspace), text="Go", preset="bypass", status=409)
    assert refusal["obstacle"] == "full_access"
    agent.prompt("Go ahead", confirm=True)
    assert agent.wait_for_request().body["model"] == "tiny"
    agent.reply("Done.")
    assert at_rest(agent)["permission_tier"] == "bypass"
    assert list((rig.home / "elsewhere").glob(f"sessions/*/{agent.native_id}"))
    assert [one["id"] for one in server.get("/api/sessions")["sessions"]] == [agent.id]

    agent.act("end")
    assert agent.act("resume", status=409)["obstacle"] == "full_access"
    agent.act("resume", confirm=True)
    expect(agent, owned=True, permission_tier="bypass")


def test_a_slash_a_provider_error_and_a_kill(rig):
    serve_agents(rig, "claude")
    agent = Owned(rig, "claude")
    assert agent.prompt("/clear")["outcome"] == "delivered"
    agent.refuse(agent.agent.no_credit)
    rig.server.wait_for(lambda one: one["steering"]["trouble"], id=agent.id, state="needs_you", owned=True)

    agent.prompt("Try again")
    agent.reply(agent.asking("mkdir slow && sleep 600"))
    agent.approve()
    (sleeper,) = rig.until(lambda: sleepers(agent.session()), "the command to run")
    noted = f"[{sleeper.pid},"
    rig.until(lambda: any(noted in path.read_text() for path in rig.home.rglob("owned/*.json")), "a count of its tools")
    psutil.Process(agent.session()["pid"]).kill()
    assert "exited with code -9" in expect(agent, owned=False, pid=None)["steering"]["trouble"]
    assert not is_alive(sleeper)


def test_a_stop_spares_the_helper_that_runs_codex_scripts(rig):
    config = install_agents(rig, "codex")
    DRIVERS["codex"].prepare(rig, model="gpt-6.2-sol")
    rig.serve_control(config)
    agent = Owned(rig, "codex")
    agent.prompt("Take your time")
    agent.reply(agent.tools.script(agent.asking("mkdir slow && sleep 600")))
    agent.approve()
    (sleeper,) = rig.until(lambda: sleepers(agent.session()), "the command to run")
    agent.act("stop")
    assert not is_alive(sleeper)

    agent.prompt("Something quicker")
    agent.reply(agent.tools.script(agent.asking("mkdir quick")))
    assert agent.request()["command"] == "mkdir quick"
    agent.act("end")
    assert "resume" in agent.session()["steering"]["can"]


def test_opencode_still_denies_what_the_user_denies(rig):
    rules = {"bash": {"*": "allow", "mkdir denied*": "deny"}, "webfetch": "deny"}
    (rig.workspace / "opencode.jsonc").write_text("// Mine\n" + json.dumps({"permission": rules}))
    serve_agents(rig, "opencode", OPENCODE_PERMISSION='{"glob": "deny"}')
    agent = Owned(rig, "opencode")
    agent.prompt("Make two folders")
    offered = {tool["function"]["name"] for tool in agent.wait_for_request().body["tools"]}
    assert offered & {"bash", "grep", "glob", "task", "webfetch"} == {"bash", "grep"}
    agent.reply(agent.asking("mkdir denied"))
    agent.reply(agent.asking("mkdir asked"))
    assert agent.request()["command"] == "mkdir asked"
    assert not (rig.workspace / "denied").exists()
