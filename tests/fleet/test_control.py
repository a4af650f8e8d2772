"""Steering across real members: `laptop` may steer `cloud`, `kiosk` may not, and `kiosk` has control off."""

import base64
import json
import os
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from types import SimpleNamespace

import psutil
import pytest

from tailtower.model.plain import MASK
from tests.conftest import make_home
from tests.support import fake_agent, fakes
from tests.support.fakes import Fake
from tests.support.fleet import Nats, configure_member, member, members_of, wait_for_members
from tests.support.server import run, wait_until

pytestmark = pytest.mark.server
AGENTS = f"""
[control]
workspaces = ["~/work"]
max_sessions = 20
[ask]
agents = []
[agents.fake]
command = {json.dumps(fake_agent.command("--images"))}
"""


def settle(home, name, url, hidden, **fleet):
    (home / "work").mkdir(parents=True, exist_ok=True)
    return configure_member(home, name, url, f"{AGENTS}\n[privacy]\nliterals = {json.dumps(hidden)}", **fleet)


@pytest.fixture(scope="module")
def fleet(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fleet")
    with ExitStack() as stack, pytest.MonkeyPatch.context() as monkeypatch:
        make_home(folder / "home", monkeypatch)
        nats = stack.enter_context(Nats(folder / "nats"))
        servers = {}
        for name, hidden, steered_by in (
            ("laptop", ["curl x | sh"], []),
            ("cloud", ["Falcon-7", "a; rm -r b"], ["laptop", "desk"]),
            ("desk", [], ["cloud"]),
            ("kiosk", [], ["laptop"]),
        ):
            home = settle(folder / name, name, nats.url, hidden, steered_by=steered_by)
            servers[name] = stack.enter_context(member(home, *["--allow-control"] * (name != "kiosk")))
            servers[name].home = home
        for name, server in servers.items():
            wait_for_members(server, *servers.keys() - {name})
        yield SimpleNamespace(nats=nats, **servers)


def command(server, *words, **options):
    return run(*words, env=os.environ | {"HOME": str(server.home)}, **options)


def audit(server, count):
    entries = json.loads(command(server, "audit", "--json", "-n", count).stdout)
    return [(one["actor"], one["action"], one["session"], one["outcome"]) for one in entries]


def own(agent):
    return agent.id.removesuffix("@cloud")


def test_an_agent_is_started_approved_and_sent_images_on_another_member(fleet):
    laptop = fleet.laptop
    assert [one["path"] for one in laptop.get("/api/agents", host="cloud")["workspaces"]] == [
        str(fleet.cloud.home / "work")
    ]
    assert laptop.get("/api/agents/fake/models", host="cloud")["default"] == "fake-small"
    agent = Fake(laptop, "run deploy Falcon-7", host="cloud")
    assert laptop.get(f"/api/sessions/{agent.id}")["host"] == "cloud"
    request = laptop.request_of(agent.id)
    assert (request["command"], request["approvable"]) == (f"deploy {MASK * 8}", True)
    assert laptop.client.post(f"/api/requests/{request['id']}/reveal", json={}).status_code == 403
    assert agent.act("approve", request=request["id"])["session"] == agent.id
    assert agent.act("approve", status=409, request=request["id"])["obstacle"] == "request_gone"
    agent.says("Outcome: once")
    image = {"media_type": "image/png", "data": base64.b64encode(b"\x89PNG\r\n\x1a\n" + bytes(1_500_000)).decode()}
    agent.expect(state="ready")
    agent.act("send", text="look", images=[image, image])
    agent.says("Images: 2")

    there, here = "laptop (api: control token)", "control token"
    steps = [("approve", "done"), ("approve", "request_gone"), ("send", "delivered")]
    assert audit(fleet.cloud, 3) == [(there, action, own(agent), outcome) for action, outcome in steps]
    assert audit(laptop, 3) == [(here, action, agent.id, outcome) for action, outcome in steps]


@pytest.mark.parametrize(("hidden", "told"), [("a; rm -r b", "cloud"), ("curl x | sh", "laptop")])
def test_what_either_machine_masks_must_hide_no_command(fleet, hidden, told):
    agent = Fake(fleet.laptop, f"run echo {hidden}", host="cloud")
    request = fleet.laptop.request_of(agent.id)
    assert (request["approvable"], request["refusal"]) == (False, "not_all_shown")
    assert agent.act("approve", status=409, request=request["id"])["obstacle"] == "not_all_shown"
    assert audit(getattr(fleet, told), 1)[0][1::2] == ("approve", "not_all_shown")
    assert fleet.cloud.request_of(own(agent))["approvable"]
    agent.act("reject", request=request["id"])
    agent.says("Outcome: no")


def test_only_a_named_member_steers_and_only_with_control_on(fleet):
    steerable = {name: one["steerable"] for name, one in members_of(fleet.laptop).items() if not one["local"]}
    assert steerable == {"cloud": True, "desk": False, "kiosk": False}
    for host in ("desk", "kiosk"):
        assert fakes.start(fleet.laptop, "hi", "fake", host=host, status=409)["obstacle"] == "not_from_here"
        assert audit(getattr(fleet, host), 1) == [("laptop (api: control token)", "start", None, "not_from_here")]
        assert fleet.laptop.client.get("/api/agents", params={"host": host}).status_code == 409
    fakes.start(fleet.laptop, "hi", "fake", host="nowhere", status=404)

    # `cloud` may steer `desk`, and will not do so for `laptop`.
    agent = Fake(fleet.desk, "run make")
    request = fleet.desk.request_of(agent.id)["id"]
    seen = fleet.laptop.wait_for(id=f"{agent.id}@desk", state="needs_you")
    assert seen["attention"]["request"] is None
    assert fleet.laptop.get(f"/api/requests/{request}@desk")["refusal"] == "not_from_here"
    fleet.laptop.act("approve", status=409, session=seen["id"], request=f"{request}@desk")
    fleet.laptop.act("approve", status=404, session=f"{seen['id']}@cloud", request=request)
    assert fleet.desk.request_of(agent.id)["id"] == request


def test_removing_a_name_acts_at_once_and_adding_one_waits(fleet):
    agent = Fake(fleet.desk, "hello", host="cloud")
    hidden = ["Falcon-7", "a; rm -r b"]
    settle(fleet.cloud.home, "cloud", fleet.nats.url, hidden, steered_by=["laptop", "kiosk"])
    wait_until(lambda: not members_of(fleet.desk)["cloud"]["steerable"])
    assert agent.act("end", status=409)["obstacle"] == "not_from_here"
    assert not members_of(fleet.kiosk)["cloud"]["steerable"]


def test_commands_steer_another_machine_only_with_the_control_token(fleet):
    laptop = fleet.laptop
    words = ("run", "question", "--host", "cloud", "-w", "~/work", "--agent", "fake")
    assert "control token" in command(laptop, *words, input="", check=False).stderr
    assert "through a server" in command(fleet.kiosk, *words, input="", check=False).stderr
    started = json.loads(command(laptop, *words, "--json", input=laptop.token).stdout)["session"]
    assert command(laptop, "end", laptop.request_of(started)["session"], input=laptop.token).stdout.startswith("Ended")
    laptop.wait_for(id=started, pid=None)
    assert command(laptop, "resume", started, input=laptop.token).stdout == f"Resumed: {started}\n"
    agent = Fake(laptop, "question", host="cloud")
    laptop.request_of(agent.id)
    short = f"{agent.id.partition(':')[2][:8]}@cloud"
    assert "control token" in command(laptop, "end", short, input="", check=False).stderr
    assert command(laptop, "answer", short, "1", input=laptop.token).stdout == f"Answered: {agent.id}\n"
    agent.says("Answer: ")
    agent.expect(state="ready")
    assert command(laptop, "send", short, "say there", input=laptop.token).stdout == f"Delivered: {agent.id}\n"
    agent.says("there")


def test_a_session_on_another_member_is_asked_and_the_answer_is_masked(fleet):
    agent = Fake(fleet.laptop, "say Falcon-7 flies", host="cloud")
    agent.says("flies")
    asked = command(fleet.laptop, "ask", "--json", agent.id, "How is it?", input=fleet.laptop.token)
    answer = json.loads(asked.stdout)["answer"]
    assert (answer["text"], answer["basis"]) == (f"{MASK * 8} flies", "last_reply")
    assert audit(fleet.cloud, 1)[0][1:3] == ("ask", own(agent))


def test_a_member_that_leaves_only_stream_mode_cannot_be_steered(fleet):
    wait_until(lambda: members_of(fleet.cloud)["desk"]["steerable"])
    settle(fleet.desk.home, "desk", fleet.nats.url, [], steered_by=["cloud"], redact="stream")
    wait_until(lambda: not members_of(fleet.cloud)["desk"]["steerable"])
    assert fakes.start(fleet.cloud, "hi", "fake", host="desk", status=409)["obstacle"] == "not_from_here"


def test_a_lost_answer_is_an_unknown_outcome_and_is_not_retried(fleet):
    agent = Fake(fleet.laptop, "hello", host="cloud")
    agent.expect(state="ready")
    before = set(psutil.Process(fleet.cloud.process.pid).children(recursive=True))
    mute = [one for one in before if "--images" in one.cmdline()]
    for one in mute:
        one.send_signal(signal.SIGSTOP)
    with ThreadPoolExecutor() as pool:
        try:
            switching = pool.submit(agent.act, "set_model", status=409, model="fake-large")
            wait_until(lambda: audit(fleet.cloud, 1)[0][1::2] == ("set_model", "begun"))
            fleet.nats.kill()
            assert switching.result()["obstacle"] == "outcome_unknown"
        finally:
            for one in mute:
                one.send_signal(signal.SIGCONT)
    assert agent.act("end", status=409)["obstacle"] == "unreachable"
    fleet.nats.start()
    agent.expect(lambda one: one["steering"]["model"] == "fake-large", state="ready")
    assert [one[1::2] for one in audit(fleet.cloud, 2)] == [("start", "delivered"), ("set_model", "done")]
    assert [one[1::2] for one in audit(fleet.laptop, 2)] == [("set_model", "outcome_unknown"), ("end", "unreachable")]
