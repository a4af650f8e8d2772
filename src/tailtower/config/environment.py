"""Settings from TAILTOWER_<TABLE>_<KEY> variables."""

import contextlib
import os
import re
from collections.abc import Iterator
from typing import Any, get_args

from tailtower.config.keys import ConfigError, Key, SettingError, children, is_named, resolve, table_for
from tailtower.config.schema import Config
from tailtower.config.values import from_text, valid

PREFIX = "TAILTOWER_"


def variables(table: dict[str, Any]) -> dict[Key, str]:
    """The variable that overrides each key. `table` supplies names that a variable cannot spell, such as `gpt-5.1`."""
    found: dict[Key, str] = {("server", "port"): "PORT"} if os.environ.get("PORT") else {}
    for variable, text in os.environ.items():
        section, _, rest = variable.removeprefix(PREFIX).lower().partition("_")
        if text and variable.startswith(PREFIX) and rest and section in children(Config):
            with _blaming(variable):
                found[resolve(_key(section, rest, table))[0]] = variable
    return found


def apply_variables(table: dict[str, Any]) -> None:
    found = variables(table)
    for key, variable in found.items():
        with _blaming(variable):
            table_for(key, table)[key[-1]] = from_text(os.environ[variable], key)
    # Only now can a table be seen to lack a setting that it needs.
    for key, variable in found.items():
        with _blaming(variable):
            valid(table[key[0]], children(Config)[key[0]], key[:1])


@contextlib.contextmanager
def _blaming(variable: str) -> Iterator[None]:
    try:
        yield
    except SettingError as error:
        raise ConfigError(f"The variable {variable}: {error}") from None


def _key(section: str, rest: str, table: dict[str, Any]) -> Key:
    hint = children(Config)[section]
    if not is_named(hint):
        return section, rest
    endings = [name for name in children(get_args(hint)[1]) if rest.endswith(f"_{name}")]
    setting = max(endings, key=len, default=rest.rpartition("_")[2])
    entry = rest.removesuffix(f"_{setting}")
    spellings = {re.sub(r"\W", "_", name): name for name in table.get(section, ())}
    return section, spellings.get(entry, entry), setting
