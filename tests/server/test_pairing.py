"""Paired browsers and the public URL, against the real server."""

import contextlib
import http.client
import sqlite3

import httpx
import pytest

from tailtower.config.folders import config_path, data_dir, private_dir, write_private
from tailtower.demo.claude_log import ClaudeLog
from tailtower.model.audit import Actor
from tailtower.server.access import new_token
from tailtower.server.routes import ROUTES
from tailtower.store.audit import Audit
from tailtower.store.browsers import CODE_SECONDS, BrowserStore
from tailtower.store.durable import FILE_NAME, MIGRATIONS, open_durable
from tests.support.pairing import ask, offered, paired
from tests.support.server import Served, Stream, run, wait_until

pytestmark = pytest.mark.server

CONTROL = ("--allow-control", "--no-stream-mode")
PUBLIC = "https://tower.example"
OWNER = Actor("cli", "owner")
STOP = {"type": "stop", "session": "nobody"}


def audited():
    with contextlib.closing(open_durable(data_dir())) as database:
        return [(one.actor, one.action) for one in Audit(database).newest(None, None, 0)]


def test_a_code_pairs_once_and_the_pairing_outlasts_restarts(home):
    with Served(*CONTROL) as server:
        code = offered(server, server.token, control=True)
        assert ask(server, code, "/api/info").status_code == 401
        assert ask(server, code, "/api/sign-in", {}).status_code == 401
        assert ask(server, server.token, "/api/pair", {}).status_code == 401
        assert ask(server, code, "/api/pair", {"name": 1}).status_code == 400
        answer = ask(server, code, "/api/pair", {"name": "\x1b[31mMy\n phone"}).json()
        token, name = answer["token"], f"browser:{answer['browser']['id']} (My phone)"
        assert ask(server, code, "/api/pair", {}).status_code == 401
        reader, _ = paired(server)
        on_disk = b"".join(path.read_bytes() for path in home.rglob("*") if path.is_file())
        assert [secret for secret in (code, token, reader) if secret.encode() in on_disk] == []
        unused = offered(server, server.token)
        ClaudeLog(home, "/w").prompt(f"{token} {PUBLIC}/#pair={unused}")
        title = server.wait_for(lambda one: one["title"])["title"]
        assert ("▓" in title, token[3:15] in title, unused[3:15] in title) == (True, False, False)
    for flags, locks, statuses in [
        ((), ["control_off"] * 2, [404, 404]),
        (("--allow-control",), ["stream_mode", "read_token"], [403, 401]),
        (CONTROL, [None, "read_token"], [200, 401]),
    ]:
        with Served(*flags) as server:
            infos = [ask(server, one, "/api/info").json() for one in (token, reader)]
            assert [(one["lock"] or {}).get("reason") for one in infos] == locks
            assert [one["paired"]["control"] for one in infos] == [True, False]
            assert [ask(server, one, "/api/agents").status_code for one in (token, reader)] == statuses
            offers = [ask(server, one, "/api/pairings/offer", {}).status_code for one in (token, reader)]
            assert offers == statuses
            ask(server, token, "/api/actions", STOP)
    assert audited()[:2] == [("control token", "offer_browser control"), (name, "pair_browser control")]
    assert audited()[-1] == (name, "stop")


def test_nothing_that_a_browser_gets_outlasts_its_pairing():
    with Served(*CONTROL) as server:
        read_token = server.get("/api/read-token")["token"]
        (desk, desk_id), (reader, reader_id) = paired(server, control=True), paired(server, read_token)
        assert ask(server, read_token, "/api/pairings/offer", {"control": True}).status_code == 401
        assert ask(server, reader, "/api/pairings/revoke", {"id": desk_id}).status_code == 401
        assert [one["id"] for one in ask(server, reader, "/api/pairings").json()["browsers"]] == [reader_id]

        giving_secrets = {"SignedIn", "SignInCode", "PairingCode"}
        refused = [
            route
            for route in ROUTES
            if route.grants or (getattr(route.returns, "__name__", "") in giving_secrets and route.right != "sign_in")
        ]
        assert len(refused) >= 5
        for route in refused:
            body = {} if route.method == "POST" else None
            assert ask(server, desk, route.path.format(table="notify"), body).status_code == 403, route.path

        child, _ = paired(server, desk, control=True)
        (grandchild, _), unused = paired(server, child), offered(server, child)
        assert ask(server, desk, "/api/pairings/revoke", {"id": desk_id}).status_code == 200
        assert [ask(server, one, "/api/info").status_code for one in (desk, child, grandchild)] == [401] * 3
        assert ask(server, unused, "/api/pair", {}).status_code == 401
        assert [one["id"] for one in server.get("/api/pairings")["browsers"]] == [reader_id]
        assert ask(server, reader, "/api/pairings/revoke", {"id": reader_id}).status_code == 200
        assert ask(server, server.token, "/api/pairings/revoke", {"id": reader_id}).status_code == 404


