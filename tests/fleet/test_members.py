"""Three real servers on a real nats-server. The cloud's clock is an hour ahead, and the desk is behind a relay."""

import contextlib
import json
import time
from types import SimpleNamespace

import pytest

from tailtower.demo.claude_log import ClaudeLog
from tests.conftest import make_home
from tests.support.fleet import Nats, configure_member, member, members_of, wait_for_members
from tests.support.links import Relay, traffic, with_client
from tests.support.server import wait_until

pytestmark = pytest.mark.server

SKEW = 3600
BEAT = 0.4
NAMES = ("laptop", "desk", "cloud")


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fleet")
    (folder / "sitecustomize.py").write_text(f"import time\nreal = time.time\ntime.time = lambda: real() + {SKEW}\n")
    with contextlib.ExitStack() as stack:
        nats = stack.enter_context(Nats(folder / "nats"))
        relay = stack.enter_context(Relay(nats.port))
        fleet = SimpleNamespace(nats=nats, relay=relay, homes={name: folder / name for name in NAMES})

        def start(name):
            skewed = {"PYTHONPATH": str(folder)} if name == "cloud" else {}
            setattr(fleet, name, stack.enter_context(member(fleet.homes[name], env=skewed)))

        with pytest.MonkeyPatch.context() as patch:
            make_home(folder / "home", patch)
            for name in NAMES:
                url = relay.url if name == "desk" else nats.url
                configure_member(fleet.homes[name], name, url, heartbeat_seconds=BEAT)
                (fleet.homes[name] / ".claude/projects").mkdir(parents=True)
                start(name)
        fleet.start = start
        yield fleet


@pytest.fixture
def fleet(running):
    for name in NAMES:
        wait_for_members(getattr(running, name), *NAMES)
    return running


def working(fleet, name, **options):
    log = ClaudeLog(fleet.homes[name], "/work/shop", at=time.time() + SKEW if name == "cloud" else None, **options)
    log.prompt("Build it")
    log.there = f"{log.id}@{name}"
    fleet.laptop.wait_for(id=log.id if name == "laptop" else log.there, state="working")
    return log


def prompts_until(stream, last):
    updates = stream.until(lambda one: one.get("event", {}).get("text") == last)
    assert not [one for one in updates if one["type"] == "reset"]
    return [one["event"]["text"] for one in updates if one.get("event", {}).get("kind") == "prompt"]


def replies(server, session_id):
    return [one["text"] for one in server.events(session_id) if one["kind"] == "reply"]


def test_equal_ids_stay_apart_and_nobody_relays_a_third(fleet):
    logs = {name: working(fleet, name, seed=7) for name in NAMES}
    for name, log in logs.items():
        log.end(f"Built on the {name}.")
    same = logs["desk"].id

    for name in NAMES:
        server, ids = getattr(fleet, name), {host: same if host == name else f"{same}@{host}" for host in NAMES}
        for host, session_id in ids.items():
            server.wait_for(id=session_id, host=None if host == name else host, state="ready")
            assert replies(server, session_id) == [f"Built on the {host}."]
        assert sorted(one["id"] for one in server.sessions() if same in one["id"]) == sorted(ids.values())
    assert fleet.laptop.get(f"/api/sessions/{logs['desk'].native_id}")["id"] == same
    assert fleet.laptop.client.get(f"/api/sessions/{same}@cloud@desk/events").status_code == 404


def test_times_and_ids_of_a_skewed_member_are_this_machines(fleet):
    log = working(fleet, "cloud")
    call, child = log.delegate("Look", "Look around")
    child.end("Seen.")
    log.result(call)

    session = fleet.laptop.wait_for(lambda one: one["subagents"] and one["status"]["recent"], id=log.there)
    events = fleet.laptop.events(log.there)
    moments = [session["started"], session["updated"], session["status"]["turn_started"]]
    moments += [members_of(fleet.laptop)["cloud"]["last_seen"], *(event["time"] for event in events)]
    assert moments == [pytest.approx(time.time(), abs=30)] * len(moments)
    assert 0 <= session["status"]["seconds"] < 30
    assert [one["subagent"] for one in events if one["kind"] == "result"] == [f"{child.id}@cloud"]
    assert session["subagents"][0]["id"] == f"{child.id}@cloud"


