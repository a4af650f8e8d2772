"""A server's privacy doors, kept in step with the saved config."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from msgspec.structs import replace

from tailtower.config.live import LiveConfig
from tailtower.config.public_url import telling_part
from tailtower.config.schema import Config
from tailtower.config.secrets import secret_values
from tailtower.model.fleet import NO_NAMES, MachineNames
from tailtower.model.text import PrivacyLevel
from tailtower.privacy.door import Door


class _Built(NamedTuple):
    reading: tuple[Config, str | None, MachineNames]
    door: Door


class Doors:
    """`flags` are the `[server]` keys given on the command line, and `tokens` the server's own."""

    def __init__(self, config: LiveConfig, flags: Mapping[str, Any], tokens: Sequence[str]) -> None:
        self._config, self._flags, self._tokens = config, flags, tokens
        self._public_url = replace(config.current.server, **flags).public_url
        self._built: dict[PrivacyLevel | None, _Built] = {}
        self.other_machines: Callable[[], MachineNames] = MachineNames

    def __call__(self, level: PrivacyLevel | None = None) -> Door:
        """At the page's level unless told. It stays the same object until the saved config or the fleet changes."""
        self._config.refresh()
        wanted = level or replace(self._config.current.server, **self._flags).level
        others = self.other_machines() if wanted == "stream" else NO_NAMES
        config, problem = self._config.current, self._config.privacy_problem
        reading = config, problem, others
        if level not in self._built or self._built[level].reading != reading:
            hidden = [*self._tokens, *secret_values(config)]
            if wanted == "stream" and self._public_url:
                hidden += filter(None, [telling_part(self._public_url)])
            self._built[level] = _Built(reading, Door(wanted, config.privacy, hidden, others, problem=problem))
        return self._built[level].door
