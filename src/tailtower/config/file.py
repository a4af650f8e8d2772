"""Reads the config file. No file means defaults; a file that cannot be used never does."""

import re
import tomllib
from pathlib import Path
from typing import Any

import msgspec

from tailtower.config.environment import apply_variables
from tailtower.config.folders import config_path
from tailtower.config.keys import ConfigError, Key, SettingError, not_a_setting
from tailtower.config.members import default_name
from tailtower.config.schema import Config
from tailtower.config.values import checked, valid

__all__ = [
    "ConfigError",
    "errors_in",
    "load_config",
    "located",
    "parse_config",
    "read_bytes",
    "read_text",
    "table_of",
    "unknown_name",
]

MAX_BYTES = 1_000_000
# tomllib's time and memory grow with the square of a dotted key's length. No setting has more than three parts.
OVERLONG_KEY = re.compile(r"""^[ \t\[]*+(?:(?:[\w-]++|"[^"\n]*+"|'[^'\n]*+')[ \t]*+\.[ \t]*+){100}""", re.MULTILINE)
BOM = "\ufeff"


def load_config() -> Config:
    path = config_path()
    return parse_config(read_text(path) or "", path)


def read_bytes(path: Path) -> bytes | None:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except FileNotFoundError:
        if any(part.is_symlink() and not part.exists() for part in (path, *path.parents)):
            raise ConfigError(f"{path} lies behind a link that leads nowhere") from None
        return None
    except OSError as error:
        raise ConfigError(f"{path} cannot be read: {error.strerror}") from None
    if len(data) > MAX_BYTES:
        raise ConfigError(f"{path} is over the limit of 1 MB")
    return data


def read_text(path: Path) -> str | None:
    """The file as it was saved, BOM and line endings included, or None if there is none."""
    if (data := read_bytes(path)) is None:
        return None
    try:
        return data.decode()
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise ConfigError(f"{path}:{line}: this is not UTF-8; save the file as UTF-8") from None


def parse_config(text: str, path: Path) -> Config:
    table = table_of(text, path)
    apply_variables(table)
    if (fleet := table.get("fleet", {})).get("url") and "name" not in fleet:
        fleet["name"] = default_name()
    return msgspec.convert(table, Config)


def table_of(text: str, path: Path) -> dict[str, Any]:
    """What the file itself sets, in the schema's spelling."""
    try:
        table: dict[str, Any] = valid(_toml(text, path), Config, ())
    except SettingError as error:
        raise ConfigError(located(error, text, path)) from None
    return table


def errors_in(text: str, path: Path) -> list[SettingError]:
    errors: list[SettingError] = []
    checked(_toml(text, path), Config, (), errors)
    return errors


def located(error: SettingError, text: str, path: Path) -> str:
    line = _line_of(error.key, text)
    return f"{path}:{line}: {error}" if line else f"{path}: {error}"


def unknown_name(key: Key, names: list[str]) -> ConfigError:
    """For a table whose valid names only the package that uses it knows."""
    path = config_path()
    return ConfigError(located(not_a_setting(key, names), read_text(path) or "", path))


def _toml(text: str, path: Path) -> dict[str, Any]:
    text = text.removeprefix(BOM)
    try:
        if OVERLONG_KEY.search(text):
            raise RecursionError
        return tomllib.loads(text)
    except RecursionError:
        raise ConfigError(f"{path} is nested too deeply") from None
    except ValueError as error:
        cause, _, place = str(error).partition(" (at ")
        line = int(place.split()[1].rstrip(",")) if place.startswith("line") else text.rstrip().count("\n") + 1
        if re.search(r"[^\S\x00-\x7f]", text.split("\n")[line - 1]):
            cause += "; the line holds a no-break or full-width space"
        elif cause == "Invalid value":
            cause += "; text needs straight quotes, and true and false are in lower case"
        elif cause.startswith(("Unescaped", "Invalid hex")):
            cause += "; put a Windows path or a pattern in 'single quotes'"
        raise ConfigError(f"{path}:{line}: this is not valid TOML: {cause}") from None


def _line_of(key: Key, text: str) -> int | None:
    """tomllib keeps no positions, so each key of this name gets its line's number, and the text is parsed again."""
    name = re.compile(rf"""(?:^|(?<=[\s\[{{,."'])){re.escape(key[-1])}(?=["']?[ \t]*[.=\]])""")
    lines = enumerate(text.removeprefix(BOM).split("\n"), 1)
    try:
        table = tomllib.loads("\n".join(name.sub(rf"\g<0>--{number}", line) for number, line in lines))
        for part in key[:-1]:
            table = table[part]
    except (ValueError, KeyError):
        return None
    tagged = (found.rpartition("--") for found in table)
    return next((int(number) for stem, _, number in tagged if stem == key[-1] and number.isdecimal()), None)
