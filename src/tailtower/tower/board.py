"""Every session's current verdict. A session and its subagents are judged together, as a family."""

import math
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from tailtower.model.evidence import Signal
from tailtower.model.session import Attention, SessionQuery, place_in_list
from tailtower.sources.processes import boot_time
from tailtower.state.summary import Summary
from tailtower.state.verdict import Verdict, answerable, judge, lend_signal
from tailtower.store.endings import Endings
from tailtower.tower.index import Index
from tailtower.tower.signals import Signals

SECOND_READING_SECONDS = 0.4
DEEPEST_NESTING = 100


class Board:
    def __init__(self, index: Index, signals: Signals, endings: Endings) -> None:
        self.verdicts: dict[str, Verdict] = {}
        self.unsettled: set[str] = set()
        """The sessions whose state can change with no new line in their log."""
        self.waits: dict[str, Attention] = {}
        """Requests that can be answered from here."""
        self._index, self._signals, self._endings = index, signals, endings
        self._parents: dict[str, str] = {}
        self._children: dict[str, set[str]] = {}
        self._doubted: dict[str, float] = {}
        self._from_cache: set[str] = set()
        # All that a list chooses and sorts by. Reaching into thousands of summaries is several times slower.
        self._places: dict[str, tuple[int, float, str]] = {}
        self._empty: set[str] = set()

    def place(self, log_id: str) -> list[str]:
        """Puts a new or changed session into its family. Returns the subagents that it newly claims."""
        facts, source = self._index.entries[log_id].summary.facts, log_id.partition(":")[0]
        if facts.parent:
            self._adopt(f"{source}:{facts.parent}", log_id)
        claimed = [child for native_id in facts.subagents if (child := f"{source}:{native_id}") not in self._parents]
        for child in claimed:
            self._adopt(log_id, child)
        return claimed

    def remove(self, log_id: str) -> list[str]:
        """Returns the relatives that it leaves behind."""
        relatives = [*filter(None, [self.parent(log_id)]), *self.children(log_id)]
        self._detach(log_id)
        self.verdicts.pop(log_id, None)
        self._places.pop(log_id, None)
        self._empty.discard(log_id)
        self._doubted.pop(log_id, None)
        self._from_cache.discard(log_id)
        self.unsettled.discard(log_id)
        return relatives

    def parent(self, log_id: str) -> str | None:
        """None also for a subagent whose parent's log is gone: it is then listed in its own right."""
        parent = self._parents.get(log_id)
        return parent if parent in self._index.logs else None

    def ancestors(self, log_id: str) -> list[str]:
        found: list[str] = []
        while (parent := self.parent(found[-1] if found else log_id)) in self._index.entries and parent:
            found.append(parent)
        return found

    def children(self, log_id: str) -> list[str]:
        return [child for child in self._children.get(log_id, ()) if child in self._index.entries]

    def descendants(self, log_id: str) -> Iterator[str]:
        for child in self.children(log_id):
            yield child
            yield from self.descendants(child)

    def review(self, log_ids: Iterable[str], now: float) -> set[str]:
        """Judges these sessions' families again. Returns the sessions whose verdict changed."""
        changed: set[str] = set()
        known = (log_id for log_id in log_ids if log_id in self._index.entries)
        for root in {[log_id, *self.ancestors(log_id)][-1] for log_id in known}:
            self._judge(root, self._signals.by_id.get(root), now, changed)
        return changed

    def owner(self, log_id: str) -> Signal | None:
        """The word of the tailtower server whose child runs this session."""
        signal = self._signals.by_id.get(log_id)
        return signal if signal and signal.owned and signal.alive else None

    def matching(self, query: SessionQuery) -> list[tuple[int, float, str]]:
        """The place in the list, which ends in the id, of each session that the query means. They are not sorted."""
        since, places = query.active_since, self._places
        unfinished = {log_id for log_id in self.unsettled if self.verdicts[log_id].state != "finished"}
        found = [places[log_id] for log_id in unfinished]
        if since != math.inf:
            oldest = math.inf if since is None else -since
            found += [place for place in places.values() if place[1] <= oldest and place[2] not in unfinished]
        if not query.subagents:
            found = [place for place in found if place[2] not in self._parents or not self.parent(place[2])]
        return found if query.empty else [place for place in found if place[2] not in self._empty]

    def _note(self, log_id: str, verdict: Verdict, summary: Summary) -> None:
        self.verdicts[log_id] = verdict
        self._places[log_id] = place_in_list(verdict.state, summary.updated, log_id)
        if summary.empty and not verdict.active:
            self._empty.add(log_id)
        else:
            self._empty.discard(log_id)

    def _judge(self, log_id: str, signal: Signal | None, now: float, changed: set[str]) -> Verdict:
        entries = self._index.entries
        summary, subagents = entries[log_id].summary, []
        for child in sorted(self.children(log_id)):
            its_signal = self._signals.by_id.get(child) or lend_signal(summary, signal, entries[child].summary)
            subagents.append(self._judge(child, its_signal, now, changed))
        previous = self.verdicts.get(log_id)
        verdict = judge(summary, signal, subagents, now, entries[log_id].stamp.modified / 1e9)
        if wait := self.waits.get(log_id):
            verdict = answerable(verdict, wait)
        if verdict.attention and not verdict.attention.session:
            verdict = replace(verdict, attention=replace(verdict.attention, session=log_id))
        if verdict.state == "crashed" and self._was_ended(log_id, summary.updated or 0):
            verdict = Verdict("interrupted", "stopped_by_person")
        if verdict.reason == "process_gone" and signal and not signal.died and (summary.updated or 0) < boot_time():
            verdict = replace(verdict, reason="rebooted")
        if self._awaits_second_reading(log_id, previous, verdict, now) and previous:
            self._note(log_id, previous, summary)
            return previous
        self._doubted.pop(log_id, None)
        self._note(log_id, verdict, summary)
        if verdict.state != "finished" or (signal and signal.alive and not signal.lent):
            self.unsettled.add(log_id)
        else:
            self.unsettled.discard(log_id)
        if verdict != previous:
            changed.add(log_id)
        return verdict

    def _awaits_second_reading(self, log_id: str, previous: Verdict | None, verdict: Verdict, now: float) -> bool:
        """An active session does not fall on one reading of an absence."""
        # A first verdict on a cached summary that the log has outgrown is no reading to hold on to.
        outdated = log_id in self._from_cache
        if log_id not in self._index.backlog:
            self._from_cache.discard(log_id)
        elif previous is None:
            self._from_cache.add(log_id)
        falls_on_absence = previous is not None and previous.active and verdict.rests_on_absence and not outdated
        return falls_on_absence and 0 <= now - self._doubted.setdefault(log_id, now) < SECOND_READING_SECONDS

    def _was_ended(self, log_id: str, written: float) -> bool:
        return any(self._endings.covers(one, written) for one in (log_id, *self.ancestors(log_id)))

    def _adopt(self, parent: str, log_id: str) -> None:
        if parent != self._parents.get(log_id):
            self._detach(log_id)
            above = list(self._line_of(parent))
            if log_id not in above and len(above) < DEEPEST_NESTING:
                self._parents[log_id] = parent
                self._children.setdefault(parent, set()).add(log_id)

    def _line_of(self, log_id: str | None) -> Iterator[str]:
        while log_id:
            yield log_id
            log_id = self._parents.get(log_id)

    def _detach(self, log_id: str) -> None:
        if parent := self._parents.pop(log_id, None):
            self._children[parent].discard(log_id)
            if not self._children[parent]:
                del self._children[parent]
