"""Every route is guarded, and every answer is masked."""

import json
import re
import stat

import httpx
import pytest

from tailtower.config.folders import config_path, data_dir, write_private
from tailtower.demo.claude_log import ClaudeLog
from tailtower.demo.dsh_log import DshLog
from tailtower.server.routes import ROUTES
from tailtower.server.static import PAGES
from tests.support.server import Served, wait_until

pytestmark = pytest.mark.server

SECRET = "ghp" + "_" + "Zq7" * 12
EMAIL = "someone@example.org"
PLANTED = f"{SECRET} {EMAIL}"


def address(route, session="x", job="e0", seq=0):
    return route.path.format(id=session, job=job, seq=seq, request="r", agent="a", table="t")


def status(server, method, path, token=None, **headers):
    headers = {"content-type": "application/json", **({"authorization": f"Bearer {token}"} if token else {}), **headers}
    with httpx.stream(
        method, server.address + path, headers=headers, content=b"{}" * (method == "POST"), verify=False
    ) as answer:
        return answer.status_code


def test_every_route_checks_origin_then_token():
    with Served() as server:
        documented = server.get("/api/openapi.json")["paths"]
        assert {(method.upper(), path) for path in documented for method in documented[path]} == {
            (route.method, route.path) for route in ROUTES
        }
        for method, path in [*((route.method, address(route)) for route in ROUTES), ("GET", "/api/nothing")]:
            assert status(server, method, path) == 401
            assert status(server, method, path, server.token[:-1]) == 401
            assert status(server, method, f"{path}?token={server.token}") == 401
            for token in (None, server.token):
                for host in ("evil.example", f"127.0.0.1.evil.example:{server.port}"):
                    assert status(server, method, path, token, host=host) == 403
                for origin in ("http://evil.example", "null", "http://127.0.0.1:1"):
                    assert status(server, method, path, token, origin=origin) == 403
                if method == "POST":
                    assert status(server, method, path, token, **{"content-type": "text/plain"}) == 403
        assert status(server, "GET", "/api/info", server.token, host="localhost:9", origin="http://localhost:9") == 200


def test_pages_need_no_token_and_have_a_strict_policy():
    with Served() as server:
        for page in PAGES:
            answer = server.client.get(page.format(id="claude:x"), headers={"Authorization": ""})
            policy = answer.headers["content-security-policy"]
            assert (answer.status_code, "set-cookie" in answer.headers) == (200, False)
            assert "default-src 'none'" in policy
            assert "frame-ancestors 'none'" in policy
            assert not re.search(r"unsafe|\*|http", policy)
            assert status(server, "GET", page, host="evil.example") == 403
        assert status(server, "GET", "/assets/..%2f..%2fweb.py") == 404


@pytest.mark.parametrize(
    ("flags", "with_read_token", "with_printed_token"),
    [((), 404, 404), (("--allow-control",), 401, 403), (("--allow-control", "--no-stream-mode"), 401, 400)],
)
def test_control_is_checked_in_order(home, flags, with_read_token, with_printed_token):
    with Served(*flags) as server:
        read_token = (data_dir() / "read-token").read_text().strip()
        guarded = {(route.method, address(route)) for route in ROUTES if route.right == "control"}
        assert {("POST", "/api/actions"), ("POST", "/api/requests/r/reveal")} < guarded
        assert {status(server, method, path, read_token) for method, path in guarded} == {with_read_token}
        assert status(server, "POST", "/api/actions", server.token) == with_printed_token
        on_disk = [
            path.name for path in home.rglob("*") if path.is_file() and server.token.encode() in path.read_bytes()
        ]
        assert on_disk == ([] if flags else ["read-token"])


def test_the_read_token_is_private_and_lasts():
    with Served() as first:
        assert stat.S_IMODE((data_dir() / "read-token").stat().st_mode) == 0o600
    with Served() as second:
        assert second.token == first.token


