"""Chat across real members, with a stand-in for Telegram."""

import re
import signal
import time
from contextlib import ExitStack, closing
from pathlib import PurePath

import pytest
from msgspec.structs import asdict

from tailtower.chat.acting import _by_ref
from tailtower.chat.wording import missing_lines
from tailtower.demo.claude_log import ClaudeLog
from tailtower.model.errors import BadRequestError
from tailtower.model.fleet import Member
from tailtower.model.plain import MASK
from tailtower.model.steering import Workspace
from tests.chat.messenger.scripted import KEY, Scripted, call
from tests.chat.notify.test_push import service
from tests.chat.stand_ins.telegram import Telegram
from tests.fleet.test_control import AGENTS
from tests.support.fakes import Fake
from tests.support.fleet import Nats, configure_member, member, wait_for_members
from tests.support.secured_fleet import secured_fleet, settings_of
from tests.support.server import wait_until

__all__ = ["service"]
pytestmark = pytest.mark.server
AT_ONCE = "[notify]\ndelay_seconds = 0\ncooldown_seconds = 0\nshort_turn_seconds = 0\n"


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def nats(stack, tmp_path):
    return stack.enter_context(Nats(tmp_path / "nats"))


@pytest.fixture
def phone(stack):
    return stack.enter_context(Telegram())


@pytest.fixture
def join(stack, nats, phone, tmp_path):
    def join(name, more, **fleet):
        home = configure_member(tmp_path / name, name, nats.url, more, **fleet)
        (home / "work").mkdir(exist_ok=True)
        return stack.enter_context(member(home, "--allow-control"))

    return join


def link(server):
    return server.get("/api/chat")["links"][0]


def test_a_lone_member_covers_the_fleet_and_keeps_its_chat_without_nats(join, nats, phone, tmp_path):
    old = ClaudeLog(tmp_path / "cloud", "/work/shop", at=time.time() - 300)
    old.prompt("Long ago")
    old.end("Done then.")
    laptop = join("laptop", phone.config() + AT_ONCE)
    phone.wait_connected()
    join("cloud", f'{AGENTS}[privacy]\nliterals = ["{tmp_path.name}"]', steered_by=["laptop"])
    wait_for_members(laptop, "cloud")
    assert "Long ago" in phone.ask("list Cloud", "@cloud").text
    phone.ask("list laptop", "No sessions")
    phone.ask("list moon", "laptop, cloud")

    phone.ask("run -h cloud -a fake run make", f"Start fake on cloud in.*{MASK}")
    phone.say("confirm")
    card = phone.expect(r"approve \w{6}")
    handle, code = re.search(r"\S+@cloud", card.text)[0], re.search(r"approve \w{6}", card.text)[0]
    phone.say(f"shot {handle.replace('@', '＠')}")
    phone.expect(f"📸.*{handle}")

    nats.kill()
    wait_for_members(laptop, "cloud", reachable=False)
    assert "NATS cannot be reached" in phone.ask("list", "Unreachable").text
    phone.ask("digest", "cloud cannot be reached")
    phone.ask(code, "cannot be reached")
    nats.start()
    wait_for_members(laptop, "cloud")
    phone.ask(code, f"Approved.*{handle}")
    phone.expect(f"Turn finished.*{handle}")
    told = [one.text for one in phone.sent]
    assert (sum("To approve" in one for one in told), sum("Turn finished" in one for one in told)) == (1, 1)


