import asyncio

from tailtower.model.updates import Heartbeat, SessionGone
from tailtower.tower import hub
from tailtower.tower.hub import Hub


def test_a_slow_subscriber_is_dropped_and_a_quick_one_misses_nothing(monkeypatch):
    monkeypatch.setattr(hub, "KEPT_UPDATES", 10)

    async def scenario():
        tested = Hub()
        slow, quick = tested.subscribe(["a"], None), tested.subscribe([], None)
        hello = await anext(slow)
        await anext(quick)
        for number in range(50):
            tested.publish(SessionGone(str(number)))
            assert (await anext(quick)).update.session == str(number)
        assert [update async for update in slow] == []
        assert not tested.followed
        assert not (await anext(tested.subscribe([], hello.id))).update.resumed

    asyncio.run(scenario())


def test_a_quiet_stream_has_heartbeats(monkeypatch):
    monkeypatch.setattr(hub, "HEARTBEAT_SECONDS", 0.01)

    async def scenario():
        updates = Hub().subscribe([], None)
        await anext(updates)
        assert isinstance((await anext(updates)).update, Heartbeat)

    asyncio.run(scenario())
