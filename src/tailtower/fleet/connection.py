"""Connecting to NATS as the settings say."""

from collections.abc import Awaitable, Callable

from nats.aio.client import Client

from tailtower.config.schema import Fleet
from tailtower.fleet import subjects


async def connect(
    settings: Fleet, name: str, closed: Callable[[], Awaitable[None]], failed: Callable[[Exception], Awaitable[None]]
) -> Client:
    """It never reconnects by itself: the client would send late what it had buffered meanwhile."""
    client = Client()
    await client.connect(
        str(settings.url),
        name=f"tailtower {name}",
        inbox_prefix=subjects.inbox(name),
        allow_reconnect=False,
        max_reconnect_attempts=1,
        reconnect_time_wait=0,
        closed_cb=closed,
        error_cb=failed,
    )
    return client
