"""What the old files hold, in tailtower's terms, before it meets the user's own settings."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from tailtower.config.keys import Key, SettingError, resolve
from tailtower.config.values import valid
from tailtower.importing.report import Report


class Bundle(NamedTuple):
    """Settings of one table that only make sense together, such as a key and the address that it is sent to.

    If the user has set one of the `deciding` ones otherwise, neither those nor the `following` ones are imported.
    """

    table: Key
    deciding: tuple[str, ...]
    following: tuple[str, ...]


@dataclass
class Findings:
    report: Report
    settings: dict[Key, Any] = field(default_factory=dict)
    bundles: list[Bundle] = field(default_factory=list)
    nicknames: dict[str, str] = field(default_factory=dict)
    bridged: dict[str, dict[str, Any]] = field(default_factory=dict)

    def offer(self, key: Key, value: Any, origin: str) -> bool:
        """False if the setting cannot take the value. An empty one is no value."""
        if value in (None, "", []):
            return True
        key, hint = resolve(key)
        try:
            value = valid(value, hint, key)
        except SettingError as error:
            self.report.unreadable.append(f"{origin}: {error}")
            return False
        if is_merged(key, value):
            self.settings[key] = tuple(dict.fromkeys([*self.settings.get(key, ()), *value]))
        else:
            self.settings.setdefault(key, value)
        return True


def is_merged(key: Key, value: Any) -> bool:
    """A command is a list too, but two of them do not make one."""
    return isinstance(value, tuple) and key[::2] != ("agents", "command")
