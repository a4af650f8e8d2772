"""What one recipient is owed. It holds a session's latest news only, so whatever is due is still true."""

import math
from collections.abc import Collection, Iterator

from msgspec import Struct
from msgspec.structs import replace

from tailtower.history.notices.news import News, is_away, news_of
from tailtower.history.notices.rules import Rules
from tailtower.model.session import Session

FRESH_SECONDS = 60
KEPT_SECONDS = 24 * 3600
# Time for a burst to gather, for the page to mark an ending as seen, and for a wait to become answerable.
GATHER_SECONDS = 1
# An agent's own status can still say "waiting" after its request was answered.
LINGER_SECONDS = 5
# Some logs give whole seconds.
ROUNDING_SECONDS = 1


class Entry(Struct, kw_only=True, omit_defaults=True):
    """One session. `news` is its latest, which `stands` while it is true and is `settled` once told or let go.

    `spell` is when its present work began, which a background job carries over to the next turn, and `watched` when
    that was first seen. `steered` is when the person last acted on it from afar. A `correction` takes the place of a
    wait that was told. While its machine is `away`, since that time, nothing is owed and nothing is forgotten.
    """

    news: News | None = None
    noticed: float = 0.0
    stands: bool = False
    settled: bool = False
    correction: bool = False
    seen: bool = False
    worked: float = 0.0
    spell: float | None = None
    watched: float = 0.0
    steered: float | None = None
    told_at: float = 0.0
    told_card: bool = False
    void_card: bool = False
    away: float | None = None


class Docket(Struct):
    """It survives a restart as JSON. `began` is when the recipient was first watched for, and `resumed` when last."""

    began: float
    resumed: float = 0.0
    entries: dict[str, Entry] = {}

    def resume(self, now: float) -> None:
        """After a start. Requests have new ids by now, so a card that was sent is void."""
        if now == self.resumed:
            return
        self.resumed = now
        for entry in self.entries.values():
            if (news := entry.news) and news.request:
                entry.news = replace(news, request=None)
                entry.void_card = entry.stands and entry.told_card and (entry.settled or entry.correction)

    def observe(self, session: Session, rules: Rules, now: float, answers: bool) -> bool:
        """Returns whether anything changed."""
        if session.parent or (session.quiet and not rules.settings.desktop_apps):
            return self.forget(session.id)
        if is_away(session):
            return self.put_aside(session.id, now)
        before = self.entries.get(session.id) or Entry()
        entry, news = replace(before, away=None), news_of(session, answers)
        if news and entry.news and news.continues(entry.news, entry.stands or not _went_on(entry, news)):
            entry.news, entry.stands = replace(news, call=news.call or entry.news.call), True
        elif news and ((new := self._is_new(news, entry, session, now)) or session.in_turn):
            _take(entry, news, now)
            entry.settled = not new or (news.kind != "needs_you" and rules.silent_until(session.id, now) > now)
        else:
            entry.stands = entry.correction = entry.void_card = False
        _follow_work(entry, session, now)
        if entry == before:
            return False
        self.entries[session.id] = entry
        return True

    def put_aside(self, session: str, now: float) -> bool:
        if (entry := self.entries.get(session)) is None or entry.away is not None:
            return False
        entry.away = now
        return True

    def forget(self, session: str) -> bool:
        return self.entries.pop(session, None) is not None

    def steer(self, session: str, when: float) -> None:
        """The person started or answered a turn from where notifications go."""
        self.entries.setdefault(session, Entry()).steered = when

    def settle(self, session: str, news: News, now: float, told: bool = True) -> None:
        """`news` was told, or is let go. The session may have moved on meanwhile."""
        if (entry := self.entries.get(session)) is None:
            return
        if self.holds(session, news) or entry.news == news:
            entry.settled, entry.correction, entry.void_card = True, False, False
        elif told and entry.stands and entry.news and entry.news.kind == news.kind == "needs_you":
            entry.correction = True
        if told:
            entry.told_at, entry.told_card = now, news.card
        if news.kind != "needs_you" and _from_afar(entry, news):
            entry.steered = None

    def holds(self, session: str, news: News) -> bool:
        entry = self.entries.get(session)
        return bool(entry and entry.stands and entry.news and entry.news.continues(news, unbroken=True))

    def follows(self, session: str) -> bool:
        """Whether it has been seen at work, and not yet at rest."""
        return session in self.entries and self.entries[session].spell is not None

    def owes(self) -> bool:
        return any(entry.stands and not entry.settled for entry in self.entries.values())

    def due(self, rules: Rules, now: float, held: Collection[str] = ()) -> dict[str, News]:
        """By session, oldest first. What is no card waits a moment for company, and then leaves with it."""
        times = sorted((at, session, news) for session, news, at in self._owed(rules, now) if session not in held)
        gathered = any(at + GATHER_SECONDS <= now for at, _, news in times if not news.card)
        return {session: news for at, session, news in times if at <= now and (news.card or gathered)}

    def next_time(self, rules: Rules, now: float, held: Collection[str] = ()) -> float:
        """When something will be due if nothing changes, or infinity."""
        owed = self._owed(rules, now)
        return min(
            (at + GATHER_SECONDS * (not news.card) for one, news, at in owed if one not in held), default=math.inf
        )

    def is_due(self, session: str, news: News, rules: Rules, now: float) -> bool:
        """For the look just before each try."""
        return self.holds(session, news) and _time_of(session, self.entries[session], rules, now) <= now

    def prune(self, now: float) -> None:
        self.entries = {
            session: entry
            for session, entry in self.entries.items()
            if (entry.spell is not None and entry.away is None)
            or now - max(entry.noticed, entry.told_at, entry.steered or 0, entry.away or 0) < KEPT_SECONDS
        }

    def _owed(self, rules: Rules, now: float) -> Iterator[tuple[str, News, float]]:
        for session, entry in self.entries.items():
            if entry.news and (at := _time_of(session, entry, rules, now)) < math.inf:
                yield session, entry.news, at

    def _is_new(self, news: News, entry: Entry, session: Session, now: float) -> bool:
        """Whether it happened under watch, and was not just read from a log."""
        if entry.spell is not None:
            return session.in_turn or entry.watched >= self.resumed or now - news.since < KEPT_SECONDS
        if news.request or (session.in_turn and session.certainty == "sure" and news.since >= self.began):
            return True
        return max(self.resumed, now - FRESH_SECONDS) <= news.since <= now + ROUNDING_SECONDS


