"""Tokens and cost, summed so that a reply can be taken out again when a later line replaces it."""

from msgspec import Struct

from tailtower.model.events import Tokens
from tailtower.model.usage import PICO


class Spend(Struct, array_like=True):
    """`cost` is in whole pico-dollars, so that no sum depends on its order."""

    input: int = 0
    output: int = 0
    cache_read: int = 0
    cache_write: int = 0
    cost: int = 0
    unpriced: int = 0

    def add(self, tokens: Tokens, cost: int | None, times: int = 1) -> None:
        self.input += times * tokens.input
        self.output += times * tokens.output
        self.cache_read += times * tokens.cache_read
        self.cache_write += times * tokens.cache_write
        if cost is None:
            self.unpriced += times * tokens.total
        else:
            self.cost += times * cost

    @property
    def tokens(self) -> Tokens:
        return Tokens(self.input, self.output, self.cache_read, self.cache_write)


def dollars(cost: int, unpriced: int) -> float | None:
    """None, not zero, where nothing had a price."""
    return None if unpriced and not cost else cost / PICO
