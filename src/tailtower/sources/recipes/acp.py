"""How an agent is started and steered over the Agent Client Protocol."""

from collections.abc import Callable, Mapping
from types import MappingProxyType
from typing import NamedTuple

from tailtower.config.folders import expanded
from tailtower.config.schema import Agent
from tailtower.model.events import Tier

_NONE: Mapping[str, str] = MappingProxyType({})


class Preset(NamedTuple):
    """A set of permissions. `mode` is set over ACP, and `variables` when the process starts."""

    id: str
    label: str
    tier: Tier | None
    mode: str | None = None
    variables: Mapping[str, str] = _NONE


class Narrowing(NamedTuple):
    """For a preset's `variable` that would replace the user's own rules, which the program prints given `arguments`.

    `fit` gets what was printed and the preset's value, and gives the value to use.
    """

    variable: str
    arguments: tuple[str, ...]
    fit: Callable[[bytes, str], str]


class Acp(NamedTuple):
    """The first preset is the default, and asks. `variables` are its vendor's, as names or globs.

    `options` are the flags behind the settings `profile` and `patch`, and `home` is the variable behind that setting,
    with its value if nothing sets it. With `keeps_preset`, a resumed session has the preset that is in its log.
    `tools` names its source's table of tools, as `module:NAME`. `shunned` are ids of options that approve once and
    also widen the mode. `helpers` are programs of its own that it starts during a call, and needs afterwards.
    """

    command: tuple[str, ...] = ()
    install: str | None = None
    variables: tuple[str, ...] = ()
    presets: tuple[Preset, ...] = ()
    options: Mapping[str, str] = _NONE
    home: str | None = None
    default_home: str | None = None
    keeps_preset: bool = False
    title_is_command: bool = False
    tools: str | None = None
    shunned: tuple[str, ...] = ()
    helpers: tuple[str, ...] = ()
    narrowing: Narrowing | None = None

    def fixed_variables(self, settings: Agent) -> dict[str, str]:
        home = {self.home: str(expanded(settings.home))} if self.home and settings.home else {}
        return {str(name): value for name, value in settings.env.items()} | home
