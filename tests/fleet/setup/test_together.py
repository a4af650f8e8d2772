"""Real servers and commands under the generated config. The laptop reaches all through relays, as with `ssh -L`."""

import json
import os

import httpx
import pytest

from tailtower.demo.claude_log import ClaudeLog
from tests.support.fleet import member, wait_for_members
from tests.support.links import Relay
from tests.support.secured_fleet import at, secured_fleet
from tests.support.server import NO_TLS, run, wait_until

pytestmark = pytest.mark.server


def test_two_machines_through_a_tunnel(tmp_path):
    desk, laptop = tmp_path / "desk", tmp_path / "laptop"
    with secured_fleet(tmp_path, "desk", "laptop") as nats, Relay(nats.port) as tunnel:
        log = ClaudeLog(laptop, "/work/shop")
        log.prompt("Build the zeppelin")
        there = f"{log.id}@laptop"
        with at(laptop):
            file = next(desk.rglob("laptop.join"))
            run("fleet", "join", file, "--url", tunnel.url, "--steered-by", "desk")
        with member(desk, "--allow-control") as here, member(laptop, "--allow-control") as far:
            wait_for_members(here, "laptop")
            here.wait_for(id=there, state="working")
            with here.stream(there) as stream:
                stream.next()
                log.end("Built.")
                assert stream.until(lambda one: one["type"] == "event")[-1]["session"] == there
            assert [one["text"] for one in here.events(there) if one["kind"] == "reply"] == ["Built."]
            wait_until(lambda: there in json.dumps(here.get("/api/search", q="zeppelin")))

            with at(desk):
                own, other = json.loads(run("fleet", "status", "--json").stdout)
            assert (own["local"], other["name"], other["reachable"], other["steerable"]) == (True, "laptop", True, True)
            with at(laptop):
                sections = json.loads(run("doctor", "--json", check=False, env={**os.environ, "PORT": "0"}).stdout)
            assert [one["text"] for one in sections[-1]["findings"]] == [
                f"laptop reaches {tunnel.url.removeprefix('nats://')} with TLS",
                "desk is reachable",
                "desk may steer this machine while it allows control",
            ]

            with Relay(far.port) as forwarded:
                origin = forwarded.url.replace("nats", "http")
                headers = {"Authorization": f"Bearer {far.token}", "Origin": origin}
                with httpx.Client(base_url=origin, headers=headers, trust_env=False, verify=NO_TLS) as browser:
                    assert "<script" in browser.get("/").text
                    assert log.id in browser.get("/api/sessions").text

            with at(laptop):
                assert "stay" not in run("fleet", "leave").stdout
            wait_until(lambda: here.sessions() == [])
