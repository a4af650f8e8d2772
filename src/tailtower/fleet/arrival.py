"""Another machine's values, with its name on their ids and their times by this machine's clock."""

from functools import cache
from typing import Any, Literal, TypeVar, cast, get_type_hints

from msgspec import Struct, structs

from tailtower.model.fleet import hosted
from tailtower.model.text import ByClock, OfHost
from tailtower.privacy.plans import marks_in

T = TypeVar("T")
Change = Literal["id", "time", None]


def arrived(value: T, host: str, shift: float) -> T:
    def change(item: Any, how: Change) -> Any:
        if isinstance(item, Struct):
            changes = {name: change(getattr(item, name), mark) for name, mark in _changes(type(item))}
            return structs.replace(item, **changes | ({"host": host} if "host" in changes else {}))
        if isinstance(item, list | tuple):
            return type(item)(change(one, how) for one in item)
        if not item or how is None:
            return item
        return hosted(item, host) if how == "id" else item + shift

    return cast(T, change(value, None))


@cache
def _changes(kind: type[Struct]) -> list[tuple[str, Change]]:
    marks = {name: marks_in(hint) for name, hint in get_type_hints(kind, include_extras=True).items()}
    return [
        (name, "id" if OfHost() in marks[name] else "time" if ByClock() in marks[name] else None)
        for name in kind.__struct_fields__
    ]
