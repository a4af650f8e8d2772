"""The API's GET routes, masked as by default. A session's own routes are asked of the largest."""

import json
import statistics
import time
from typing import Any, get_args

from benchmarks.scale.bench import Bench, duration
from benchmarks.scale.start import noting_stalls
from benchmarks.server import Server, append_delays
from tailtower.demo.claude_log import ClaudeLog
from tailtower.model.usage import Grouping
from tailtower.server.routes import ROUTES

DAY = 86400
NOWHERE = "wordthatisnowhere"
SESSION = "/api/sessions/{id}"


def ask(bench: Bench, route: str, about: str = "", status: int = 200, **given: Any) -> Any:
    """`given` fills the route's own fields first, and then its query."""
    server, given = bench.server, {"id": bench.largest.id, **given}
    query = {name: value for name, value in given.items() if f"{{{name}}}" not in route and name != "id"}
    answers = []
    with bench.row("API", _feature(bench, route, about)) as row, noting_stalls(server, row):
        bench.repeat(row, lambda: answers.append(server.client.get(route.format(**given), params=query)))
    if (answer := answers[-1]).status_code != status:
        raise SystemExit(f"{route} answered {answer.status_code}: {answer.text[:200]}")
    return answer.json() if "json" in answer.headers["content-type"] else answer.text


def reading(bench: Bench, server: Server, live: ClaudeLog) -> None:
    for route in ("info", "meters", "chat", "pairings", "read-token", "openapi.json"):
        ask(bench, f"/api/{route}")
    ask(bench, "/api/sessions", "100", limit=100)
    ask(bench, "/api/sessions", "100 of the last week", limit=100, active_since=time.time() - 7 * DAY)
    ask(bench, "/api/sessions", "all")
    _largest(bench, server)
    _workspace(bench, server, live)
    ask(bench, "/api/digest", "since last seen")
    ask(bench, "/api/digest", "20 of the last week", since=time.time() - 7 * DAY, limit=20)
    for by in get_args(Grouping):
        ask(bench, "/api/usage", by, by=by, limit=100)
    ask(bench, "/api/usage", "daily, of the last week", since=time.time() - 7 * DAY)
    ask(bench, "/api/usage/csv")
    if not ask(bench, "/api/search", "a word", q="timeout")["hits"]:
        raise SystemExit("The search found nothing")
    ask(bench, "/api/search", "a phrase of common words", q='"the the the"')
    ask(bench, "/api/search", "a word that is nowhere", q=NOWHERE)
    _scan(bench, server)


def streaming(bench: Bench, server: Server, live: ClaudeLog) -> None:
    for about, log in (("a line of a short log", live), ("a line of the largest", bench.largest)):
        log.prompt("Count aloud.")
        with bench.row("API", _feature(bench, "/api/stream", about)) as row, noting_stalls(server, row):
            end = time.monotonic() + bench.patience
            delays = append_delays(server, log, lambda end=end: time.monotonic() < end) or [bench.patience]
            row.seconds, row.repeats = statistics.median(delays), len(delays)
            row.note = f"slowest {duration(max(delays))}"
    with bench.row("API", _feature(bench, "/api/search", "a new line of the largest")) as row:
        bench.largest.end(word := f"quixotic{time.time_ns()}"[::-1][4:])
        while not server.get("/api/search", q=word)["hits"]:
            time.sleep(0.005)
    live.prompt("Count aloud.")


def check_every_route_was_asked(bench: Bench) -> None:
    if missed := {route.path for route in ROUTES if route.method == "GET"} - bench.routes_asked:
        raise SystemExit(f"These routes were not timed: {', '.join(sorted(missed))}")


def _feature(bench: Bench, route: str, about: str) -> str:
    bench.routes_asked.add(route)
    return f"`{route.removeprefix('/api/')}`" + f", {about}" * bool(about)


def _largest(bench: Bench, server: Server) -> None:
    ask(bench, SESSION)
    ask(bench, SESSION, "by prefix", id=bench.largest.native_id[:13])
    middle = ask(bench, f"{SESSION}/events", "newest 200", limit=200)["events"][-1]["seq"] // 2
    ask(bench, f"{SESSION}/events", "200 in the middle", limit=200, before=middle)
    ask(bench, f"{SESSION}/events", "10,000", limit=10_000)
    ask(bench, f"{SESSION}/events/{{seq}}", seq=middle)
    ask(bench, f"{SESSION}/turns/{{seq}}", seq=middle)
    ask(bench, f"{SESSION}/edits")
    edited = [one for one in ask(bench, f"{SESSION}/files")["touched"] if one["seq"]]
    ask(bench, f"{SESSION}/edits", "of one file", file=edited[0]["ref"], before=edited[0]["seq"] + 1)
    route = f"{SESSION}/export"
    with bench.row("API", _feature(bench, route, "")) as row, noting_stalls(server, row):
        began, size = time.perf_counter(), 0
        with server.client.stream("GET", route.format(id=bench.largest.id)) as answer:
            for piece in answer.raise_for_status().iter_bytes():
                size += len(piece)
                if (taken := time.perf_counter() - began) > bench.patience:
                    row.note = f"cut off, at {size / taken / 1e6:.1f} MB/s of Markdown"
                    break


def _workspace(bench: Bench, server: Server, live: ClaudeLog) -> None:
    """The history's own folders do not exist."""
    (bench.home / "work").mkdir(exist_ok=True)
    (bench.home / "work/cart.py").write_text("total = 0\n" * 1000)
    call, output = live.start_job("make watch", "Watch")
    output.write_text("built\n" * 1000)
    server.seconds_until(lambda answer: answer["sessions"][0]["jobs"], 1, 0.01)
    ask(bench, f"{SESSION}/folder", id=live.id, path=".")
    ask(bench, f"{SESSION}/file", id=live.id, path="cart.py")
    job = server.get(SESSION.format(id=live.id))["jobs"][0]["id"]
    ask(bench, f"{SESSION}/jobs/{{job}}/output", id=live.id, job=job)
    live.finish_job(call)


def _scan(bench: Bench, server: Server) -> None:
    route = "/api/search/scan"
    with bench.row("API", _feature(bench, route, "a word that is nowhere")) as row, noting_stalls(server, row):
        began = time.perf_counter()
        with server.client.stream("GET", route, params={"q": NOWHERE}) as answer:
            for line in filter(None, answer.raise_for_status().iter_lines()):
                if (taken := time.perf_counter() - began) > bench.patience:
                    size = json.loads(line.removeprefix("data:"))["progress"]["bytes_done"]
                    row.note = f"cut off, at {size / taken / 1e6:.0f} MB/s of logs"
                    break
