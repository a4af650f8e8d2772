"""A real server, connected to stand-ins."""

import contextlib

from tests.support import fakes
from tests.support.server import Served


@contextlib.contextmanager
def serving(home, *phones, flags=fakes.CONTROL, more="", env=None, **settings):
    """It has the fake agents. `settings` change each phone's table of the config, and `more` follows them."""
    tables = "\n".join(phone.config(**settings) for phone in phones)
    before = [phone.connections for phone in phones]
    variables = fakes.configure(home, more=f"{tables}\n{more}") | (env or {})
    with Served(*flags, home=home, env=variables) as server:
        for phone, connections in zip(phones, before, strict=True):
            phone.wait_connected(connections)
        yield server