def test_a_silent_partition_is_noticed_on_both_sides_and_heals_with_no_gap_or_repeat(fleet):
    log, near = working(fleet, "desk"), working(fleet, "cloud")
    for one in (log, near):
        one.end("Done.")
        fleet.laptop.wait_for(id=one.there, unseen=True)
    with fleet.laptop.stream(log.there) as stream:
        log.prompt("before")
        assert prompts_until(stream, "before") == ["before"]
        fleet.relay.passing.clear()
        try:
            log.prompt("during")
            fleet.laptop.wait_for(id=log.there, state="finished", reason="unreachable", certainty="unsure")
            wait_for_members(fleet.desk, *NAMES, reachable=False)
            (missing,) = fleet.laptop.get("/api/sessions")["missing"]
            assert (missing["name"], missing["last_seen"]) == ("desk", pytest.approx(time.time(), abs=20))
            assert "desk cannot be reached" in fleet.laptop.client.get(f"/api/sessions/{log.there}/events").text

            assert fleet.laptop.client.post("/api/seen", json={"sessions": [log.there, near.there]}).is_success
            fleet.laptop.wait_for(id=near.there, unseen=False)
        finally:
            fleet.relay.passing.set()
        log.prompt("after")
        assert prompts_until(stream, "after") == ["during", "after"]
    fleet.laptop.wait_for(id=log.there, state="working", last_prompt="after")


def test_all_converges_after_nats_is_killed(fleet):
    log, deleted = working(fleet, "cloud"), working(fleet, "desk")
    with fleet.laptop.stream(log.there) as stream:
        fleet.nats.kill()
        fleet.laptop.wait_for(id=log.there, state="finished", reason="unreachable")
        assert members_of(fleet.laptop)["laptop"]["problem"]
        log.prompt("during")
        deleted.path.unlink()
        fleet.nats.start()
        assert prompts_until(stream, "during") == ["during"]
    wait_for_members(fleet.laptop, *NAMES)
    fleet.laptop.wait_for(id=log.there, state="working", last_prompt="during")
    wait_until(lambda: deleted.there not in [one["id"] for one in fleet.laptop.sessions()])


def test_a_killed_member_is_unreachable_until_it_is_back(fleet):
    log = working(fleet, "cloud")
    with fleet.laptop.stream(log.there) as stream:
        fleet.cloud.process.kill()
        fleet.laptop.wait_for(id=log.there, state="finished", reason="unreachable", attention=None)
        log.end("Built.")
        fleet.start("cloud")
        stream.until(lambda one: one == {"type": "reset", "session": log.there})
        assert replies(fleet.laptop, log.there) == ["Built."]
        log.prompt("after")
        assert prompts_until(stream, "after") == ["after"]
    assert members_of(fleet.cloud)["cloud"]["problem"] is None


@pytest.mark.parametrize("wipe", ["purge_stream", "delete_stream"])
def test_a_wiped_bucket_is_filled_again(fleet, wipe):
    log = working(fleet, "desk")

    async def stored(client):
        with contextlib.suppress(Exception):
            bucket = await client.jetstream().key_value("tailtower")
            return b"".join([(await bucket.get(key)).value for key in await bucket.keys()])

    with_client(fleet.nats.url, lambda client: getattr(client.jetstream(), wipe)("KV_tailtower"))
    wait_until(lambda: log.id.encode() in (with_client(fleet.nats.url, stored) or b""))
    log.end("Built.")
    fleet.laptop.wait_for(id=log.there, state="ready")


def test_events_travel_masked_and_only_while_watched_and_idle_traffic_is_heartbeats(fleet):
    log, secret = working(fleet, "desk"), "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"

    def watch():
        with fleet.laptop.stream(log.there) as stream:
            log.prompt(f"Push with {secret} please")
            stream.until(lambda one: one.get("event", {}).get("kind") == "prompt")

    watched = traffic(fleet.nats.url, 0, watch)
    assert any(one.subject.startswith("tailtower.answer.desk.") and b"Push with" in one.data for one in watched)
    assert not any(secret.encode() in one.data for one in watched)

    def is_unwatched():
        heard = traffic(fleet.nats.url, 0.5, lambda: log.prompt("Go on"))
        return not any(one.subject.startswith("tailtower.") for one in heard)

    wait_until(is_unwatched)
    idle = traffic(fleet.nats.url, 3 * BEAT, fleet.desk.sessions)
    beats = {f"$KV.tailtower.{name}.beat" for name in NAMES}
    # The rest are those beats on their way to each member, and their receipts.
    assert {one.subject for one in idle if not one.subject.startswith("_INBOX.")} == beats
    assert all(json.loads(one.data).keys() & {"run", "seq"} for one in idle if one.data)


def test_nothing_of_the_fleet_is_imported_without_one(home, capfd):
    with member(home, env={"PYTHONPROFILEIMPORTTIME": "1"}) as server:
        assert server.sessions() == server.get("/api/info")["members"] == []
    imported = {line.rpartition("|")[2].strip() for line in capfd.readouterr().err.splitlines()}
    assert "tailtower.tower.tower" in imported
    assert not [name for name in imported if name.startswith(("nats", "tailtower.fleet", "tailtower.app.fleet"))]
