"""The schema as a tree of dotted keys. A `hint` is the type that the schema gives a key."""

import json
import re
from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any, get_args, get_origin

import msgspec
from msgspec import structs

from tailtower.config.schema import Config, Table, Variable
from tailtower.model.errors import TailtowerError

Key = tuple[str, ...]


class ConfigError(TailtowerError):
    """The settings cannot be used. The message names keys but never values, since any of them may be a secret."""


class SettingError(ConfigError):
    """One key is unknown, or has a value that it cannot take."""

    def __init__(self, key: Key, complaint: str) -> None:
        super().__init__(f"{dotted(key)} {complaint}")
        self.key = key


def dotted(key: Key) -> str:
    return ".".join(
        part if re.fullmatch(r"[\w-]+", part, re.ASCII) else json.dumps(part, ensure_ascii=False) for part in key
    )


def folded(name: str) -> str:
    return name.lower().replace("-", "_")


def is_named(hint: Any) -> bool:
    """Whether it is a table of tables, such as `prices`."""
    return get_origin(hint) is dict


def is_table(hint: Any) -> bool:
    return is_named(hint) or (isinstance(hint, type) and issubclass(hint, Table))


@cache
def children(hint: Any) -> dict[str, Any]:
    """The fixed names in a table. There are none where the user chooses them."""
    if is_named(hint):
        name, entry = get_args(hint)
        return dict.fromkeys(get_args(name), entry)
    return {field.name: field.type for field in structs.fields(hint)} if is_table(hint) else {}


def child(hint: Any, key: Key) -> tuple[str, Any]:
    """The schema's spelling of the last part of `key`, which lies in the table `hint`, and its hint."""
    if not is_table(hint):
        raise SettingError(key[:-1], "is a setting, not a table")
    names = children(hint)
    if not names:
        chosen, entry = get_args(hint)
        return key[-1] if chosen is Variable else key[-1].lower(), entry
    if (name := folded(key[-1])) not in names:
        raise not_a_setting(key, list(names))
    return name, names[name]


def not_a_setting(key: Key, names: list[str]) -> SettingError:
    return SettingError(key, f"is not a setting; {_advice(key, names)}")


def resolve(key: Key) -> tuple[Key, Any]:
    """The schema's spelling of a whole key, and its hint."""
    hint: Any = Config
    for depth in range(len(key)):
        name, hint = child(hint, key[: depth + 1])
        key = (*key[:depth], name, *key[depth + 1 :])
    return key, hint


def settings(value: Any, hint: Any = Config, key: Key = ()) -> Iterator[tuple[Key, Any, Any]]:
    """The key, hint and value of every setting under `value`."""
    if is_named(hint):
        for name, entry in value.items():
            yield from settings(entry, get_args(hint)[1], (*key, name))
    elif is_table(hint):
        for name, inner in children(hint).items():
            yield from settings(getattr(value, name), inner, (*key, name))
    else:
        yield key, hint, value


def values_of(config: Config) -> dict[Key, Any]:
    return {key: value for key, _, value in settings(config)}


def table_for(key: Key, tree: dict[str, Any]) -> dict[str, Any]:
    """The innermost of the nested dicts that lead to `key`. Those that `tree` lacks are made."""
    for name in key[:-1]:
        tree = tree.setdefault(name, {})
    return tree


def with_values(config: Config, values: Mapping[Key, Any]) -> Config:
    """None stands for a setting's default."""
    plain = msgspec.to_builtins(config)
    for key, value in values.items():
        table = table_for(key, plain)
        if value is None:
            table.pop(key[-1], None)
        else:
            table[key[-1]] = value
    return msgspec.convert(plain, Config)


def _advice(key: Key, names: list[str]) -> str:
    from difflib import get_close_matches

    typed = folded(key[-1])
    # A right name in the wrong table is the likelier slip when it matches exactly.
    elsewhere = {known[-1]: known for known in values_of(Config())}
    nearby = {name: (*key[:-1], name) for name in names}
    for candidates, cutoff in ((elsewhere, 1.0), (nearby, 0.6), (elsewhere, 0.7)):
        if matches := get_close_matches(typed, candidates, 1, cutoff):
            return f"did you mean {dotted(candidates[matches[0]])}?"
    advice = f"the choices are {', '.join(names)}"
    return advice + '; a name with a dot needs quotes: "a.b"' if len(key) > 2 else advice
