"""Three members on one nats-server, with a listener that hears all that passes."""

import contextlib
import csv
import io
import json
import os
import random
import shutil
import signal
import socket
import threading
from types import SimpleNamespace

import msgspec
import pytest

from tailtower.demo.claude_log import ClaudeLog
from tests.conftest import make_home
from tests.support.fleet import Nats, configure_member, member, wait_for_members
from tests.support.server import Served, run, wait_until
from tests.support.tower import append, claude_path, claude_reply
from tests.support.usage import reported

pytestmark = pytest.mark.server

KEY = "ghp_" + "".join(random.Random(1).choices("abcdefghijkmnpqrstuvwxyzABCDEFGHJKLMNPQRSTUVWXYZ23456789", k=36))
CLOUD_SECRET, LAPTOP_SECRET, PRIVATE = "Quokkanine", "Project Falcon", "acmeholdings"
CLOUD_USER, DESK_USER = "zorbatrix", "wendelina"
START = 1_767_225_600  # The first moment of 2026.


class Listener:
    def __init__(self, port):
        self.heard, self._line = bytearray(), socket.create_connection(("127.0.0.1", port))
        self._line.sendall(b'CONNECT {"verbose":false,"headers":true}\r\nSUB > 1\r\nPING\r\n')
        threading.Thread(target=self._listen, daemon=True).start()
        wait_until(lambda: b"PONG" in self.heard)

    def _listen(self):
        with self._line, contextlib.suppress(OSError):
            while data := self._line.recv(1 << 20):
                self.heard += data


def repository(folder, origin):
    (folder / ".git").mkdir(parents=True)
    (folder / ".git/config").write_text(f'[core]\n\tbare = false\n[remote "origin"]\n\turl = {origin}\n')
    return folder


def write_history(homes):
    rng = random.Random(7)
    for number in range(18):
        model = rng.choice(["claude-opus-4-1", "claude-haiku-4-5", "no-such-model"])
        at = START + rng.randrange(3 * 86400)
        log = ClaudeLog(homes[number % 3], f"/work/{rng.choice('ab')}", model=model, at=at, seed=number)
        for _ in range(3):
            log.prompt(f"Tune the flywheel {number}")
            log.end("Done.")
            log.wait(rng.randrange(4 * 3600))


def write_copies(homes):
    """Two sessions lie on every machine. One went on differently on two of them, within a quarter of an hour.

    Three more share only their id.
    """
    start = START - 86400
    for home, outputs in zip(homes, ([1, 2, 4], [1, 2, 8, 16], [1]), strict=True):
        append(claude_path(home, "same"), claude_reply("m", 1000, at=start))
        append(claude_path(home, "parted"), *(claude_reply(f"m{one}", one, at=start + one) for one in outputs))
    for home in homes[1:]:
        append(claude_path(home, "parted/subagents/agent-a1"), claude_reply("m", 32, at=start, isSidechain=True))
    for at, home in enumerate(homes, start):
        append(claude_path(home, "namesake"), claude_reply("m", 100, at=at))


def write_secrets(cloud):
    shop = repository(cloud / "src/store", f"https://bot:{KEY}@example.org/Team/shop.git")
    (shop / "notes.txt").write_text(f"plain words and {KEY}")
    for closed in (shop / PRIVATE, shop / ".ssh"):
        closed.mkdir()
        (closed / "plan.txt").write_text("a closed folder's words")
    (shop / "link.txt").symlink_to(shop / PRIVATE / "plan.txt")
    log = ClaudeLog(cloud, shop)
    log.prompt(f"Deploy with {KEY} for {CLOUD_SECRET}, as {CLOUD_USER} asked")
    log.result(log.run(f"pytest {shop}/{PRIVATE}/x.py --token {KEY}"), f"marmalade {KEY}")
    log.result(log.edit("a.py", "x = 1\n", "x = 1", f"x = '{KEY}'"))
    log.end(f"Shipped {CLOUD_SECRET}.")
    hidden = ClaudeLog(cloud, f"/work/{CLOUD_SECRET}")
    for number in range(30):
        hidden.prompt(f"Step {number} of {LAPTOP_SECRET}" if number else "A falcon flew by")
        hidden.end("Done.")
    return log


