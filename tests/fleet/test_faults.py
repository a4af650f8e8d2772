"""Members in this process, on a real nats-server, so that each fault can be brought about exactly."""

import asyncio
import contextlib
import json
import logging
import sys
import time
from types import SimpleNamespace

import msgspec
import nats
import pytest
from msgspec.structs import replace

from tailtower.app.fleet_host import as_member
from tailtower.app.guest import as_guest
from tailtower.config.schema import Config, Fleet, Privacy
from tailtower.control.gate import Gate
from tailtower.demo.claude_log import ClaudeLog
from tailtower.fleet import wire
from tailtower.fleet.bucket import Watch, forget
from tailtower.fleet.calls import WINDOW_BYTES
from tailtower.model.errors import TailtowerError
from tailtower.model.session import SessionQuery
from tailtower.privacy.door import Door
from tailtower.tower.tower import Tower
from tests.support.fleet import Nats

pytestmark = pytest.mark.server


class Rig:
    def __init__(self, server, client, folder, stack):
        self.server, self.client, self._folder, self._stack = server, client, folder, stack

    def log(self, home):
        log = ClaudeLog(self._folder / home, "/work/shop")
        log.prompt("Build the blue shop")
        return log

    async def join(self, name, home=None, serving=True, every=0.2):
        config = Config(fleet=Fleet(url=self.server.url, name=name, heartbeat_seconds=every))
        one = SimpleNamespace(config=config, door=Door("secrets", Privacy()))
        (folder := self._folder / (home or name)).mkdir(exist_ok=True)
        one.tower, stack = Tower(config, folder), await self._stack.enter_async_context(contextlib.AsyncExitStack())
        stack.push_async_callback(one.tower.close)
        await one.tower.settle()
        if serving:
            gate = Gate(one.tower, lambda: one.config, False)
            member = as_member(one.tower, gate, lambda: one.config, lambda _: one.door, steerable=False)
            one.fleet, *_ = await stack.enter_async_context(member)
        else:
            stack.callback(logging.getLogger("tailtower.fleet").setLevel, logging.NOTSET)  # A guest raises it.
            one.fleet = await stack.enter_async_context(as_guest(one.tower, lambda: one.config))
        one.mirror, one.peers, one.stop = one.fleet._mirror, one.fleet._peers, stack.aclose
        return one

    async def pair(self, **options):
        log = self.log("cloud")
        laptop, cloud = await self.join("laptop", **options), await self.join("cloud", **options)
        await until(lambda: reaches(laptop, "cloud") and reaches(cloud, "laptop"))
        return laptop, cloud, log

    async def keys(self, prefix):
        entries, _ = await Watch(self.client, 5).look()
        return {key: entry for key, entry in entries.items() if key.startswith(prefix)}


@pytest.fixture
def play(tmp_path):
    def play(scene, *flags):
        async def main(server):
            async with contextlib.AsyncExitStack() as stack:
                client = await nats.connect(server.url)
                stack.push_async_callback(client.close)
                await scene(Rig(server, client, tmp_path, stack))

        with Nats(tmp_path / "nats", *flags) as server:
            asyncio.run(main(server))

    return play


async def until(holds):
    deadline = time.monotonic() + 15
    while not holds():
        assert time.monotonic() < deadline
        await asyncio.sleep(0.01)


def reaches(one, name):
    return name in one.mirror.peers and one.mirror.peers[name].reachable


def problem_of(one):
    return one.mirror.members()[0].problem or ""


async def sweep(one):
    one.tower.sweep()
    await one.tower.settle()


def test_a_clean_stop_shows_at_once_and_a_member_can_be_forgotten(play):
    async def scene(rig):
        laptop, cloud, log = await rig.pair(every=60)
        await cloud.stop()
        await until(lambda: not reaches(laptop, "cloud"))
        assert (await laptop.fleet.get(log.id)).reason == "unreachable"

        assert await forget(rig.client, "cloud")
        await until(lambda: not laptop.mirror.peers)
        assert (await laptop.fleet.query(SessionQuery())).sessions == []
        assert not await rig.keys("cloud.session")
        assert not await forget(rig.client, "cloud")

    play(scene)


def test_taking_the_fleet_out_of_the_settings_leaves_it(play):
    async def scene(rig):
        laptop, cloud, log = await rig.pair(every=60)
        cloud.config = Config()
        await until(lambda: not laptop.mirror.peers and not cloud.mirror.members())
        listed = await cloud.fleet.query(SessionQuery())
        assert ([one.id for one in listed.sessions], listed.missing) == ([log.id], [])

    play(scene)


