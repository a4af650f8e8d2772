"""Checks what a form asks to change. A stored key never follows a newly entered address."""

import hmac
from collections.abc import Mapping
from typing import Any

from tailtower.config.environment import variables
from tailtower.config.forms import TABLES, host_of, is_address, is_secret, moves_keys, values_in
from tailtower.config.keys import Key, SettingError, dotted, resolve
from tailtower.config.schema import Config
from tailtower.config.secrets import MASK
from tailtower.config.values import valid
from tailtower.model.chat_page import SettingValue
from tailtower.model.errors import BadRequestError


def checked_changes(table: Key, asked: Mapping[str, SettingValue], in_force: Config, in_file: Config) -> dict[Key, Any]:
    """The values to store, with None for a setting that goes back to its default."""
    changes = {name: _value(table, name, value) for name, value in asked.items()}
    held, filed, overriding = values_in(in_force, table), values_in(in_file, table), variables({})
    for name, value in changes.items():
        variable = overriding.get((*table, name))
        if variable and not hmac.compare_digest(repr(value).encode(), repr(held[name]).encode()):
            raise BadRequestError(f"{dotted((*table, name))} comes from the variable {variable}, which says otherwise")
    places = [name for name in held if moves_keys((*table, name))]
    keys = [name for name in held if is_secret((*table, name))]
    moved = [name for name in places if name in changes and changes[name] != held[name]]
    if moved and (left := [name for name in keys if (held[name] or filed[name]) and name not in changes]):
        raise BadRequestError(f"a stored key is not sent to a new {moved[0]}: enter {' and '.join(left)} again")
    unseen = [name for name in places if name not in changes and filed[name] != held[name]]
    if unseen and any(changes.get(name) for name in keys):
        raise BadRequestError(
            f"the file has another {unseen[0]}, which would get this key: confirm that edit, or undo it, first"
        )
    return {(*table, name): value for name, value in changes.items()}


def for_the_file(changes: Mapping[Key, Any]) -> dict[Key, Any]:
    """A key from a variable stays out of the file. One that it hides there goes, or it would follow the address."""
    overriding = variables({})
    return {key: None if key in overriding else value for key, value in changes.items()}


def _value(table: Key, name: str, value: SettingValue) -> Any:
    key = (*table, name)
    if name not in TABLES[table]:
        raise BadRequestError(f"{dotted(key)} cannot be set from here")
    if isinstance(value, str):
        value = value.strip() or None
    elif isinstance(value, list):
        value = list(dict.fromkeys(filter(None, map(str.strip, value))))
    if value is None:
        return None
    if MASK in str(value) or "▓" in str(value):
        raise BadRequestError(f"{dotted(key)} holds a masked part: enter the whole of it")
    try:
        value = valid(value, resolve(key)[1], key)
    except SettingError as error:
        raise BadRequestError(str(error)) from None
    if is_address(key) and not host_of(str(value)):
        raise BadRequestError(f"{dotted(key)} must be an address that starts with https:// or http://")
    return value
