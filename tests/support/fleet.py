"""A real nats-server on loopback, and members with a home each."""

import json
import os
import shutil
import socket
import subprocess

from tests.needs import missing
from tests.support.server import Served, free_port, wait_until


class Nats:
    """`with Nats(folder) as nats:`. It keeps its port and its store over a restart."""

    def __init__(self, folder, *flags, port=None):
        # Debian puts it outside a user's PATH.
        self.program = shutil.which("nats-server", path=f"{os.environ['PATH']}{os.pathsep}/usr/sbin")
        if not self.program:
            missing("nats-server is not on PATH: install the package nats-server")
        self.folder, self.flags = folder, flags
        self.port = port or free_port()
        self.url = f"nats://127.0.0.1:{self.port}"
        self.start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()

    def start(self):
        self.process = subprocess.Popen([self.program, *self.words()], stderr=subprocess.DEVNULL)
        wait_until(self._listens)

    def words(self):
        return ["-a", "127.0.0.1", "-p", str(self.port), "-js", "-sd", str(self.folder), *self.flags]

    def kill(self):
        self.process.kill()
        self.process.wait()

    def _listens(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0


def configure_member(home, name, url, more="", **fleet):
    """`more` is further TOML, and `fleet` further keys of that table."""
    keys = {"url": url, "name": name, "heartbeat_seconds": 1, **fleet}
    path = home / ".config/tailtower/config.toml"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join([more, "[fleet]", *(f"{key} = {json.dumps(value)}" for key, value in keys.items())]))
    return home


def member(home, *flags, **options):
    return Served("--no-stream-mode", *flags, home=home, **options)


def members_of(server):
    return {one["name"]: one for one in server.get("/api/info")["members"]}


def wait_for_members(server, *names, reachable=True):
    def agree():
        return all(members_of(server).get(name, {}).get("reachable") is reachable for name in names)

    wait_until(agree, describe=lambda: members_of(server))
