"""Being in the fleet: connecting again and again, whatever goes wrong."""

import asyncio
import contextlib
import logging
from collections.abc import Callable

import nats.errors

from tailtower.config.schema import Fleet
from tailtower.fleet.bucket import heed_cancel
from tailtower.fleet.calls import Calls
from tailtower.fleet.connection import connect
from tailtower.fleet.local import Offer
from tailtower.fleet.mirror import Mirror
from tailtower.fleet.visit import Visit
from tailtower.model.errors import ForbiddenError, TailtowerError

RETRY_SECONDS = 1
GOODBYE_SECONDS = 1
logger = logging.getLogger(__name__)


class Membership:
    """`tried` is called once a connection is in step, or has failed."""

    def __init__(
        self, settings: Fleet, run: str, mirror: Mirror, calls: Calls, offer: Offer | None, tried: Callable[[], None]
    ) -> None:
        self.for_good = False
        """Whether, when it is stopped, it takes all that it has published with it."""
        self._settings, self._run, self._mirror, self._calls, self._offer = settings, run, mirror, calls, offer
        self._tried = tried

    async def run(self) -> None:
        logged = None
        while True:
            try:
                await self._connected()
            except* Exception as failures:
                problem, is_expected = _explained(failures)
                if problem not in (self._mirror.problem, logged):
                    logger.warning("fleet: %s", problem, exc_info=not is_expected)
                logged = None if is_expected else problem
                self._mirror.set_problem(problem)
                if self._offer:
                    self._offer.leases.do_without()
            heed_cancel()
            self._tried()
            await asyncio.sleep(RETRY_SECONDS)

    async def _connected(self) -> None:
        closed = asyncio.Event()
        cause: Exception = ConnectionError("the connection to NATS was lost")

        async def on_closed() -> None:
            closed.set()

        async def on_error(error: Exception) -> None:
            nonlocal cause
            if isinstance(error, ForbiddenError):
                cause = error
                closed.set()
            is_expected = isinstance(error, OSError | nats.errors.Error | ForbiddenError)
            logger.log(logging.DEBUG if is_expected else logging.ERROR, "fleet: %s", error, exc_info=error)

        client = await connect(self._settings, self._mirror.name, on_closed, on_error)
        visit = Visit(client, self._settings, self._run, self._mirror, self._calls, self._offer)
        try:
            heed_cancel()
            async with asyncio.TaskGroup() as tasks:
                tasks.create_task(visit.run(tasks, self._tried))
                await closed.wait()
                raise cause
        except asyncio.CancelledError:
            with contextlib.suppress(OSError, nats.errors.Error, TailtowerError):
                await asyncio.wait_for(visit.leave(self.for_good), GOODBYE_SECONDS * (30 if self.for_good else 1))
            raise
        finally:
            self._calls.hang_up()
            with contextlib.suppress(OSError, nats.errors.Error):
                await asyncio.wait_for(client.close(), GOODBYE_SECONDS)


def _explained(failures: ExceptionGroup[Exception]) -> tuple[str, bool]:
    """One line, and whether it is a failure of the kind that networks have."""
    unexpected = failures.split((OSError, nats.errors.Error, TailtowerError))[1]
    first: BaseException = unexpected or failures
    while isinstance(first, BaseExceptionGroup):
        first = first.exceptions[0]
    if unexpected:
        return f"an unexpected {type(first).__name__}, which the server's log shows", False
    return "the NATS server does not answer" if isinstance(first, TimeoutError) else str(first), True
