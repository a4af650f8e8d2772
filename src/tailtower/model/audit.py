"""Who acts, and what is noted of it."""

from typing import Literal

from msgspec import Struct

from tailtower.model.text import Id

Surface = Literal["page", "api", "cli", "chat", "fleet"]


class Actor(Struct, frozen=True):
    """Who acts: an account, a kind of token, a chat sender, or another member and who acted there."""

    surface: Surface
    name: str


class AuditEntry(Struct):
    """`outcome` is a receipt's, an obstacle, `refused` or `failed`. It stays `begun` if tailtower died meanwhile."""

    time: float
    actor: str
    surface: Surface
    action: Id
    session: Id | None
    outcome: Id
