"""What needs a server with control: chat words through Telegram's stand-in, and the routes about agents."""

from benchmarks.chat import milliseconds
from benchmarks.scale.api import SESSION, ask
from benchmarks.scale.bench import Bench
from tests.chat.stand_ins.telegram import Telegram
from tests.support import fakes
from tests.support.server import wait_until

WORDS = ("help", "list", "status ID", "read ID", "use ID", "digest")


def measure(bench: Bench) -> None:
    with Telegram() as phone:
        fakes.configure(bench.home, more=phone.config())
        with bench.serving(*fakes.CONTROL) as server:
            phone.wait_connected()
            server.complete()
            for word in WORDS:
                with bench.row("Chat", f"`{word}`") as row:
                    typed = word.replace("ID", bench.largest.native_id[:13])
                    times = sorted(milliseconds(phone, typed, "") for _ in range(3))
                    row.seconds, row.repeats = times[1] / 1000, len(times)
                if word.endswith("ID") and "no session" in phone.sent[-1].text.lower():
                    raise SystemExit(f"{word} failed: {phone.sent[-1].text}")
            _routes(bench)
    (bench.home / ".config/tailtower/config.toml").unlink()


def _routes(bench: Bench) -> None:
    server = bench.server
    for route in ("chat/conversation", "chat/settings", "agents"):
        ask(bench, f"/api/{route}")
    ask(bench, "/api/agents/{agent}/models", agent="fake")
    ask(bench, f"{SESSION}/screen", "refused, with no pane", status=409)
    action = {"type": "start", "agent": "fake", "workspace": "~/work", "text": "run make"}
    session = server.client.post("/api/actions", json=action).raise_for_status().json()["session"]
    request = wait_until(lambda: (server.get(SESSION.format(id=session))["attention"] or {}).get("request"))
    ask(bench, "/api/requests/{request}", request=request)
    server.client.post("/api/actions", json={"type": "end", "session": session}).raise_for_status()
