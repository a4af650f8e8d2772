"""The real server and the real commands, run in the test's scratch home."""

import contextlib
import json
import os
import socket
import ssl
import subprocess
import sys
import time

import httpx

COMMAND = [sys.executable, "-m", "tailtower"]
# The server speaks plain HTTP, so a client need not load every root certificate.
NO_TLS = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
LONGEST_PAUSE_SECONDS = 0.2


def run(*arguments, check=True, **options):
    done = subprocess.run(
        [*COMMAND, *map(str, arguments)], capture_output=True, encoding="utf-8", timeout=60, check=False, **options
    )
    assert not check or done.returncode == 0, done.stderr
    return done


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


def pauses(least):
    """Seconds to sleep between looks. They grow with the wait, since looking takes CPU from what is awaited."""
    start = time.monotonic()
    while True:
        yield min(max(least, (time.monotonic() - start) / 10), LONGEST_PAUSE_SECONDS)


def wait_until(find, timeout=20, describe=lambda: ""):
    """The first truthy result of `find`."""
    deadline, pause = time.monotonic() + timeout, pauses(0.02)
    while not (found := find()):
        assert time.monotonic() < deadline, f"not within {timeout} s\n{describe()}"
        time.sleep(next(pause))
    return found


class Served:
    """`with Served("--redact", "off") as server:`. It watches $HOME, or `home`; `env` adds variables."""

    def __init__(self, *flags, command="serve", port=0, home=None, env=None, launcher=COMMAND, opens=False):
        environment = {**os.environ, **({"HOME": str(home)} if home else {}), **(env or {})}
        arguments = [*launcher, command, *["--no-open"] * (not opens), "--port", str(port), *flags]
        self.process = subprocess.Popen(
            arguments, env=environment, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True
        )
        self.url = self.process.stdout.readline().strip()
        self.address, _, self.token = self.url.partition("/#token=")
        assert self.token, "the server printed no address"
        self.port = int(self.address.rpartition(":")[2])
        headers = {"Authorization": f"Bearer {self.token}"}
        self.client = httpx.Client(base_url=self.address, headers=headers, timeout=30, trust_env=False, verify=NO_TLS)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()

    def stop(self):
        self.client.close()
        self.process.terminate()
        try:
            self.process.wait(20)
        finally:
            self.process.kill()
            self.process.stdout.close()

    def get(self, path, /, **parameters):
        answer = self.client.get(path, params=parameters or None)
        assert answer.status_code == 200, answer.text
        return answer.json()

    def act(self, kind, /, status=200, **fields):
        """The receipt, or with another `status` the failure."""
        answer = self.client.post("/api/actions", json={"type": kind, **fields}, timeout=120)
        assert answer.status_code == status, answer.text
        return answer.json()

    def request_of(self, session_id, timeout=45):
        """The request that a session waits with, once there is one."""
        waiting = self.wait_for(lambda one: (one["attention"] or {}).get("request"), timeout, id=session_id)
        return self.get(f"/api/requests/{waiting['attention']['request']}")

    def sessions(self):
        """All of them, subagents and empty ones too, once every log is read."""
        listings = iter(lambda: self.get("/api/sessions", empty=True, subagents=True), None)
        return wait_until(lambda: (listing := next(listings))["indexing"] is None and listing)["sessions"]

    def events(self, session_id, limit=10_000):
        return self.get(f"/api/sessions/{session_id}/events", limit=limit)["events"]

    def wait_for(self, holds=lambda session: True, timeout=20, **fields):
        """The first session that has these fields and for which `holds`."""

        def find():
            return next((one for one in self.sessions() if fields.items() <= one.items() and holds(one)), None)

        return wait_until(find, timeout, lambda: f"wanted {fields} in {json.dumps(self.sessions(), indent=1)}")

    @contextlib.contextmanager
    def stream(self, *session_ids, after=None):
        headers = {"Last-Event-ID": after} if after else {}
        with self.client.stream("GET", "/api/stream", params={"session": session_ids}, headers=headers) as answer:
            assert answer.status_code == 200, answer.read()
            yield Stream(answer.iter_bytes())


class Stream:
    def __init__(self, chunks):
        self._chunks, self._buffer, self.last_id = chunks, b"", None

    def next(self):
        while b"\n\n" not in self._buffer:
            self._buffer += next(self._chunks)
        message, _, self._buffer = self._buffer.partition(b"\n\n")
        fields = dict(line.split(b": ", 1) for line in message.split(b"\n"))
        self.last_id = fields[b"id"].decode()
        return json.loads(fields[b"data"])

    def next_request(self, after):
        """The id of the next request that a session waits with, other than `after`."""
        request = None
        while request in (None, after):
            request = ((self.next().get("session") or {}).get("attention") or {}).get("request")
        return request

    def until(self, holds, timeout=20):
        """The updates up to and with the first for which `holds`. Heartbeats keep the time limit in force."""
        updates, deadline = [self.next()], time.monotonic() + timeout
        while not holds(updates[-1]):
            assert time.monotonic() < deadline, updates
            updates.append(self.next())
        return updates
