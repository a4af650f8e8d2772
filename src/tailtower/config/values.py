"""Checks values, as people type them, against the schema."""

import tomllib
from typing import Any

import msgspec
from msgspec import inspect, structs

from tailtower.config.hours import parse_hours
from tailtower.config.keys import Key, SettingError, child, dotted, is_named, is_table, resolve
from tailtower.config.members import RULE, member_name


def checked(value: Any, hint: Any, key: Key, errors: list[SettingError]) -> Any:
    """The value in the schema's spelling and types. Whatever is wrong with it is added to `errors`."""
    try:
        return _table(value, hint, key, errors) if is_table(hint) else _setting(value, hint, key)
    except SettingError as error:
        errors.append(error)
        return None


def valid(value: Any, hint: Any, key: Key) -> Any:
    """Like `checked`, but it raises the first SettingError."""
    errors: list[SettingError] = []
    value = checked(value, hint, key, errors)
    if errors:
        raise errors[0]
    return value


def from_text(text: str, key: Key) -> Any:
    """The value of a variable or an argument. Text needs no quotes; a list or a table is written as in TOML."""
    key, hint = resolve(key)
    is_list = isinstance(kind_of(hint), inspect.VarTupleType)
    if is_list and not text.lstrip().startswith("[") and "," not in text:
        return _setting([text], hint, key)
    if not (is_list or is_table(hint)):
        return _setting(text, hint, key)
    try:
        value = tomllib.loads(f"value = {text}")["value"]
    except (ValueError, RecursionError):
        raise _mismatch(hint, key) from None
    return valid(value, hint, key)


def _table(value: Any, hint: Any, key: Key, errors: list[SettingError]) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise _mismatch(hint, key)
    table: dict[str, Any] = {}
    errors_before = len(errors)
    for typed, inner in value.items():
        try:
            name, inner_hint = child(hint, (*key, typed))
        except SettingError as error:
            errors.append(error)
            continue
        if name in table:
            errors.append(SettingError((*key, typed), "is there twice, in two spellings"))
        table[name] = checked(inner, inner_hint, (*key, typed), errors)
    if not is_named(hint) and len(errors) == errors_before:
        required = [field.name for field in structs.fields(hint) if field.required]
        if not table.keys() >= set(required):
            example = ", ".join(f"{name} = 1" for name in required)
            raise SettingError(key, f"needs {' and '.join(required)} together, as in {dotted(key)} = {{{example}}}")
    return table


def _setting(value: Any, hint: Any, key: Key) -> Any:
    if isinstance(value, str) and not isinstance(kind_of(hint), inspect.StrType):
        value = value.strip().lower()
    if isinstance(value, list) and resolve(key)[0][::2] in (("chat", "allow"), ("chat", "groups")):
        # Many platforms' ids are numbers.
        value = [str(one).strip() if type(one) in (int, str) else one for one in value]
    try:
        value = msgspec.convert(value, hint, strict=False)
        msgspec.json.encode(value)
    except (msgspec.ValidationError, UnicodeError):
        raise _mismatch(hint, key) from None
    try:
        return _by_own_rule(value, resolve(key)[0])
    except ValueError as error:
        raise SettingError(key, str(error)) from None


def _by_own_rule(value: Any, key: Key) -> Any:
    """What the type does not say. A ValueError has the rest of a sentence that starts with the setting's name."""
    match key:
        case ("privacy", "patterns"):
            _check_patterns(value)
        case ("notify", "quiet_hours") if value.strip():
            parse_hours(value)
        case ("fleet", "name"):
            return _member(value)
        case ("fleet", "steered_by"):
            return tuple(map(_member, value))
        case ("server", "public_url"):
            from tailtower.config.public_url import origin_of

            return origin_of(value) if value.strip() else ""
    return value


def _member(typed: str) -> str:
    if not (name := member_name(typed)):
        raise ValueError(f"must name a member with {RULE}")
    return name


def _check_patterns(patterns: tuple[str, ...]) -> None:
    for number, pattern in enumerate(patterns, 1):
        import re2

        options = re2.Options()
        options.log_errors = False
        try:
            re2.compile(pattern, options)
        except re2.error as error:
            # After the colon, RE2 quotes the pattern.
            cause = error.args[0].decode(errors="replace").partition(":")[0]
            raise ValueError(f"has a pattern, number {number}, that RE2 cannot use: {cause}") from None


def kind_of(hint: Any) -> inspect.Type:
    kind = inspect.type_info(hint)
    return kind.types[0] if isinstance(kind, inspect.UnionType) else kind


def _mismatch(hint: Any, key: Key) -> SettingError:
    match kind_of(hint):
        case inspect.BoolType():
            expected = "true or false"
        case inspect.IntType(ge=low, le=high) if high:
            expected = f"a whole number from {low} to {high}"
        case inspect.IntType():
            expected = "a whole number above 0"
        case inspect.FloatType(ge=None, gt=low, le=high):
            expected = f"a number above {low}, up to {high}"
        case inspect.FloatType(ge=low, le=high):
            expected = f"a number from {low} to {high}"
        case inspect.LiteralType(values=choices):
            expected = "one of " + ", ".join(f'"{choice}"' for choice in choices)
        case inspect.VarTupleType():
            expected = 'a list of texts in quotes, such as ["one", "two"]'
        case inspect.StrType():
            expected = "text in quotes"
        case _:
            expected = "a table"
    return SettingError(key, f"must be {expected}")
