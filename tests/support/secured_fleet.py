"""A fleet as `tailtower fleet init` makes it, on loopback."""

import asyncio
import contextlib

import pytest

from tailtower.cli import fleet as commands
from tailtower.config.file import load_config
from tailtower.fleet.connection import connect
from tailtower.fleet.setup import founding
from tests.conftest import make_home
from tests.support.fleet import Nats
from tests.support.server import free_port


class ConfiguredNats(Nats):
    """Run with nothing but its config file."""

    def __init__(self, config, port):
        self.config = config
        super().__init__(None, port=port)

    def words(self):
        return ["-c", str(self.config)]


@contextlib.contextmanager
def at(home):
    """Commands called within act on that machine."""
    with pytest.MonkeyPatch.context() as patch:
        if home.exists():
            patch.setenv("HOME", str(home))
        else:
            make_home(home, patch)
        yield


@contextlib.contextmanager
def secured_fleet(folder, founder, *others):
    """Yields the running server. Each member's home is `folder / name`, and has joined."""
    port = free_port()
    with at(folder / founder):
        commands.init(*others, name=founder, url=f"127.0.0.1:{port}")
        config, files = founding.server_config_path(), [founding.join_path(name) for name in others]
    for name, file in zip(others, files, strict=True):
        with at(folder / name):
            commands.join(file)
    with ConfiguredNats(config, port) as nats:
        yield nats


def settings_of(home):
    with at(home):
        return load_config().fleet


@contextlib.asynccontextmanager
async def connected(settings):
    """The client's `errors` is a queue of what reached its error callback."""
    errors = asyncio.Queue()

    async def closed():
        pass

    client = await connect(settings, settings.name or "laptop", closed, errors.put)
    client.errors = errors
    try:
        yield client
    finally:
        await client.close()
