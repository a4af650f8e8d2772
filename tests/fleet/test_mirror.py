import random
from types import SimpleNamespace

import msgspec
import pytest
from msgspec.structs import replace

from tailtower.demo.claude_log import ClaudeLog
from tailtower.fleet import clock, mirror, peer
from tailtower.fleet.mirror import LOAD_AGAIN, MOST_ANNOUNCED, Mirror
from tailtower.fleet.wire import Beat
from tailtower.model.session import SessionQuery, list_order
from tailtower.model.updates import SessionChanged, SessionGone
from tests.support.tower import session_of

SKEWS = {"a": 0, "b": 500, "c": -9000}


@pytest.fixture
def world(home, monkeypatch):
    log = ClaudeLog(home, "/w")
    log.prompt("Go")
    log.end("Done.")
    world = SimpleNamespace(now=1_800_000_000, session=session_of(log.id), heard=[])
    for module in (clock, mirror, peer):
        monkeypatch.setattr(module, "time", SimpleNamespace(time=lambda: world.now, monotonic=lambda: world.now - 9))
    world.mirror = Mirror("me", world.heard.append, lambda _: None)
    world.mirror.set_problem(None)
    return world


@pytest.mark.parametrize("seed", range(8))
def test_the_mirror_and_its_subscribers_agree_with_the_bucket_after_any_step(world, seed):
    rng, under_test = random.Random(seed), world.mirror
    beats, bucket, view, cut_off = {}, {}, {}, False
    for _ in range(300):
        name, step = rng.choice(list(SKEWS)), rng.choice(["beat"] * 4 + ["put"] * 6 + ["drop", "wait", "cut", "forget"])
        key = f"{name}.session.{rng.randrange(4)}"
        free = {f"claude:{number}" for number in range(6)}
        free -= {one.id for other, one in bucket.items() if other[0] == name and other != key}
        if step == "beat":
            age, leaving = rng.choice([0, 0, 1, 40]), rng.random() < 0.1
            under_test.take_beat(name, Beat(run="1", sent=world.now - age + SKEWS[name], every=5, leaving=leaving), age)
            beats[name] = 0 if leaving else world.now - age
        elif step == "put":
            state, updated = rng.choice(["working", "needs_you", "ready", "finished"]), world.now + SKEWS[name]
            bucket[key] = replace(world.session, id=rng.choice(sorted(free)), state=state, updated=updated)
            under_test.take_session(key, msgspec.json.encode(bucket[key]))
        elif step == "drop":
            bucket.pop(key, None)
            under_test.take_session(key, rng.choice([b"", b"junk"]))
        elif step == "wait":
            world.now += rng.choice([1, 8, 20])
        elif step == "cut":
            cut_off = not cut_off and rng.random() < 0.5
            under_test.set_problem("cut off" if cut_off else None)
        elif step == "forget" and name in beats:
            beats.pop(name, None)
            bucket = {key: one for key, one in bucket.items() if key[0] != name}
            under_test.forget(name)
        under_test.check()

        fresh = {name for name, sent in beats.items() if world.now - sent < 15 and not cut_off}
        expected = {
            f"{one.id}@{key[0]}": (one.state if key[0] in fresh else "finished", one.updated - SKEWS[key[0]])
            for key, one in bucket.items()
            if key[0] in beats
        }
        for update in world.heard:
            if isinstance(update, SessionChanged):
                view[update.session.id] = update.session
            elif isinstance(update, SessionGone):
                del view[update.session]
        world.heard.clear()
        assert {one.id: (one.state, one.updated) for one in view.values()} == expected
        assert view == dict(under_test.sessions)
        assert {one.name for one in under_test.missing()} - {"me"} == beats.keys() - fresh
        orders = [order for one in under_test.peers.values() for order, *_ in one.matching(SessionQuery())]
        assert sorted(orders) == sorted(map(list_order, view.values()))


def test_a_flood_of_finished_sessions_is_told_once_and_hides_no_live_one(world):
    world.mirror.take_beat("a", Beat(run="1", sent=world.now, every=5), 0)
    for slot, state in enumerate(["finished"] * 1000 + ["needs_you"]):
        session = replace(world.session, id=f"claude:{slot}", state=state)
        world.mirror.take_session(f"a.session.{slot}", msgspec.json.encode(session))
    world.mirror.check()

    told = [update.session.state for update in world.heard if isinstance(update, SessionChanged)]
    assert told == ["finished"] * MOST_ANNOUNCED + ["needs_you"]
    assert (world.heard.count(LOAD_AGAIN), len(world.mirror.sessions)) == (1, 1001)


def test_the_common_clock_ignores_a_slow_echo_and_follows_a_step(world):
    start = world.now - 9
    common = clock.ServerClock(1000, asked=start)
    world.now += 60
    common.confirm(1030, sent=start)
    assert common.now() == 1060
    for stamp in (5000, 200):
        common.confirm(stamp, sent=start + 60)
        assert common.now() == stamp