@pytest.fixture(scope="module")
def fleet(tmp_path_factory):
    top = tmp_path_factory.mktemp("fleet")
    with pytest.MonkeyPatch.context() as patch, contextlib.ExitStack() as running:
        make_home(top / "home", patch)
        nats = running.enter_context(Nats(top / "nats"))
        listener = Listener(nats.port)
        private = json.dumps(f"~/src/store/{PRIVATE}")
        rules = f'[privacy]\nliterals = ["{CLOUD_SECRET}"]\nprivate_folders = [{private}]'
        homes = {
            "laptop": configure_member(top / "kim", "laptop", nats.url, f'[privacy]\nliterals = ["{LAPTOP_SECRET}"]'),
            "cloud": configure_member(top / CLOUD_USER, "cloud", nats.url, rules),
            "desk": configure_member(top / DESK_USER, "desk", nats.url, "[search]\nindex = false", redact="stream"),
        }
        write_history(list(homes.values()))
        write_copies(list(homes.values()))
        log = write_secrets(homes["cloud"])
        own = ClaudeLog(homes["laptop"], repository(homes["laptop"] / "shop", "git@example.org:team/shop"))
        on_desk = ClaudeLog(homes["desk"], homes["desk"] / "shop")
        for one, text in ((own, "Look at the shop"), (on_desk, f"Mail {DESK_USER} at 10.1.2.3")):
            one.prompt(text)
            one.end("Done.")
        servers = {
            "laptop": running.enter_context(Served(home=homes["laptop"])),
            "cloud": running.enter_context(member(homes["cloud"], "--redact", "off")),
            "desk": running.enter_context(member(homes["desk"])),
        }
        wait_for_members(servers["laptop"], "cloud", "desk")
        wait_for_members(servers["cloud"], "laptop", "desk")
        for server in servers.values():
            server.sessions()
        yield SimpleNamespace(
            **servers, homes=homes, nats=nats, listener=listener, own=own.id, local=log.id, there=f"{log.id}@cloud"
        )


def command(fleet, *words, **options):
    return run(*words, env={**os.environ, "HOME": str(fleet.homes["laptop"])}, **options)


def scanned(server, **query):
    text = server.client.get("/api/search/scan", params=query).text
    return json.loads(text.rpartition("data: ")[2])


def numbers(row):
    """Without what is rightly different in a fleet."""
    return {name: value for name, value in row.items() if name not in ("key", "hosts", "project")}


@pytest.mark.parametrize("by", ["daily", "weekly", "monthly", "blocks", "model", "session", "project"])
def test_usage_is_what_one_machine_with_all_the_logs_would_count(fleet, home, by):
    for theirs in fleet.homes.values():
        shutil.copytree(theirs / ".claude", home / ".claude", dirs_exist_ok=True)
    for query in (
        {"zone": "Asia/Kathmandu", "split": "model", "since": START},
        {"zone": "America/Adak", "limit": 2, "since": START + 100_000, "split": "agent", "project": "a"},
    ):
        query |= {"by": by, "until": START + 5 * 86400}
        merged, whole = fleet.cloud.get("/api/usage", **query), json.loads(msgspec.json.encode(reported(**query)))
        for row in merged["rows"] * (by == "session"):
            row["name"] = ""
        assert list(map(numbers, merged["rows"])) == list(map(numbers, whole["rows"])) != []
        assert (merged["totals"], merged["unpriced_models"]) == (whole["totals"], whole["unpriced_models"])


@pytest.mark.parametrize("by", ["daily", "session"])
def test_a_copied_log_counts_once_and_so_does_what_each_copy_gained(fleet, by):
    def output(server, **query):
        return server.get("/api/usage", by=by, until=START, **query)["totals"]["tokens"]["output"]

    assert [output(server) for server in (fleet.laptop, fleet.cloud, fleet.desk)] == [1000 + 63 + 300] * 3
    assert output(fleet.laptop, host="desk") == 1000 + 33 + 100


def test_usage_names_hosts_and_joins_the_clones_of_a_repository(fleet):
    rows = fleet.laptop.get("/api/usage", by="project", since=START + 9 * 86400)["rows"]
    assert sorted(row["hosts"] for row in rows if row["name"] == "shop") == [["cloud", "laptop"], ["desk"]]
    assert fleet.laptop.get("/api/usage", by="monthly", project="store")["rows"][-1]["hosts"] == ["cloud", "laptop"]
    rows = fleet.laptop.get("/api/usage", by="session", host="cloud")["rows"]
    assert fleet.there in [row["key"] for row in rows]
    assert {(row["key"].partition("@")[2], *row["hosts"]) for row in rows} == {("cloud", "cloud")}
    sheet = fleet.laptop.client.get("/api/usage/csv", params={"by": "monthly"}).content.decode("utf-8-sig")
    assert next(csv.DictReader(io.StringIO(sheet)))["hosts"] == "cloud desk laptop"
    assert fleet.laptop.client.get("/api/usage", params={"host": "nowhere"}).status_code == 404