def test_a_sign_in_code_works_once_and_for_nothing_else():
    with Served() as server:
        code = server.client.post("/api/sign-in-codes", json={}).json()["code"]
        assert status(server, "GET", "/api/info", code) == 401
        answer = server.client.post("/api/sign-in", json={}, headers={"Authorization": f"Bearer {code}"})
        assert answer.json() == {"token": server.token}
        assert status(server, "POST", "/api/sign-in", code) == 401


def planted_session(log_type, home):
    log = log_type(home, f"/w/{SECRET}", model=SECRET).attach()
    log.prompt(PLANTED)
    log.title(PLANTED)
    log.think(PLANTED)
    log.say(PLANTED)
    log.result(log.run(f"echo {PLANTED}", PLANTED), PLANTED, exit_code=1)
    log.result(log.edit(f"{SECRET}.py", PLANTED, SECRET, f"{SECRET}2"))
    log.result(log.call(SECRET, {SECRET: [{"deep": PLANTED}]}, PLANTED))
    log.todos([PLANTED], done=0)
    log.set_mode(SECRET)
    if log_type is ClaudeLog:
        log.start_job(PLANTED, PLANTED)[1].write_text(f"{PLANTED}\n")
    log.ask_permission(log.run(PLANTED))
    return log


def every_answer(server, log):
    events = server.events(log.id)
    job = next((event["id"] for event in events if event["kind"] == "job"), "e0")
    answers = [server.client.get(f"/api/sessions/{PLANTED}").text]
    for route in ROUTES:
        if route.answer == "stream":
            with server.stream(log.id) as stream:
                stream.next()
                log.end(PLANTED)
                answers.append(json.dumps(stream.until(lambda update: update["type"] == "session")))
            continue
        body = {"nickname": PLANTED} if route.body else {} if route.method == "POST" else None
        for path in {address(route, log.id, job, event["seq"]) for event in events}:
            answers.append(server.client.request(route.method, path, json=body).text)
    return "\n".join(answers)


@pytest.mark.parametrize("log_type", [ClaudeLog, DshLog])
@pytest.mark.parametrize(
    ("flags", "shown"),
    [((), set()), (("--no-stream-mode",), {EMAIL}), (("--no-stream-mode", "--redact", "off"), {EMAIL, SECRET})],
)
def test_every_route_is_masked(home, log_type, flags, shown):
    with planted_session(log_type, home) as log, Served(*flags) as server:
        answers = every_answer(server, log)
    assert {value for value in (EMAIL, SECRET) if value in answers} == shown
    assert (SECRET[:12] in answers) == (SECRET in shown)


def test_saved_rules_apply_at_once_and_a_bad_pattern_shuts_the_door(home):
    log = ClaudeLog(home, "/w")
    log.prompt("Project Falcon")
    with Served() as server, server.stream() as stream:
        assert server.sessions()[0]["title"] == "Project Falcon"
        stream.next()
        write_private(config_path(), b'[privacy]\nliterals = ["Falcon"]\n')
        assert server.sessions()[0]["title"] == "Project ▓▓▓▓▓▓"
        log.end()
        assert "Falcon" not in json.dumps(stream.until(lambda update: update["type"] == "reset")[-2:])
        write_private(config_path(), b'[privacy]\nliterals = ["Falcon"]\n[server]\nprot = 1')
        assert "config.toml" in server.get("/api/info")["config_problem"]
        assert "Falcon" not in server.sessions()[0]["title"]
        for mistake in (b'patterns = ["("]', rb'patterns = ["ACME-\d"]', b'patern = ["x"]'):
            write_private(config_path(), b'[privacy]\nliterals = ["Falcon"]\n' + mistake)
            for path in ("/api/sessions", "/api/stream", f"/api/sessions/{log.id}/events"):
                answer = server.client.get(path)
                assert (answer.status_code, answer.json()["error"][:14]) == (503, "config.toml:3:")
        write_private(config_path(), b'[privacy]\nliterals = ["Falcon"]\n')
        wait_until(lambda: server.client.get("/api/sessions").status_code == 200)
