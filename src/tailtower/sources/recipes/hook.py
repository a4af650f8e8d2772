"""An agent that runs a command of the user's choice whenever it asks for permission."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from tailtower.model.requests import Request
from tailtower.sources.source import Surroundings


class Asking(NamedTuple):
    """One run of the hook. `log` is the session's file, and `target` the call's, as its decoder gives it.

    The rest make what the hook prints. `answer` takes the chosen words for each question.
    """

    request: Request
    log: str
    target: str
    approve: Callable[[], Any]
    reject: Callable[[str], Any]
    answer: Callable[[list[list[str]]], Any]


class Exemptions(NamedTuple):
    """When the agent would wait for the hook and show no dialog meanwhile, so that the hook must leave at once.

    That is when its input has one of `fields`, or one of `variables` begins with the given text.
    """

    fields: tuple[str, ...]
    variables: dict[str, str]


class HookRecipe(NamedTuple):
    """In its settings, `hooks.<event>` lists groups, and each group's `hooks` lists commands.

    `switch` is the setting that turns all hooks off. `read` takes the hook's input, and may raise ValueError.
    """

    settings: Callable[[Surroundings], Path]
    event: str
    switch: str
    exemptions: Exemptions
    read: Callable[[bytes], Asking]
