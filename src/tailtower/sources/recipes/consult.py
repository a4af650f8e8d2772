"""How an agent is asked one question in such a way that it changes nothing and keeps no session."""

from collections.abc import Callable, Mapping
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple


class Extras(NamedTuple):
    """What one run adds: arguments, variables that are set, and names of variables that are passed on."""

    arguments: tuple[str, ...] = ()
    variables: Mapping[str, str] = MappingProxyType({})
    passed: tuple[str, ...] = ()


class Consult(NamedTuple):
    """`command` reads a prompt from stdin and prints the answer, in an empty folder.

    `fork` are the further arguments that give it a copy of the session `{id}`. Only a `proven` agent is given
    excerpts: one whose real program a test has failed to make write. `prepare` gets a private folder that goes with
    the run, and the run's environment.
    """

    command: tuple[str, ...]
    fork: tuple[str, ...] = ()
    proven: bool = False
    prepare: Callable[[Path, Mapping[str, str]], Extras] | None = None
