"""Owned sessions of a fake agent, for what real ones do not do on demand."""

import json
import sys

import psutil
import pytest

from tests.rig.processes import is_alive
from tests.support import fake_agent
from tests.support.fakes import CONTROL, Fake, configure, start
from tests.support.server import Served, run, wait_until

pytestmark = pytest.mark.server


def test_requests(home):
    with Served(*CONTROL, env=configure(home)) as server:
        fake = Fake(server, "change ls | rm -rf .\nvague\nquestion\nplan")
        first = server.request_of(fake.id)
        assert (first["command"], first["title"]) == ("ls", "A harmless check")
        (home / "work" / "change").touch()
        fake.expect(lambda one: one["attention"]["request"] != first["id"])
        assert fake.act("approve", request=first["id"], status=409)["obstacle"] == "request_changed"
        second = server.request_of(fake.id)
        assert (second["command"], second["previous"]["command"]) == ("rm -rf .", "ls")
        fake.act("approve", request=second["id"])
        fake.says("Outcome: once")

        vague = server.request_of(fake.id)
        assert fake.act("approve", request=vague["id"], status=409)["obstacle"] == "no_details"
        fake.act("reject", request=vague["id"], reason="Too vague")
        question = server.request_of(fake.id)
        assert [(one["text"], one["header"]) for one in question["questions"]] == [("Which colour?", "Colour")]
        fake.act("answer", request=question["id"], answers=[{"options": [1]}])
        fake.says('Answer: {"colour": "Blue"}')

        plan = server.request_of(fake.id)
        assert (plan["kind"], plan["plan"]) == ("plan", fake_agent.PLAN)
        fake.act("stop")
        assert fake.act("approve", request=plan["id"], status=409)["obstacle"] == "request_gone"
        fake.says("Outcome: cancelled\nYou said: I rejected that call. My reason: Too vague")


def test_settings_and_environment(home):
    more = """
    fake.pass_env = ["PASSED_*", "TAILTOWER_*"]
    fake.env = { mixed_Case = "fixed" }
    fake.model = "Fake Large"
    fake.presets = { careful = { mode = "ask", tier = "asks" }, wild = { mode = "full", tier = "bypass" } }
    """
    variables = {"PASSED_ON": "yes", "OPENAI_API_KEY": "made-up", "https_proxy": "proxy", **configure(home, more=more)}
    with Served(*CONTROL, env=variables) as server:
        assert [one["id"] for one in server.get("/api/agents/fake/models")["models"]] == list(fake_agent.MODELS)
        assert start(server, "Go", "fake", preset="wild", status=409)["obstacle"] == "full_access"
        assert "it has careful, wild" in start(server, "Go", "fake", preset="odd", status=400)["error"]
        assert "fake-small, fake-large" in start(server, "Go", "fake", model="odd", status=400)["error"]

        names = ("PASSED_ON", "mixed_Case", "https_proxy", "OPENAI_API_KEY", "TAILTOWER_CONFIG_DIR")
        fake = Fake(server, "\n".join(["/logout", "settings", *(f"env {name}" for name in names)]))
        fake.says("You said: \u2060/logout\nModel: fake-large, mode: ask")
        fake.says("ON is yes\n.* is fixed\n.* is proxy\n.* is unset\n.* is unset")
        fake.act("send", text="/logout", as_command=True)
        fake.says("You said: /logout")

        assert fake.act("set_mode", mode="wild", status=409)["obstacle"] == "full_access"
        fake.act("set_mode", mode="wild", confirm=True)
        fake.expect(permission_tier="bypass")
        fake.act("end")
        assert fake.act("resume", status=409)["obstacle"] == "full_access"
        fake.act("resume", confirm=True, text="settings")
        fake.says("mode: full")


def test_agents_that_are_missing_mute_or_broken(home):
    variables = configure(home, 'timeout_seconds = 3\nmax_sessions = 1\nagent = "Broken"') | {"PATH": str(home)}
    with Served(*CONTROL, env=variables) as server:
        agents = {one["name"]: one for one in server.get("/api/agents")["agents"]}
        assert (agents["codex"]["command"], sys.executable in agents["fake"]["command"]) == (None, True)
        assert agents["codex"]["install"] in start(server, "Go", "codex", status=409)["error"]
        assert "there is no agent 'odd'" in start(server, "Go", "odd", status=400)["error"]
        broken = start(server, "Go", "broken", status=502)["error"]
        assert broken == "broken exited with code 1: the fake agent cannot start"
        assert (next(iter(agents)), start(server, "Go", None, status=502)["error"]) == ("broken", broken)
        assert start(server, "Go", "mute", status=502)["error"] == "mute did not answer initialize within 3 s"
        image = {"media_type": "image/png", "data": ""}
        assert start(server, "Go", "fake", images=[image], status=409)["obstacle"] == "no_images"
        assert not [one for one in psutil.Process(server.process.pid).children() if "fake" in str(one.cmdline())]

        Fake(server, "hang")
        assert start(server, "Go", "fake", status=409)["obstacle"] == "too_many"


