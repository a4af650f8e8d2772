"""Search through a real server and the real command."""

import json

import pytest

from tailtower.demo.claude_log import ClaudeLog
from tests.support.search import cached_bytes, index_path
from tests.support.server import Served, run, wait_until

pytestmark = pytest.mark.slow


def test_the_api_and_the_command_find_new_text_and_lose_deleted_text(home):
    log = ClaudeLog(home, "/w/shop")
    log.prompt("first")
    with Served() as server:
        log.think("a quixotic thought")
        log.end("a quixotic reply")
        (hit,) = wait_until(lambda: server.get("/api/search", q="quixotic", agent="claude", kind="reply")["hits"])
        assert (hit["session"], hit["snippet"], hit["highlights"]) == (log.id, "a quixotic reply", [[2, 10]])
        assert (
            json.loads(run("search", "quixotic", "--json", "--until", "today").stdout)["hits"][0]["event"]
            == hit["event"]
        )

        last = json.loads(server.client.get("/api/search/scan?q=quixotic").text.split("data: ")[-1])
        assert (last["done"], sorted(hit["kind"] for hit in last["hits"])) == (True, ["reply", "thinking"])
        assert server.get("/api/search", q='"(*')["hits"] == server.get("/api/search")["hits"] == []
        for path in ("/api/search", "/api/search/scan"):
            assert server.client.get(f"{path}?q=a&agent=nobody").status_code == 400

        log.path.unlink()
        wait_until(lambda: b"uixotic" not in cached_bytes())


def test_the_command_needs_neither_server_nor_index(home, monkeypatch):
    log = ClaudeLog(home, "/w/shop")
    log.prompt("push with --force [bold]now \x1b]0;title\x07")
    assert "push with --force [bold]now\n" in run("search", "--force", "--project", "shop").stdout
    assert index_path().exists()
    monkeypatch.setenv("TAILTOWER_SEARCH_INDEX", "false")
    assert log.id in run("search", "push").stdout
    assert not index_path().exists()
    refused = run("search", "push", "--since", "03/04/2026", check=False)
    assert (refused.returncode, "either of two days" in refused.stderr) == (1, True)
