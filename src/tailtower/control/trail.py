"""What an agent's log has gained since a message was sent or a key was pressed."""

import re
import time
import unicodedata
from typing import Literal

from tailtower.model.errors import TailtowerError
from tailtower.model.events import Call, Event, Notice, Prompt
from tailtower.processes.births import CLOCK_SLACK_SECONDS
from tailtower.tower.tower import Tower

MOST_EVENTS = 500


class Trail:
    def __init__(self, tower: Tower, session_id: str, from_start: bool = False) -> None:
        self._tower, self._id = tower, session_id
        summary = tower.index.entries[session_id].summary
        self._start = 0 if from_start else summary.next_seq
        # If a log is rewritten, old events get new places.
        self._since = 0 if from_start else time.time() - CLOCK_SLACK_SECONDS
        self._queued = list(summary.facts.queued)

    async def events(self) -> list[Event]:
        index = self._tower.index
        try:
            index.refresh(index.logs[self._id])
            count = index.entries[self._id].summary.next_seq - self._start
            page = await self._tower.events(self._id, min(max(count, 0) + 20, MOST_EVENTS))
        except (KeyError, TailtowerError):  # It is gone or locked, perhaps only for now.
            return []
        return [event for event in page.events if event.seq >= self._start and event.time >= self._since]

    async def fate(self, text: str, as_command: bool = False) -> Literal["delivered", "queued"] | None:
        wanted = letters(text)
        for event in await self.events():
            if isinstance(event, Prompt) and event.author == "person" and wanted in letters(event.text):
                return "delivered"
            if as_command and isinstance(event, Notice | Call):
                said = event.text if isinstance(event, Notice) else event.target
                if wanted in letters(said):
                    return "delivered"
        entry = self._tower.index.entries.get(self._id)
        queued = entry.summary.facts.queued if entry else []
        now, before = (sum(wanted in letters(one) for one in queue) for queue in (queued, self._queued))
        return "queued" if now > before else None


def letters(text: str) -> str:
    """What neither a screen nor a log changes of a text."""
    text = unicodedata.normalize("NFKC", text)
    return re.sub(r"[\W_]", "", text) or re.sub(r"[\s\ufe0f\u200d]", "", text)
