"""The NATS server's clock, which is the one that all members have in common."""

import time


class ServerClock:
    """A delayed message widens the bounds on the server's time, and so cannot move the estimate."""

    def __init__(self, stamp: float, asked: float) -> None:
        self._offset = stamp - asked

    def now(self) -> float:
        return time.monotonic() + self._offset

    def confirm(self, stamp: float, sent: float) -> None:
        """The server gave `stamp` to something of ours, which left at `sent` by `time.monotonic` and is back now."""
        self._offset = min(max(self._offset, stamp - time.monotonic()), stamp - sent)
