import contextlib
from functools import partial

import pytest

from tests.chat.linked import Linked
from tests.chat.serving import serving
from tests.chat.stand_ins.telegram import Telegram


@pytest.fixture
def phone():
    with Telegram() as stand_in:
        yield stand_in


@pytest.fixture
def serve(home, phone):
    """`server = serve()` starts one that is connected to `phone`. It takes the options of `serving`."""
    with contextlib.ExitStack() as stack:
        start = partial(serving, home, phone)
        yield lambda **options: stack.enter_context(start(**options))


@pytest.fixture
def link(phone, monkeypatch):
    with Linked(phone, monkeypatch) as linked:
        phone.wait_connected()
        yield linked.wait()