def _went_on(entry: Entry, news: News) -> bool:
    """An end that was only inferred can turn out to be none."""
    return news.kind == "needs_you" or entry.spell is not None


def _take(entry: Entry, news: News, now: float) -> None:
    still_waits = entry.stands and entry.news is not None and entry.news.kind == news.kind == "needs_you"
    entry.correction = still_waits and (entry.settled or entry.correction)
    entry.void_card &= entry.correction
    # A wait that only became answerable has served its delay.
    if not (still_waits and news.card and (old := entry.news) and not old.card and old.call in (None, news.call)):
        entry.noticed = now
    entry.news, entry.stands = news, True
    entry.worked = news.since - min(filter(None, (entry.spell, news.turn)), default=news.since)


def _follow_work(entry: Entry, session: Session, now: float) -> None:
    entry.seen = entry.stands and not session.unseen and not session.in_turn
    status = session.status
    if session.in_turn or session.reason == "background_job":
        # A process can be busy with no turn, as when it compacts.
        if entry.spell is None and session.reason != "process_busy":
            entry.spell, entry.watched = status.turn_started or now, now
        # This turn is never told, but the one that takes up the job's result is as long as both.
        if session.reason == "background_job" and (turn := status.turn_started) is not None:
            entry.news, entry.settled = News("finished", turn, turn + (status.seconds or 0)), True
    else:
        if entry.spell is not None and (not entry.stands or entry.settled):
            entry.steered = None
        entry.spell = None


def _from_afar(entry: Entry, news: News) -> bool:
    return entry.steered is not None and entry.steered - ROUNDING_SECONDS <= news.since


def _time_of(session: str, entry: Entry, rules: Rules, now: float) -> float:
    news, settings = entry.news, rules.settings
    if news is None or not entry.stands or entry.settled or entry.away or not _is_wanted(entry, news, rules, now):
        return math.inf
    at = entry.noticed + max(settings.delay_seconds, LINGER_SECONDS * (entry.correction and not news.card))
    if not ((entry.correction and news.card) or (entry.steered or 0) >= entry.told_at):
        at = max(at, entry.told_at + settings.cooldown_seconds)
    silent_until = rules.silent_until(session, now)
    return max(at, silent_until) if silent_until > now else at


def _is_wanted(entry: Entry, news: News, rules: Rules, now: float) -> bool:
    settings = rules.settings
    if not settings.enabled or news.kind == "needs_you":
        return settings.enabled and settings.needs_you
    if now - entry.noticed >= KEPT_SECONDS or not (settings.finished if news.kind == "finished" else settings.failed):
        return False
    # A crash writes nothing, so a look at the log's last line is no look at the crash.
    if news.kind == "crashed" or _from_afar(entry, news):
        return True
    return not entry.seen and (news.kind == "failed" or entry.worked >= settings.short_turn_seconds)