def test_a_second_server_of_one_name_says_so_and_waits_its_turn(play):
    async def scene(rig):
        laptop, cloud, log = await rig.pair()
        other = rig.log("twin")
        twin = await rig.join("cloud", "twin")
        await until(lambda: "another server is in the fleet as 'cloud'" in problem_of(twin))
        await asyncio.sleep(0.5)
        assert (list(laptop.mirror.sessions), problem_of(cloud)) == ([f"{log.id}@cloud"], "")

        await cloud.stop()
        await until(lambda: list(laptop.mirror.sessions) == [f"{other.id}@cloud"] and reaches(laptop, "cloud"))
        assert not problem_of(twin)

    play(scene)


def test_a_shut_door_lets_nothing_out_and_new_rules_mask_what_is_published(play):
    async def scene(rig):
        laptop, cloud, log = await rig.pair()
        cloud.door = Door("secrets", Privacy(patterns=("(",)))
        with pytest.raises(TailtowerError):
            await laptop.fleet.events(log.id, 10)
        await until(lambda: not reaches(laptop, "cloud"))
        assert "nothing is published" in problem_of(cloud)

        cloud.door = Door("secrets", Privacy(patterns=("blue",)))
        await until(lambda: reaches(laptop, "cloud"))
        title = (await laptop.fleet.get(log.id)).title
        assert ("blue" in title, "shop" in title, problem_of(cloud)) == (False, True, "")

    play(scene)


def test_ticking_rewrites_nothing_and_deleted_keys_are_used_again(play):
    async def scene(rig):
        laptop, cloud, log = await rig.pair()
        before, seconds = await rig.keys("cloud.session"), (await laptop.fleet.get(log.id)).status.seconds
        cloud.tower.announce(log.id)
        await asyncio.sleep(0.3)
        assert await rig.keys("cloud.session") == before
        assert (await laptop.fleet.get(log.id)).status.seconds > seconds

        for _ in range(3):
            log.path.unlink()
            while laptop.mirror.sessions:
                await sweep(cloud)
                await asyncio.sleep(0.05)
            log = rig.log("cloud")
            await sweep(cloud)
            await until(lambda: laptop.mirror.sessions)
        assert (await rig.keys("cloud.session")).keys() == before.keys()

    play(scene)


def test_a_small_payload_limit_shortens_a_summarys_lists_and_splits_answers(play, tmp_path):
    async def scene(rig):
        log = rig.log("cloud")
        for number in range(150):
            log.result(log.create(f"src/{'deep/' * 20}{number}.py", "pass\n"))
        cloud, laptop = await rig.join("cloud"), await rig.join("laptop")
        await until(lambda: reaches(laptop, "cloud"))
        session = await laptop.fleet.get(log.id)
        assert session.tool_calls == 150
        assert 0 < len(session.files_edited) < len((await cloud.fleet.get(log.id)).files_edited)
        assert len((await laptop.fleet.files(log.id)).touched) == 150

    (tmp_path / "small.conf").write_text("max_payload: 8192")
    play(scene, "-c", str(tmp_path / "small.conf"))


def test_a_large_answer_waits_for_its_reader_and_comes_whole(play):
    async def scene(rig):
        laptop, cloud, log = await rig.pair(every=1)
        log.end(text := "All is well here. " * 250_000)
        await sweep(cloud)
        assert text in [getattr(one, "text", "") for one in (await laptop.fleet.events(log.id, 10)).events]

        pieces = await rig.client.subscribe("tailtower.answer.cloud.idler.>")
        call = wire.Call("1", "1", "open", msgspec.Raw(msgspec.json.encode(wire.AskEvents(log.id, 10, None))))
        await rig.client.publish("tailtower.ask.idler.cloud", msgspec.json.encode(call))
        await until(lambda: pieces.pending_bytes >= WINDOW_BYTES)
        await asyncio.sleep(0.2)
        assert pieces.pending_bytes < 1.2 * WINDOW_BYTES

    play(scene)