def test_one_of_two_members_holds_a_bot_and_the_other_takes_over(join, nats, phone):
    first = join("first", phone.config(), heartbeat_seconds=0.5)
    wait_until(lambda: link(first)["state"] == "up")
    second = join("second", phone.config(), heartbeat_seconds=0.5)
    wait_until(lambda: link(second)["problem"] == "first holds it")
    time.sleep(1.7)  # Longer than a lease that is not renewed.
    assert phone.connections == 1
    phone.ask("list moon", "first, second")

    first.process.send_signal(signal.SIGSTOP)
    try:
        phone.wait_connected(1)
        phone.ask("list moon", "second, first")
    finally:
        first.process.send_signal(signal.SIGCONT)
    wait_until(lambda: link(first)["problem"] == "second holds it")

    nats.kill()
    wait_until(lambda: all("without NATS" in (link(one)["problem"] or "") for one in (first, second)))
    nats.start()
    wait_until(lambda: sorted(link(one)["state"] for one in (first, second)) == ["elsewhere", "up"])
    phone.ask("help", "list HOST")
    assert len(phone.sent) == 3


def test_under_inits_permissions_a_member_steers_and_inherits_a_crashed_lone_holders_bot(stack, phone, tmp_path):
    stack.enter_context(secured_fleet(tmp_path, "desk", "laptop"))
    for name in ("desk", "laptop"):
        joined = {key: value for key, value in asdict(settings_of(tmp_path / name)).items() if value}
        keys = joined | {"heartbeat_seconds": 0.3, "steered_by": ["desk"]}
        configure_member(tmp_path / name, more=phone.config() + AGENTS, **keys)
        (tmp_path / name / "work").mkdir()

    def start(name):
        return stack.enter_context(member(tmp_path / name, "--allow-control"))

    desk = start("desk")
    wait_until(lambda: link(desk)["state"] == "up")
    desk.process.kill()
    laptop = start("laptop")
    wait_until(lambda: link(laptop)["state"] == "up")

    desk = start("desk")
    wait_until(lambda: sorted(link(one)["state"] for one in (desk, laptop)) == ["elsewhere", "up"])
    wait_for_members(desk, "laptop")
    agent = Fake(desk, "run make", host="laptop")
    agent.act("approve", request=desk.request_of(agent.id)["id"])
    agent.says("Outcome: once")


def test_a_masked_folder_goes_by_its_nearest_workspace_and_is_never_guessed():
    paths = {"outer": f"/{MASK}", "inner": f"/{MASK}/shop", "one": f"/srv/{MASK}", "twin": f"/srv/{MASK}"}
    workspaces = [Workspace(ref, path) for ref, path in paths.items()]
    assert _by_ref(PurePath(f"/{MASK}/shop/api"), workspaces) == "inner/api"
    for unclear in (f"/srv/{MASK}", f"/{MASK}/shop/{MASK}", f"/opt/{MASK}"):
        with pytest.raises(BadRequestError, match="Give it in full"):
            _by_ref(PurePath(unclear), workspaces)


def test_a_slow_member_is_not_called_unreachable():
    [said] = missing_lines([Member(name="cloud", reachable=True, problem="no answer within 5 s")])
    assert list(said.spans) == ["🔌 cloud is missing: no answer within 5 s"]


def test_the_messenger_knows_the_hosts_and_two_members_push_once(join, stack, phone, service):
    model = stack.enter_context(closing(Scripted()))
    messenger = f'[messenger]\nmodel = "m"\nbase_url = "{model.url}/v1"\napi_key = "{KEY}"\n'
    push = f'{AT_ONCE}push = ["{service.url}"]\n'
    cloud = join("cloud", AGENTS + push, steered_by=["laptop"])
    laptop = join("laptop", phone.config() + messenger + push)
    wait_for_members(laptop, "cloud")
    wait_for_members(cloud, "laptop")
    phone.wait_connected()
    model.will(call("propose_run", prompt="run make", agent="fake", host="cloud"))
    phone.ask("I want a new agent in the cloud", "Start fake on cloud")
    assert [one["name"] for one in model.briefing()["hosts"]] == ["laptop", "cloud"]
    phone.say("confirm")
    wait_until(lambda: service.taken)
    model.will("It waits.")
    phone.ask("how is it going", "It waits")
    assert [one["host"] for one in model.briefing()["sessions"]] == ["cloud"]
    time.sleep(0.5)
    assert ["cloud" in one["message"] for one in service.taken] == [True]