def test_revoking_from_another_process_ends_what_is_under_way(home, capfd):
    log = ClaudeLog(home, "/w")
    log.prompt("before")
    with Served(*CONTROL) as server, contextlib.closing(http.client.HTTPConnection("127.0.0.1", server.port)) as slow:
        server.wait_for(id=log.id)
        token, browser_id = paired(server, control=True)
        headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
        body = httpx.Request("POST", "/", json=STOP).content
        slow.request("POST", "/api/actions", body[:5], {**headers, "Content-Length": str(len(body))})
        with server.client.stream("GET", "/api/stream", params={"session": log.id}, headers=headers) as answer:
            chunks = answer.iter_bytes()
            assert Stream(chunks).next()["type"] == "hello"
            with contextlib.closing(BrowserStore(data_dir())) as store:
                store.revoke(browser_id, OWNER)
            log.say("afterwards")
            rest = b"".join(chunks)
        assert (b"afterwards" in rest, b"heartbeat" in rest) == (False, False)
        slow.send(body[5:])
        assert slow.getresponse().status == 401
    assert audited()[-1] == ("owner", f"unpair browser:{browser_id}")
    assert capfd.readouterr().err == ""


def test_one_outside_origin_is_trusted_and_masked(home):
    ClaudeLog(home, "/w").prompt("see Tower.Example for more")
    with Served("--public-url", "HTTPS://Tower.Example:443/") as server:
        loopback = f"127.0.0.1:{server.port}"

        def status(token=server.token, **headers):
            return ask(server, token, "/api/seen", {"sessions": []}, **headers).status_code

        for host in ("tower.example", "TOWER.example:443", loopback):
            assert [status(host=host), status(host=host, origin=PUBLIC), status("x", host=host)] == [200, 200, 401]
            for origin in ("http://tower.example", f"{PUBLIC}:8443", "https://a.tower.example", "null", ""):
                assert status(host=host, origin=origin) == 403
        for host in ("tower.example:80", "a.tower.example", "tower.example.other.example", "other.example"):
            assert status(host=host, origin=PUBLIC, **{"x-forwarded-host": "tower.example"}) == 403
        assert status(origin=f"http://{loopback}") == 200
        assert server.get("/api/info")["public_url"] == "https://" + "▓" * 13
        assert server.sessions()[0]["title"] == f"see {'▓' * 13} for more"
        assert ask(server, server.token, "/api/pairings/offer", {}).status_code == 403
        assert f"public URL {PUBLIC}, not none" in run("-p", server.port, check=False, input="").stderr


def test_another_public_url_in_the_file_waits_for_a_restart():
    write_private(config_path(), b'[server]\npublic_url = "http://Tower.Example/"')
    with Served(*CONTROL) as server:

        def trusted():
            hosts = ("tower.example", "other.example")
            return [host for host in hosts if ask(server, server.token, "/api/info", host=host).status_code == 200]

        assert trusted() == ["tower.example"]
        assert ask(server, server.token, "/api/pairings/offer", {}).json()["link"].startswith("http://tower.example/#")
        assert "in clear" in ask(server, server.token, "/api/pairings/offer", {"control": True}).json()["error"]
        write_private(config_path(), b'[server]\npublic_url = "http://other.example"')
        wait_until(lambda: trusted() == [])
        assert "waits for a restart: server.public_url" in server.get("/api/info")["config_problem"]


def test_a_code_expires_and_a_visit_is_noted(monkeypatch):
    late, timely, token, now = new_token(), new_token(), new_token(), [1000.0]
    monkeypatch.setattr("time.time", lambda: now[0])
    with contextlib.closing(BrowserStore(data_dir())) as store:
        for code in (late, timely):
            store.offer(code, False, OWNER, None, CODE_SECONDS)
        now[0] = 1599
        assert store.pair(timely, token, " ", "page").name == "Browser"
        now[0] = 1700
        assert store.pair(late, new_token(), "", "page") is None
        store.holder(token)
        assert [(one.created, one.last_seen) for one in store.browsers()] == [(1599, 1700)]


def test_a_file_of_format_5_opens_whole():
    def contents(database):
        return {table: database.execute(f"SELECT * FROM {table}").fetchall() for table in tables}

    private_dir(data_dir())
    with contextlib.closing(sqlite3.connect(data_dir() / FILE_NAME, isolation_level=None)) as old:
        old.executescript(";".join([*(one for step in MIGRATIONS[:5] for one in step), "PRAGMA user_version = 5"]))
        tables = [name for (name,) in old.execute("SELECT name FROM sqlite_schema WHERE type = 'table'")]
        for table in tables:
            columns = old.execute(f"PRAGMA table_info({table})").fetchall()
            old.execute(f"INSERT INTO {table} VALUES ({', '.join(str(column[0] + 1) for column in columns)})")
        before = contents(old)
    with contextlib.closing(open_durable(data_dir())) as new, contextlib.closing(BrowserStore(data_dir())) as store:
        assert (contents(new), store.browsers()) == (before, [])
        assert new.execute("PRAGMA user_version").fetchone() == (len(MIGRATIONS),)
