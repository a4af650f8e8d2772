"""How an agent is started and steered over the Agent Client Protocol."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import NamedTuple

from tailtower.model.events import Tier

_NONE: Mapping[str, str] = MappingProxyType({})


class Preset(NamedTuple):
    """A set of permissions. `mode` is set over ACP, and `variables` when the process starts."""

    id: str
    label: str
    tier: Tier | None
    mode: str | None = None
    variables: Mapping[str, str] = _NONE


class Acp(NamedTuple):
    """The first preset is the default, and asks. `variables` are its vendor's, as names or globs.

    `options` are the flags behind the settings `profile` and `patch`, and `home` is the variable behind that setting,
    with its value if nothing sets it. With `keeps_preset`, a resumed session has the preset that is in its log.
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
