"""What is worth telling of a session as it stands."""

from typing import Literal

from msgspec import Struct

from tailtower.model.session import Session

Kind = Literal["needs_you", "finished", "failed", "crashed"]


class News(Struct, frozen=True, omit_defaults=True):
    """`turn` is when the turn began. A `card` is a wait that the recipient can answer."""

    kind: Kind
    turn: float | None
    since: float
    call: str | None = None
    request: str | None = None
    card: bool = False

    def continues(self, earlier: "News", unbroken: bool) -> bool:
        """Whether it is the same matter. With `unbroken`, the session was not seen to go on in between."""
        if self.kind != earlier.kind:
            return False
        if self.card or earlier.card or (self.request and earlier.request):
            return (self.request, self.card) == (earlier.request, earlier.card)
        # A wait can show before the log names its call, and its time is only as good as its signal.
        if self.turn != earlier.turn or (self.call and earlier.call and self.call != earlier.call):
            return False
        return unbroken or self.since == earlier.since


def news_of(session: Session, answers: bool) -> News | None:
    """`answers` says whether the recipient can answer a request."""
    turn, written = session.status.turn_started, session.updated or 0
    if wait := session.attention:
        call = wait.call and f"{wait.session}/{wait.call}"
        return News("needs_you", turn, wait.since, call, wait.request, answers and wait.request is not None)
    if turn is None:
        return None
    ended = written if session.status.seconds is None else turn + session.status.seconds
    if session.state in ("failed", "crashed"):
        return News("failed" if session.state == "failed" else "crashed", turn, ended)
    return News("finished", turn, ended) if session.reason in ("process_alive", "just_ended", "turn_ended") else None


def is_away(session: Session) -> bool:
    """Its machine cannot be reached, so how it looks is no news."""
    cannot = session.steering.cannot.values() if session.steering else ()
    return session.reason == "unreachable" or "unreachable" in cannot
