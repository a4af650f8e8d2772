"""The settings that the page may show and change, made from the schema. No command to run is among them."""

import hmac
import secrets
from typing import Any, get_args
from urllib.parse import urlsplit

from msgspec import inspect

from tailtower.config.environment import variables
from tailtower.config.keys import Key, children, dotted, resolve
from tailtower.config.schema import GATE_SETTINGS, Chat, ChatPlatform, Config, Messenger, Notify
from tailtower.config.secrets import mark_of, masked
from tailtower.config.values import kind_of
from tailtower.model.chat_page import SettingField, SettingKind, SettingsForm, WaitingEdit
from tailtower.model.errors import NotFoundError

# The platforms share one type, and each reads only some of it.
CONNECTION: dict[ChatPlatform, tuple[str, ...]] = {
    "dingtalk": ("client_id", "client_secret", "api_url", "card_template_id", "card_template_key"),
    "feishu": ("app_id", "app_secret", "api_url"),
    "telegram": ("token", "api_url"),
    "slack": ("token", "app_token", "api_url"),
    "discord": ("token", "api_url"),
    "cc_connect": (),
}
TABLES: dict[Key, tuple[str, ...]] = {
    ("messenger",): tuple(children(Messenger)),
    **{("chat", platform): ("enabled", *own, *GATE_SETTINGS) for platform, own in CONNECTION.items()},
    ("notify",): tuple(children(Notify)),
}
_KINDS: dict[type[inspect.Type], SettingKind] = {
    inspect.BoolType: "switch",
    inspect.IntType: "number",
    inspect.FloatType: "number",
    inspect.LiteralType: "choice",
    inspect.VarTupleType: "list",
}
_MARK_KEY = secrets.token_bytes(32)


def table_named(name: str) -> Key:
    if (table := tuple(name.split("."))) not in TABLES:
        raise NotFoundError(f"only these can be set from here: {', '.join(map(dotted, TABLES))}")
    return table


def values_in(config: Config, table: Key) -> dict[str, Any]:
    """A platform that has no table is switched off."""
    found = getattr(config, table[0])
    found = found.get(table[1], Chat(enabled=False)) if table[0] == "chat" else found
    return {name: getattr(found, name) for name in TABLES[table]}


def is_address(key: Key) -> bool:
    return bool((mark := mark_of(resolve(key)[1])) and mark.in_url)


def is_secret(key: Key) -> bool:
    return mark_of(resolve(key)[1]) is not None and not is_address(key)


def moves_keys(key: Key) -> bool:
    """Whether it decides where its table's secrets are sent."""
    return is_address(key) or key == ("messenger", "provider")


def waiting_in(table: Key, in_force: Config, in_file: Config) -> dict[str, Any]:
    held = values_in(in_force, table)
    return {name: value for name, value in values_in(in_file, table).items() if value != held[name]}


def mark_for(table: Key, waiting: dict[str, Any]) -> str:
    """Keyed, so that it tells nothing of a secret."""
    return hmac.new(_MARK_KEY, repr((table, waiting)).encode(), "sha256").hexdigest()


def forms(in_force: Config, in_file: Config) -> list[SettingsForm]:
    return [_form(table, in_force, in_file) for table in TABLES]


def _form(table: Key, in_force: Config, in_file: Config) -> SettingsForm:
    waiting = waiting_in(table, in_force, in_file)
    return SettingsForm(
        table=dotted(table),
        exists=table[0] != "chat" or table[1] in in_force.chat,
        fields=[_field((*table, name), value) for name, value in values_in(in_force, table).items()],
        waiting=[
            WaitingEdit(_field((*table, name), value), host_of(value) if value and is_address((*table, name)) else None)
            for name, value in waiting.items()
        ],
        mark=mark_for(table, waiting),
    )


def host_of(address: str) -> str | None:
    """The masked address alone could mislead: all before its last "@" is hidden."""
    try:
        parts = urlsplit(address)
    except ValueError:
        return None
    return parts.hostname if parts.scheme in ("http", "https") else None


def _field(key: Key, value: Any) -> SettingField:
    hint, secret = resolve(key)[1], is_secret(key)
    kind, is_list = kind_of(hint), isinstance(value, tuple)
    return SettingField(
        name=key[-1],
        kind="address" if is_address(key) else _KINDS.get(type(kind), "text"),
        secret=secret,
        is_set=value not in (None, "", ()),
        value=None if secret or is_list else masked(hint, value),
        items=list(value) if is_list and not secret else [],
        choices=[str(one) for one in _choices(hint)],
        optional=isinstance(inspect.type_info(hint), inspect.UnionType),
        moves_keys=moves_keys(key),
        variable=variables({}).get(key),
    )


def _choices(hint: Any) -> list[Any]:
    """In the schema's order."""
    return [one for part in get_args(hint) for one in ([part] if isinstance(part, str) else _choices(part))]
