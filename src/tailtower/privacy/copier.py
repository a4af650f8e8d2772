"""Makes the masked and clipped copy of a value."""

import hashlib
from functools import partial
from itertools import islice
from typing import Any

from msgspec import UNSET, Struct, structs

from tailtower.model.events import BaseEvent, Notice, Result, Usage
from tailtower.model.session import Session
from tailtower.model.status import Status
from tailtower.model.steering import Screen
from tailtower.model.text import Clip
from tailtower.privacy.clip import clipped
from tailtower.privacy.context import finder_for_hits, finder_for_key, finder_for_subject
from tailtower.privacy.plans import Treatment, plan_for
from tailtower.privacy.redactor import Redactor
from tailtower.privacy.rule import Finder

MAX_DEPTH = 64
# Of a list or mapping in a clipped field.
MAX_ITEMS = 200
TOO_DEEP = "[nested too deeply to show]"
DROPPED = "An event is not shown here, because masking it failed."
UNMARKED = Treatment()


class Copier:
    """Serves one call of the door. With no redactor it only clips."""

    def __init__(self, redactor: Redactor | None, *, on_stream: bool, whole: bool, outward: bool = False) -> None:
        self._outward = outward
        self._redactor = redactor
        self._on_stream = on_stream
        self._whole = whole
        self._cuts = 0

    def copy(self, value: Any, how: Treatment = UNMARKED, also: Finder | None = None, depth: int = 0) -> Any:
        if isinstance(value, str):
            return self._text(value, how.clip, also)
        if value is None or value is UNSET or isinstance(value, bool):
            return value
        if isinstance(value, BaseEvent) and depth <= MAX_DEPTH:
            return self._event(value, depth)
        if isinstance(value, int | float):
            if also is None:
                return value
            masked = self._text(str(value), None, also)
            return value if masked == str(value) else masked
        if depth > MAX_DEPTH:
            self._cuts += 1
            return TOO_DEEP
        if isinstance(value, Screen) and self._redactor:
            from tailtower.privacy.screen import masked_screen

            text = masked_screen(value.text, value.above, value.columns, self._redactor.mask)
            return Screen(text, value.columns, value.rows)
        if isinstance(value, Struct):
            return structs.replace(value, **self._fields(value, depth))
        if isinstance(value, dict):
            return self._mapping(value, how, also, depth)
        if isinstance(value, tuple) and hasattr(value, "_replace"):
            return value._replace(**self._fields(value, depth))
        if isinstance(value, list | tuple | set | frozenset):
            return type(value)([self.copy(item, how, also, depth + 1) for item in self._first(value, how)])
        raise TypeError(f"no way to mask a {type(value).__name__}")

    def _text(self, text: str, clip: Clip | None, also: Finder | None) -> str:
        redactor = self._redactor
        if clip is None or len(text) <= clip.length or self._whole:
            return redactor.mask(text, also) if redactor and text else text
        self._cuts += 1
        return clipped(text, clip, partial(redactor.mask, also=also) if redactor else None)

    def _event(self, event: BaseEvent, depth: int) -> BaseEvent:
        try:
            return structs.replace(event, **self._fields(event, depth))
        except Exception:
            return Notice(id=event.id, seq=event.seq, time=event.time, text=DROPPED)

    def _fields(self, value: Any, depth: int) -> dict[str, Any]:
        kind: type = type(value)
        walked, blanked, subject, has_clipped = plan_for(kind, self._on_stream)
        cuts = self._cuts
        changes = {name: default() for name, default in blanked} if blanked else {}
        for name, how, is_contents in walked:
            item = getattr(value, name)
            if item is None or item == () or item == "":
                continue
            also = None
            if is_contents and subject and self._redactor:
                action = getattr(value, "action", None)
                if action == "search":
                    also = finder_for_hits(value.within if isinstance(value, Result) else ())
                # A command's other arguments are not what it printed.
                elif action != "command" or isinstance(item, str):
                    also = finder_for_subject(getattr(value, subject), action)
            is_text = type(item) is str
            changes[name] = self._text(item, how.clip, also) if is_text else self.copy(item, how, also, depth + 1)
        # Another machine must know which usage replaces which, but not the reply's id.
        if self._outward and kind is Usage and value.reply:
            changes["reply"] = hashlib.blake2s(value.reply.encode(errors="replace"), digest_size=8).hexdigest()
        if has_clipped and self._cuts > cuts:
            changes["clipped"] = True
        if self._on_stream and (kind is Status or kind is Session) and value.attention:
            _unquote_request(value, changes)
        return changes

    def _mapping(self, value: dict[Any, Any], how: Treatment, also: Finder | None, depth: int) -> dict[Any, Any]:
        result: dict[Any, Any] = {}
        inner = Treatment(clip=how.clip)
        for key, item in self._first(value.items(), how):
            finder = also or (finder_for_key(key, item, value) if self._redactor and isinstance(key, str) else None)
            shown = key if how.names else self.copy(key, inner, None, depth + 1)
            if shown in result:
                shown = f"{shown} ({len(result) + 1})"
            result[shown] = self.copy(item, inner, finder, depth + 1)
        return result

    def _first(self, items: Any, how: Treatment) -> Any:
        if how.clip is None or self._whole or len(items) <= MAX_ITEMS or how.clip.length <= MAX_ITEMS:
            return items
        self._cuts += 1
        return islice(items, MAX_ITEMS)


def _unquote_request(waiting: Status | Session, changes: dict[str, Any]) -> None:
    """What a session waits for is told by kind and tool only. Its status and open calls would quote the request."""
    if isinstance(waiting, Status):
        changes["target"] = None
        changes["recent"] = [call if call.outcome else structs.replace(call, target="") for call in changes["recent"]]
    elif waiting.status.attention and waiting.status.target:
        changes["status"] = structs.replace(changes["status"], target=changes["attention"].tool)
