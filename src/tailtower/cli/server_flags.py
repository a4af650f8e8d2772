"""The flags of `serve` and `demo`, which can be read without the parser."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Annotated

from msgspec import Meta

from tailtower.cli import log_to_stderr
from tailtower.cli.quick import arguments_for
from tailtower.model.errors import TailtowerError
from tailtower.model.text import PrivacyLevel

LAST_PORT = 65535


@dataclass(frozen=True, kw_only=True)
class ServerFlags:
    port: Annotated[int, Meta(ge=0, le=LAST_PORT)] | None = None
    no_open: bool = False
    no_stream_mode: bool = False
    redact: PrivacyLevel | None = None
    allow_control: bool = False
    public_url: str | None = None
    replace: bool = False

    def settings(self) -> dict[str, object]:
        level = self.redact or ("secrets" if self.no_stream_mode else None)
        given = {
            "port": self.port,
            "open": False if self.no_open else None,
            "redact": level,
            "allow_control": self.allow_control or None,
            "public_url": None if self.public_url is None else _origin(self.public_url),
        }
        return {key: value for key, value in given.items() if value is not None}


def run_server(flags: ServerFlags, demo: bool = False) -> None:
    from tailtower.app.start import start

    log_to_stderr()
    start(flags.settings(), replace=flags.replace, demo=demo)


def quick(words: list[str]) -> Callable[[], None] | None:
    given = arguments_for(ServerFlags, words)
    return None if given is None else partial(run_server, ServerFlags(**given.kwargs))


def _origin(typed: str) -> str:
    from tailtower.config.public_url import SAME, origin_of

    try:
        return SAME if typed.strip().lower() == SAME else origin_of(typed)
    except ValueError as error:
        raise TailtowerError(f"--public-url {error}") from None
