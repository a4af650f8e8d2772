"""Reads from a type's annotations, once, how the door treats each of its fields."""

from collections.abc import Callable, Mapping
from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, NamedTuple, Union, get_args, get_origin, get_type_hints

from msgspec import NODEFAULT, Struct, structs

from tailtower.model.text import Clip, Internal, NotOnStream, Verbatim

# A text clipped at this length or less is a name or title. A longer one is the contents of its `path` or `target`.
LABEL_LENGTH = 200


class Treatment(NamedTuple):
    """For a value and all that it holds. `names` is whether the keys of a mapping are protocol values."""

    verbatim: bool = False
    clip: Clip | None = None
    names: bool = False


class FieldPlan(NamedTuple):
    name: str
    treatment: Treatment
    is_contents: bool


class Plan(NamedTuple):
    """`walked` fields are masked; `blanked` ones get their defaults; the rest pass as they are."""

    walked: tuple[FieldPlan, ...]
    blanked: tuple[tuple[str, Callable[[], Any]], ...]
    subject: Literal["path", "target"] | None
    has_clipped: bool


@cache
def plan_for(kind: type, on_stream: bool) -> Plan:
    hints = get_type_hints(kind, include_extras=True)
    fields = {field.name: field for field in structs.fields(kind)} if issubclass(kind, Struct) else {}
    subject: Literal["path", "target"] | None = "path" if "path" in hints else "target" if "target" in hints else None
    walked, blanked = [], []
    for name in fields or hints:
        marks = marks_in(hints[name])
        if Internal() in marks or (on_stream and NotOnStream() in marks):
            blanked.append((name, default_of(fields[name])))
        elif not (treatment := treatment_of(hints[name])).verbatim:
            is_long = treatment.clip is not None and treatment.clip.length > LABEL_LENGTH
            walked.append(FieldPlan(name, treatment, is_long and name != subject))
    contents = any(field.is_contents for field in walked)
    return Plan(tuple(walked), tuple(blanked), subject if contents else None, "clipped" in hints)


def marks_in(hint: Any) -> list[Any]:
    if get_origin(hint) is Annotated:
        return [*hint.__metadata__, *marks_in(hint.__origin__)]
    return [mark for part in get_args(hint) for mark in marks_in(part)]


def treatment_of(hint: Any) -> Treatment:
    clip = next((mark for mark in marks_in(hint) if isinstance(mark, Clip)), None)
    return Treatment(is_verbatim(hint), clip, has_verbatim_keys(hint))


def is_verbatim(hint: Any) -> bool:
    """Only if every string that the type can hold is: `Id | str` is masked."""
    origin, parts = get_origin(hint), get_args(hint)
    if origin is Annotated:
        return Verbatim() in parts[1:] or is_verbatim(parts[0])
    if origin is Literal or hint in (int, float, bool, NoneType, Ellipsis):
        return True
    return bool(parts) and not hasattr(origin, "__struct_fields__") and all(map(is_verbatim, parts))


def has_verbatim_keys(hint: Any) -> bool:
    origin, parts = get_origin(hint), [part for part in get_args(hint) if part is not NoneType]
    if origin is Annotated or (origin in (Union, UnionType) and len(parts) == 1):
        return has_verbatim_keys(parts[0])
    return origin in (dict, Mapping) and is_verbatim(parts[0])


def default_of(field: structs.FieldInfo) -> Callable[[], Any]:
    if field.default_factory is not NODEFAULT:
        return field.default_factory  # type: ignore[no-any-return]
    if field.default is NODEFAULT:
        raise TypeError(f"{field.name} is marked to be replaced by its default, and has none")
    return lambda: field.default
