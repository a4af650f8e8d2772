import json

from tests.support.server import Served, run, wait_until
from tests.support.tower import append, claude_path, claude_prompt, claude_reply

KEY = "sk-ant-api03-" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7" * 3


def test_the_api_masks_its_report_and_agrees_with_the_commands_beside_it(home):
    append(claude_path(home), claude_prompt(f"use {KEY}"), claude_reply("a", 7, at=1_700_000_000))
    with Served() as server:
        server.wait_for()
        (day,) = server.get("/api/usage", zone="Asia/Kolkata", split="agent")["rows"]
        assert (day["key"], day["name"], day["parts"][0]["name"]) == ("2023-11-15", "2023-11-15", "claude")
        assert server.get("/api/usage", by="blocks", zone="UTC")["rows"][0]["name"] == "2023-11-14 22:00"
        (session,) = server.get("/api/usage", by="session")["rows"]
        assert session["name"].startswith("use ")
        assert KEY not in session["name"]
        append(claude_path(home), claude_reply("b", 30, at=1_700_100_000))
        assert json.loads(run("usage", "--json").stdout)["totals"]["tokens"]["output"] == 37
        run("forget", "--until", "2023-11-15", "--yes")
        wait_until(lambda: server.get("/api/usage")["totals"]["tokens"]["output"] == 30)
