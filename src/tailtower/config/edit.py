"""Changes the config file, keeping its comments, its BOM and its line endings."""

import contextlib
import tomllib
from collections.abc import Callable, Mapping, MutableMapping
from functools import reduce
from pathlib import Path
from typing import Any

import tomlkit
from filelock import FileLock
from tomlkit.exceptions import TOMLKitError

from tailtower.config.file import BOM, MAX_BYTES, errors_in, located, read_text
from tailtower.config.folders import cache_dir, config_path, private_dir, write_private
from tailtower.config.keys import ConfigError, Key, dotted, folded, resolve
from tailtower.config.values import from_text

Document = MutableMapping[str, Any]
# Edits a document. With the flag, new tables are written inline.
Change = Callable[[Document, bool], None]
DEFAULT_FILE = Path(__file__).with_name("default.toml")


class Appended(list[str]):
    """For `set_values`: entries to put at the end of a list, which keeps the comments inside it."""


def parse_key(text: str) -> Key:
    """Splits a dotted key as TOML does. A part may hold "/" or ":" unquoted, since model names do."""
    if not {'"', "'"} & set(text):
        parts = [part.strip() for part in text.split(".")]
    else:
        parts = []
        try:
            table = tomllib.loads(f"{text} = 0")
        except ValueError:
            table = {}
        while isinstance(table, dict) and len(table) == 1:
            name, table = table.popitem()
            parts.append(name)
    if not parts or not all(part and part.isprintable() and "=" not in part for part in parts):
        raise ConfigError("""A key looks like server.port or, with a dot in a name, prices."gpt-5.1".input""")
    return tuple(parts)


def write_default(*, force: bool) -> None:
    path = config_path()
    if (path.exists() or path.is_symlink()) and not force:
        raise ConfigError(f"{path} exists; add --force to replace it")
    _write(path, DEFAULT_FILE.read_text("utf-8"))


def set_value(key: Key, text: str) -> str | None:
    """Returns what else is still wrong with the file, if anything."""
    key = resolve(key)[0]
    return _edit(_setting(key, from_text(text, key)))


def remove_value(key: Key) -> str | None:
    """Also removes a key that the schema lacks. Returns what else is still wrong with the file, if anything."""
    return _edit(_removing(key, must_exist=True))


def set_values(values: Mapping[Key, Any]) -> None:
    """All in one step. They are checked already, and None removes a setting."""
    _edit(*(_removing(key) if value is None else _setting(key, value) for key, value in values.items()))


def _setting(key: Key, value: Any) -> Change:
    def change(table: Document, inline: bool) -> None:
        for depth in range(1, len(key) + 1):
            name = _spelling(table, key[:depth]) or key[depth - 1]
            if depth == len(key) or not isinstance(table.get(name), MutableMapping):
                break
            table = table[name]
        new = list(value) if isinstance(value, Appended) else value
        if isinstance(value, Appended) and depth == len(key) and isinstance(table.get(name), list):
            table[name].extend(new)
            return
        for inner in reversed(key[depth:]):
            new = {inner: new}
        table[name] = _inline(new) if inline else new

    return change


def _removing(key: Key, *, must_exist: bool = False) -> Change:
    def change(table: Document, inline: bool) -> None:
        for depth in range(1, len(key) + 1):
            spelled = _spelling(table, key[:depth]) if isinstance(table, MutableMapping) else None
            if spelled is None:
                if must_exist:
                    raise ConfigError(f"{dotted(resolve(key)[0])} is not set in {config_path()}")
                return
            if depth == len(key):
                del table[spelled]
            else:
                table = table[spelled]

    return change


def _spelling(table: Document, key: Key) -> str | None:
    """How the file spells the last part of `key`."""
    same = str.lower if len(key) == 2 and folded(key[0]) in ("prices", "sources", "agents") else folded
    return key[-1] if key[-1] in table else next((name for name in table if same(name) == same(key[-1])), None)


def _edit(*changes: Change) -> str | None:
    path = config_path()
    with FileLock(private_dir(cache_dir()) / "config.lock", mode=0o600):
        old = read_text(path)
        if old is None:
            old = DEFAULT_FILE.read_text("utf-8")
        known = {str(error) for error in errors_in(old, path)}
        # A file of no bytes would look to a running server like a save that failed.
        new = _all_changed(old.removeprefix(BOM).replace("\r\n", "\n"), changes) or "\n"
        new = BOM * old.startswith(BOM) + (new.replace("\n", "\r\n") if "\r\n" in old else new)
        if len(new.encode()) > MAX_BYTES:
            raise ConfigError(f"{path} would be over the limit of 1 MB")
        errors = errors_in(new, path)
        # A file with several faults is mended one at a time, so only a new fault stops the edit.
        if fresh := [error for error in errors if str(error) not in known]:
            raise fresh[0]
        _write(path, new)
    return located(errors[0], new, path) if errors else None


def _all_changed(text: str, changes: tuple[Change, ...]) -> str:
    """Parsing is the slow part, so they are first tried together."""

    def together(table: Document, inline: bool) -> None:
        for change in changes:
            change(table, inline)

    try:
        return _changed(text, together, styles=(False,))
    except ConfigError:
        return reduce(_changed, changes, text)


def _changed(text: str, change: Change, styles: tuple[bool, ...] = (False, True)) -> str:
    """Among dotted keys, tomlkit can put a header that captures the lines below it, so the result is checked."""
    expected = tomllib.loads(text)
    change(expected, False)
    for inline in styles:
        with contextlib.suppress(ValueError, TOMLKitError):
            document = tomlkit.parse(text)
            change(document, inline)
            if _flat(tomllib.loads(result := document.as_string())) == _flat(expected):
                return result
    raise ConfigError(f"{config_path()} is laid out in a way that this edit would spoil; make it by hand")


def leaves(value: Any, key: Key = ()) -> dict[Key, Any]:
    if not isinstance(value, dict):
        return {key: value}
    return {found: leaf for name, inner in value.items() for found, leaf in leaves(inner, (*key, name)).items()}


def _flat(table: Document) -> dict[Key, str]:
    return {key: repr(list(value) if isinstance(value, tuple) else value) for key, value in leaves(table).items()}


def _inline(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    table = tomlkit.inline_table()
    table.update({name: _inline(inner) for name, inner in value.items()})
    return table


def _write(path: Path, text: str) -> None:
    try:
        write_private(path, text.encode())
    except OSError as error:
        raise ConfigError(f"{path} cannot be written: {error.strerror}") from None