def test_an_agent_that_floods_fails_and_freezes(home):
    with Served(*CONTROL, env=configure(home)) as server:
        fake = Fake(server, "flood\nsay Still here")
        fake.says("Still here")
        fake.expect(lambda one: "more than 8 MiB" in (one["steering"]["trouble"] or ""), state="ready")
        fake.act("send", text="fail No such model")
        fake.expect(lambda one: "No such model" in (one["steering"]["trouble"] or ""), state="failed")

        fake.act("send", text="child\nsay Freezing\nfreeze")
        family = [fake.child(), psutil.Process(fake.expect()["pid"])]
        assert "did not stop within 5 s, so it was ended" in fake.act("stop", status=502)["error"]
        assert not any(map(is_alive, family))


def test_unsent_messages_outlast_the_agent_and_the_server(home):
    with Served(*CONTROL, env=configure(home)) as server:
        fake = Fake(server, "run ls\ndie")
        request = server.request_of(fake.id)
        assert [fake.act("send", text=text)["outcome"] for text in ("One", "Two")] == ["queued"] * 2
        fake.act("approve", request=request["id"])
        steering = fake.expect(state="crashed", owned=False)["steering"]
        assert steering["trouble"] == "fake exited with code 3: the fake agent gave up"
        assert (steering["held"], steering["held_by"]) == (["One", "Two"], "not_running")
    with Served(*CONTROL, env=configure(home)) as fake.server:
        fake.expect(lambda one: one["steering"]["held"] == ["One", "Two"])
        fake.act("resume")
        fake.says("You said: One\nYou said: Two")
        fake.act("send", text="hang")
        fake.act("send", text="Three")
        fake.act("end")
        assert fake.expect(state="interrupted")["steering"]["held"] == ["Three"]
        fake.act("discard")
        assert fake.expect()["steering"]["held"] == []


def test_a_second_server_and_survivors(home):
    variables = configure(home)
    with Served(*CONTROL, env=variables) as first:
        fake = Fake(first, "child\nsay Freezing\nfreeze")
        family = [fake.child(), psutil.Process(fake.expect()["pid"])]
        with Served(*CONTROL, env=variables) as second:
            seen = second.wait_for(id=fake.id, owned=True, state="working", pid=family[1].pid)
            assert seen["steering"]["cannot"]["send"] == "owned_elsewhere"
            assert second.act("resume", session=fake.id, status=409)["obstacle"] == "still_running"
        assert all(map(is_alive, family))
        wait_until(lambda: any(f"[{family[0].pid}," in path.read_text() for path in home.rglob("owned/*.json")))
        first.process.kill()
    (orphan,) = json.loads(run("sessions", "--json").stdout)
    assert (orphan["owned"], orphan["pid"], all(map(is_alive, family))) == (False, family[1].pid, True)

    with Served(*CONTROL, env=variables) as fake.server:
        fake.expect(lambda one: "resume" in one["steering"]["can"], state="crashed")
        wait_until(lambda: not any(map(is_alive, family)))
        fake.act("resume", text="Again")
        fake.says("You said: Again")


def test_an_end_is_no_crash_and_a_resume_stays_in_the_workspaces(home):
    variables = configure(home)
    with Served(*CONTROL, env=variables) as server:
        fake = Fake(server, "say Freezing\nfreeze")
        fake.says("Freezing")
        fake.act("end")
        assert fake.expect(pid=None)["state"] == "interrupted"
        fake.act("resume", text="die")
        assert "resume" in fake.expect(state="crashed")["steering"]["can"]
    with Served(*CONTROL, env=variables | {"TAILTOWER_CONTROL_WORKSPACES": '["~/work/below"]'}) as fake.server:
        assert fake.expect()["steering"]["cannot"]["resume"] == "outside_workspaces"
        assert fake.act("resume", status=409)["obstacle"] == "outside_workspaces"


def test_another_program_under_a_known_name_is_shown_from_its_updates(home):
    with Served(*CONTROL, env=configure(home, more=f"dsh.command = {json.dumps(fake_agent.command())}")) as server:
        fake = Fake(server, "say Hello\nrun ls", agent="dsh")
        fake.act("approve", request=server.request_of(fake.id)["id"])
        fake.says("(?s)Hello.*Outcome: once")
        fake.expect(state="ready", turns=1, owned=True)
        fake.act("end")
        fake.act("resume", text="Again")
        fake.says("You said: Again")
        assert [one["id"] for one in server.get("/api/sessions")["sessions"]] == [fake.id]


def test_an_agent_whose_rules_cannot_be_read_is_not_started(home):
    with Served(*CONTROL, env=configure(home, more=f"opencode.command = {json.dumps(fake_agent.command())}")) as server:
        assert "`opencode debug config`" in start(server, "Go", "opencode", status=502)["error"]