def test_junk_harms_nobody_and_claims_no_others_id(play):
    async def scene(rig):
        laptop, cloud, log = await rig.pair()
        real, bucket = await cloud.fleet.get(log.id), await rig.client.jetstream().key_value("tailtower")
        beat = wire.Beat(run="1", sent=time.time(), every=60)
        await bucket.put("odd.beat", msgspec.json.encode(beat))
        for junk in (b"\xff", b"[" * 100_000, b"{}", b"null", b'{"run":"1","sent":1e308,"every":1}'):
            for key in ("odd.beat", "odd.session.0", "odd", "odd.what.ever", "od=d.beat"):
                await bucket.put(key, junk)
            await rig.client.publish("tailtower.ask.odd.laptop", junk)
        # What no client library would send: a key and a header that are not text.
        _, raw = await asyncio.open_connection("127.0.0.1", rig.server.port)
        raw.write(b'CONNECT {"headers":true}\r\nPUB $KV.tailtower.odd.\xff 1\r\nx\r\n')
        for head in (b"NATS/1.0 100 Idle\r\n\r\n", b"NATS/1.0\r\n\xff: \xff\r\n\r\n", b"x"):
            raw.write(b"HPUB $KV.tailtower.odd.head %d %d\r\n%b\r\n" % (len(head), len(head), head))
        raw.write(b"PUB $KV.tailtower.odd.a\x0bb\x0cc 1\r\nx\r\n")
        raw.close()
        await asyncio.sleep(0.1)
        claims = [replace(real, host="cloud"), replace(real, id=f"{log.id}@cloud", updated=1e300), real]
        for slot, claim in enumerate(claims):
            await bucket.put(f"odd.session.{slot}", msgspec.json.encode(claim))

        await until(lambda: f"{log.id}@odd" in laptop.mirror.sessions)
        shown = (await laptop.fleet.query(SessionQuery())).sessions
        expected = {f"{log.id}@cloud": "cloud", f"{log.id}@odd": "odd", f"{log.id}@cloud@odd": "odd"}
        assert {one.id: one.host for one in shown} == expected
        assert all(time.gmtime(one.updated).tm_year < 9999 for one in shown)
        assert (sorted(laptop.mirror.peers), problem_of(laptop)) == (["cloud", "odd"], "")

    play(scene)


def test_an_unknown_ask_and_an_unexpected_error_are_told_and_survived(play, monkeypatch, caplog):
    class AskTomorrow(wire.BaseAsk):
        pass

    def fail(*_):
        raise ZeroDivisionError("a bug")

    async def scene(rig):
        laptop, cloud, log = await rig.pair()
        with pytest.raises(TailtowerError, match="cloud does not know this request"):
            await laptop.peers.one("cloud", AskTomorrow(), None)

        monkeypatch.setattr(cloud.tower, "files", fail)
        with pytest.raises(TailtowerError, match="cloud met an unexpected error"):
            await laptop.fleet.files(log.id)
        assert "ZeroDivisionError: a bug" in caplog.text

        caplog.clear()
        with monkeypatch.context() as patch:
            patch.setattr(laptop.mirror, "take_beat", fail)
            await until(lambda: "unexpected ZeroDivisionError" in problem_of(laptop))
        assert "ZeroDivisionError: a bug" in caplog.text
        await until(lambda: reaches(laptop, "cloud"))

    play(scene)


def test_a_watch_with_a_gap_or_a_dead_consumer_fails(play):
    async def scene(rig):
        await (await rig.join("guest", serving=False)).stop()
        stream, gapped, dead = rig.client.jetstream(), Watch(rig.client, 0.1), Watch(rig.client, 0.1)
        await gapped.look()
        for value in (b"lost", b"next"):
            await stream.publish("$KV.tailtower.some.key", value)
        await gapped._messages.get()
        with pytest.raises(ConnectionError, match="were lost"):
            await gapped.follow(print)

        await dead.look()
        await stream.delete_stream("KV_tailtower")
        with pytest.raises(ConnectionError, match="silent"):
            await dead.follow(print)

    play(scene)


def test_a_beat_that_was_long_on_its_way_is_neither_fresh_nor_skew(play):
    async def scene(rig):
        laptop, sent = await rig.join("laptop", serving=False), time.time() - 100
        beat = {"run": "1", "sent": sent, "at": sent, "every": 5}
        await rig.client.jetstream().publish("$KV.tailtower.slow.beat", json.dumps(beat).encode())
        await until(lambda: laptop.mirror.peers)
        peer = laptop.mirror.peers["slow"]
        assert (peer.reachable, peer.shift, peer.last_seen) == (False, 0, pytest.approx(sent, abs=5))

    play(scene)


def test_no_jetstream_and_no_extra_each_give_one_line(play, monkeypatch):
    async def scene(rig):
        guest = await rig.join("laptop", serving=False)
        assert problem_of(guest) == "the NATS server has no JetStream: start it with -js"
        monkeypatch.setitem(sys.modules, "nats", None)
        assert "the extra `fleet`" in problem_of(await rig.join("desk", serving=False))

    play(scene, "-js=false")
