"""Under the generated config, `guest` tries what only `desk` and `laptop` may do."""

import asyncio
import contextlib
import json

import pytest

from tailtower.fleet import subjects
from tailtower.fleet.bucket import PREFIX, STREAM, Bucket, Watch
from tailtower.model.errors import ForbiddenError
from tests.support.secured_fleet import connected, secured_fleet, settings_of

pytestmark = pytest.mark.server
BEAT = subjects.beat_key("laptop")
API = "$JS.API"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fleet")
    with secured_fleet(folder, "desk", "laptop", "guest"):
        yield folder


@contextlib.asynccontextmanager
async def members(folder):
    """`desk.heard` holds the subjects of the calls and answers that it hears. Laptop's key must come out unharmed."""
    async with contextlib.AsyncExitStack() as stack:
        desk, laptop, guest = [
            await stack.enter_async_context(connected(settings_of(folder / name)))
            for name in ("desk", "laptop", "guest")
        ]
        desk.heard = []

        async def hear(message):
            desk.heard.append(message.subject)

        for subject in (subjects.ask("*", "desk"), subjects.answer("*", "desk", "*", "*")):
            await desk.subscribe(subject, cb=hear)
        await Bucket.open(desk)
        await (await Bucket.open(laptop)).put(BEAT, b"mine")
        yield desk, laptop, guest
        await guest.flush()
        await asyncio.sleep(0.1)
        entries, _ = await Watch(desk, 1).look()
        assert {key: one.value for key, one in entries.items() if key.startswith("laptop.")} == {BEAT: b"mine"}


async def refusal(client):
    error = await asyncio.wait_for(client.errors.get(), 5)
    assert isinstance(error, ForbiddenError)
    return str(error)


def test_a_member_sends_only_under_its_own_name(folder):
    async def scene():
        async with members(folder) as (desk, _, guest):
            for subject in (subjects.ask("laptop", "desk"), subjects.answer("laptop", "desk", "1", "2"), PREFIX + BEAT):
                await guest.publish(subject, b"forged")
                assert f"forbids guest to publish to {subject.lower()}" in (await refusal(guest)).lower()
            own = [subjects.ask("guest", "desk"), subjects.answer("guest", "desk", "1", "2")]
            for subject in own:
                await guest.publish(subject, b"honest")
        assert sorted(desk.heard) == sorted(own)

    asyncio.run(scene())


def test_a_member_hears_only_what_is_addressed_to_it(folder):
    async def scene():
        async with members(folder) as (desk, laptop, guest):
            others = (subjects.ask("*", "desk"), subjects.answer("*", "desk", "*", "*"), "_INBOX.desk.>", "$JS.>")
            listening = []
            for subject in others:
                listening.append(await guest.subscribe(subject))
                assert "forbids guest to subscribe" in await refusal(guest)
            listening += [await guest.subscribe(wide) for wide in (">", subjects.ask("*", "*"), "*.*.*.*")]
            await guest.flush()
            await laptop.publish(subjects.ask("laptop", "desk"), b"private")
        assert desk.heard == [subjects.ask("laptop", "desk")]
        assert [one.delivered for one in listening] == [0] * 7

    asyncio.run(scene())


def test_a_member_cannot_manage_the_bucket(folder):
    async def scene():
        async with members(folder) as (desk, _, guest):
            managing = ("STREAM.UPDATE", "STREAM.PURGE", "STREAM.DELETE", "STREAM.SNAPSHOT", "STREAM.MSG.DELETE")
            for request in (*managing, "DIRECT.GET", "STREAM.MSG.GET", "CONSUMER.LIST"):
                for client, prefix in ((guest, API), (guest, "hub"), (desk, API)):
                    await client.publish(f"{prefix}.{request}.{STREAM}", reply=client.new_inbox())
                    assert "forbids" in await refusal(client)
            await guest.publish(f"{API}.STREAM.CREATE.{STREAM}", reply=guest.new_inbox())
            assert "start tailtower on the machine that ran `fleet init`" in await refusal(guest)

            answer = await guest.request(f"{PREFIX}guest.beat", b"", headers={"Nats-Rollup": "all"})
            assert "rollup not permitted" in answer.data.decode()

    asyncio.run(scene())


def test_jetstream_does_not_publish_on_a_members_behalf(folder):
    async def scene():
        async with members(folder) as (desk, _, guest):
            await (await Bucket.open(guest)).put("guest.bait", b"{}")
            purge = f"STREAM.PURGE.{STREAM}"
            for target in (PREFIX + BEAT, subjects.ask("laptop", "desk"), f"{API}.{purge}", f"hub.{purge}"):
                await guest.publish(f"{PREFIX}guest.bait", b"{}", reply=target)
                await guest.publish(f"{API}.STREAM.INFO.{STREAM}", reply=target)
                config = {"deliver_subject": target, "filter_subject": f"{PREFIX}guest.bait", "ack_policy": "none"}
                request = json.dumps({"stream_name": STREAM, "config": config}).encode()
                await guest.request(f"{API}.CONSUMER.CREATE.{STREAM}", request)
        assert desk.heard == []

    asyncio.run(scene())


def test_any_member_takes_a_lease_and_watches_a_large_bucket(folder):
    async def scene():
        async with members(folder) as (_, laptop, guest):
            bucket = await Bucket.open(guest)
            await bucket.swap(subjects.lease_key("abc"), b"held", 0)
            # Enough for the server to wait for flow control.
            for slot in range(12):
                await bucket.put(subjects.session_key("guest", slot), bytes(500_000))
            entries, _ = await Watch(laptop, 1).look()
            assert sum(key.startswith("guest.session.") for key in entries) == 12
            assert laptop.errors.empty()
            for slot in range(12):
                await bucket.put(subjects.session_key("guest", slot), b"")

    asyncio.run(scene())
