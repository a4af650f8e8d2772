"""Another machine's values, with its name on their ids and their times by this machine's clock."""

from functools import cache
from typing import Any, Literal, TypeVar, cast, get_args, get_origin, get_type_hints

from msgspec import Struct, structs

from tailtower.fleet.wire import LATEST_TIME
from tailtower.model.fleet import hosted
from tailtower.model.text import ByClock, OfHost
from tailtower.privacy.plans import marks_in

T = TypeVar("T")
Change = Literal["id", "time", None]


def arrived(value: T, host: str, shift: float) -> T:
    def change(item: Any, how: Change) -> Any:
        if isinstance(item, Struct):
            changes = {name: change(getattr(item, name), mark) for name, mark in _changes(type(item))}
            if "host" in changes:
                changes["host"] = host
            return structs.replace(item, **changes) if changes else item
        if isinstance(item, list | tuple):
            return type(item)(change(one, how) for one in item)
        if not item or how is None:
            return item
        return hosted(item, host) if how == "id" else moved(item, shift)

    return cast(T, change(value, None))


def moved(moment: float, shift: float) -> float:
    """Within the years that every view can write as a date."""
    return min(max(moment + shift, 0), LATEST_TIME)


@cache
def _changes(kind: type[Struct]) -> list[tuple[str, Change]]:
    """The fields that can change, which are few."""
    hints, changes = get_type_hints(kind, include_extras=True), list[tuple[str, Change]]()
    for name in kind.__struct_fields__:
        marks = marks_in(hints[name])
        how: Change = "id" if OfHost() in marks else "time" if ByClock() in marks else None
        if how or name == "host" or _holds_structs(hints[name]):
            changes.append((name, how))
    return changes


def _holds_structs(hint: Any) -> bool:
    return hasattr(get_origin(hint) or hint, "__struct_fields__") or any(map(_holds_structs, get_args(hint)))