def test_search_and_scan_give_the_newest_of_all_members(fleet):
    every = fleet.laptop.get("/api/search", q="flywheel", kind="prompt", limit=100)
    assert (len(every["hits"]), every["more"], every["missing"]) == (54, False, [])
    assert {hit["host"] for hit in every["hits"]} == {None, "cloud", "desk"}
    assert [hit["time"] for hit in every["hits"]] == sorted((hit["time"] for hit in every["hits"]), reverse=True)
    few = {"q": "flywheel", "kind": "prompt", "limit": 7}
    for answer in (fleet.laptop.get("/api/search", **few), scanned(fleet.laptop, **few)):
        assert (answer["hits"], answer["more"]) == (every["hits"][:7], True)
    assert {hit["host"] for hit in fleet.laptop.get("/api/search", q="flywheel", host="desk")["hits"]} == {"desk"}
    (hit,) = scanned(fleet.laptop, q="marmalade")["hits"]
    assert (hit["session"], hit["kind"], hit["highlights"]) == (fleet.there, "output", [[0, 9]])


def test_a_hit_must_match_under_the_masks_of_both_machines(fleet):
    for guess in (KEY[:9], CLOUD_SECRET[:6], PRIVATE[:6], CLOUD_USER):
        assert fleet.cloud.get("/api/search", q=guess, host="cloud")["hits"]
        for answer in (fleet.laptop.get("/api/search", q=guess, limit=0), scanned(fleet.laptop, q=guess)):
            assert (answer["hits"], answer["more"], answer["missing"]) == ([], False, [])
    # Behind 29 newer hits, which this machine masks.
    answer = fleet.laptop.get("/api/search", q="falcon", kind="prompt", limit=1)
    assert ([hit["snippet"] for hit in answer["hits"]], answer["more"]) == (["A falcon flew by"], False)


def test_a_filter_confirms_no_masked_name(fleet):
    assert fleet.laptop.get("/api/search", q="Deploy", project="store")["hits"]
    assert not fleet.laptop.get("/api/search", q="Deploy", project=str(fleet.homes["cloud"] / "src/store"))["hits"]
    assert fleet.laptop.client.get("/api/usage", params={"project": CLOUD_SECRET}).status_code == 404


def test_history_of_a_remote_session_is_as_on_its_own_machine(fleet):
    def both(path):
        here, there = (fleet.laptop, fleet.there), (fleet.cloud, fleet.local)
        return [server.client.get(f"/api/sessions/{session}/{path}") for server, session in (here, there)]

    seen, own = (answer.json() for answer in both("turns/1"))
    assert seen | {"files": []} == own | {"files": []}
    seen, own = (answer.json()["edits"] for answer in both("edits"))
    assert [edit["seq"] for edit in seen] == [edit["seq"] for edit in own] != []
    assert "- Machine: `cloud`" in both("export")[0].text
    entries = {entry["session"]["id"]: entry for entry in fleet.laptop.get("/api/digest")["entries"]}
    assert (fleet.own in entries, entries[fleet.there]["check"]["outcome"]) == (True, "ok")
    assert {entry["session"]["host"] for entry in fleet.laptop.get("/api/digest", host="desk")["entries"]} == {"desk"}


def test_private_and_never_served_folders_are_closed_to_other_members(fleet):
    def status(server, session, route, **where):
        return server.client.get(f"/api/sessions/{session}/{route}", params=where).status_code

    assert fleet.laptop.get(f"/api/sessions/{fleet.there}/file", path="notes.txt")["text"].startswith("plain words")
    (node,) = [one for one in fleet.laptop.get(f"/api/sessions/{fleet.there}/folder")["nodes"] if "▓" in one["name"]]
    assert (node["closed"], status(fleet.laptop, fleet.there, "folder", ref=node["ref"])) == (True, 403)
    for path in ("link.txt", ".ssh/plan.txt", str(fleet.homes["cloud"] / ".config/tailtower/config.toml")):
        assert status(fleet.laptop, fleet.there, "file", path=path) == 403
    assert status(fleet.cloud, fleet.local, "file", path="link.txt") == 200


