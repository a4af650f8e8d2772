"""The program that an agent runs when it asks for permission. `tailtower hook install` copies it to the data folder.

It offers the request to each server that left an address in this folder, and prints the first decision. On any trouble
it prints nothing, and the agent's own dialog stands. It must import only the standard library, and little of that.

A talk is five lines: our half of the address's secret, the server's half, the request, the decision, and `taken`.
"""

import io
import os
import sys

ADDRESS_SUFFIX = ".address"
GREETING_SECONDS = 2


def main(agent: str) -> None:
    # A socket's whole path may be too long to connect to.
    os.chdir(os.path.dirname(os.path.abspath(__file__)))
    names = [name for name in os.listdir() if name.endswith(ADDRESS_SUFFIX)]
    given = sys.stdin.buffer.read()
    if names and _is_private(os.curdir):
        _offer(agent, given, names)


def _is_private(path: str) -> bool:
    if sys.platform == "win32":
        return True  # The user's profile is.
    found = os.stat(path)
    return found.st_uid == os.geteuid() and not found.st_mode & 0o077


def _offer(agent: str, given: bytes, names: list[str]) -> None:
    import json
    import threading
    import time

    event, deciding = json.loads(given), threading.Lock()

    def talk(name: str, greeted: threading.Event) -> None:
        try:
            with open(name, "rb") as file:
                address = json.load(file)
            fields, variables = address["exemptions"][agent]
            if any(map(event.get, fields)) or any(os.getenv(key, "").startswith(variables[key]) for key in variables):
                return
            line = connect(address["socket"]) if _is_private(name) else None
            if line is None or exchange(line, address["knock"]) != f"{address['reply']}\n".encode():
                return
            greeted.set()
            decision = exchange(line, json.dumps({"agent": agent, "event": event}))
            if decision.endswith(b"\n") and deciding.acquire(blocking=False):
                try:
                    sys.stdout.buffer.write(decision)
                    sys.stdout.buffer.flush()
                    line.write(b"taken\n")
                    line.flush()
                finally:
                    os._exit(0)
        except (OSError, ValueError, KeyError):
            pass

    talks = []
    for name in names:
        greeted = threading.Event()
        talks.append((threading.Thread(target=talk, args=(name, greeted), daemon=True), greeted))
        talks[-1][0].start()
    deadline = time.monotonic() + GREETING_SECONDS
    for thread, greeted in talks:
        thread.join(max(0, deadline - time.monotonic()))
        if greeted.is_set():
            thread.join()
    if not deciding.acquire(blocking=False):
        time.sleep(GREETING_SECONDS)  # A late one is printing, and ends the process.


def connect(address: str) -> io.BufferedIOBase:
    if sys.platform == "win32":
        pipe = io.FileIO(os.open(address, os.O_RDWR | os.O_BINARY), "r+")
        return io.BufferedRWPair(pipe, pipe)
    import socket

    with socket.socket(socket.AF_UNIX) as line:
        line.connect(address)
        return line.makefile("rwb")


def exchange(line: io.BufferedIOBase, text: str) -> bytes:
    line.write(f"{text}\n".encode())
    line.flush()
    return line.readline()


if __name__ == "__main__":
    try:
        main(sys.argv[1])
    finally:
        os._exit(0)  # Some codes mean "deny".