def test_stream_mode_hides_the_names_of_other_members(fleet):
    assert CLOUD_USER in json.dumps(fleet.desk.events(fleet.there))
    shown = [fleet.laptop.sessions(), fleet.laptop.events(fleet.there), fleet.laptop.get("/api/usage", by="project")]
    assert CLOUD_USER not in json.dumps(shown)
    said = command(fleet, "read", fleet.there, "--redact", "stream").stdout
    assert ("Deploy with" in said, CLOUD_USER in said) == (True, False)


def test_commands_cover_the_fleet(fleet):
    short = fleet.local.partition(":")[2][:8]
    listed = command(fleet, "sessions", "--host", "cloud")
    assert (f"{short}@cloud" in listed.stdout, fleet.own[7:15] in listed.stdout) == (True, False)
    assert "is now ship" in command(fleet, "rename", short, "ship", "--host", "cloud").stdout
    fleet.laptop.wait_for(id=fleet.there, nickname="ship")
    assert command(fleet, "status", "ship", "--format", "{id} {host}").stdout == f"{short}@cloud cloud\n"
    assert command(fleet, "status", "--format", "{ready}", "--host", "desk").stdout == "1\n"
    assert "Shipped" in command(fleet, "export", "ship").stdout
    assert f"({short}@cloud)" in command(fleet, "digest", "--host", "Cloud").stdout
    assert fleet.there in command(fleet, "search", "deploy", "--host", "cloud").stdout
    assert "Machines: cloud, desk, laptop." in command(fleet, "usage").stdout


def test_no_secret_passes_through_nats_or_stays_in_its_store(fleet):
    fleet.laptop.client.post(f"/api/sessions/{fleet.there}/nickname", json={"nickname": f"For {KEY}"})
    answer = fleet.laptop.get("/api/search", q=KEY)
    assert [one["name"] for one in answer["missing"]] == ["cloud", "desk"]
    assert fleet.cloud.get("/api/search", q="Mail")["hits"][0]["host"] == "desk"
    for route in ("events", "export", "files", "folder", "file?path=notes.txt", "file?path=link.txt"):
        fleet.laptop.client.get(f"/api/sessions/{fleet.there}/{route}")
    for route in ("digest", "usage?by=session", "usage?by=project", "search?q=shipped", "search/scan?q=marmalade"):
        assert fleet.laptop.client.get(f"/api/{route}").status_code == 200
    wait_until(lambda: b"Shipped" in fleet.listener.heard)
    store = b"".join(path.read_bytes() for path in fleet.nats.folder.rglob("*") if path.is_file())
    for kept in (bytes(fleet.listener.heard), store):
        assert b"Deploy with" in kept
        for secret in (KEY[4:], CLOUD_SECRET, PRIVATE, "closed folder's words", DESK_USER, "10.1.2.3"):
            assert secret.lower().encode() not in kept.lower()


def test_a_frozen_member_is_named_and_the_rest_answer(fleet):
    config = fleet.homes["laptop"] / ".config/tailtower/config.toml"
    before = config.read_text()
    config.write_text(before + "\nanswer_seconds = 0.4")
    fleet.laptop.get("/api/info")
    fleet.desk.process.send_signal(signal.SIGSTOP)
    try:
        found = fleet.laptop.get("/api/search", q="flywheel")
        others = [scanned(fleet.laptop, q="flywheel"), fleet.laptop.get("/api/usage"), fleet.laptop.get("/api/digest")]
    finally:
        fleet.desk.process.send_signal(signal.SIGCONT)
        config.write_text(before)
        wait_until(lambda: not fleet.laptop.get("/api/usage")["missing"])
    assert found["hits"]
    for answer in (found, *others):
        assert "desk" in [one["name"] for one in answer["missing"]]


def test_with_nats_down_commands_answer_for_this_machine_and_say_so(home):
    log = ClaudeLog(home, "/work/shop")
    log.prompt("Look at the shop")
    log.say("Looking.")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        configure_member(home, "laptop", f"nats://127.0.0.1:{closed.getsockname()[1]}")
        for words in (["sessions"], ["usage"], ["status"], ["read", log.id]):
            done = run(*words, "--json")
            assert json.loads(done.stdout)
            (line,) = done.stderr.splitlines()
            assert line.startswith("tailtower: missing: all other machines (")
