"""What a server in the background puts in its log. All is left out but what is known to quote nobody."""

import contextlib
import errno
import logging
import os
import sqlite3
import traceback
from collections.abc import Callable
from pathlib import PurePath

import msgspec

from tailtower.config.file import load_config
from tailtower.config.keys import ConfigError
from tailtower.config.schema import Config
from tailtower.config.secrets import secret_values
from tailtower.model.errors import OwnWords, Quoting, TailtowerError
from tailtower.model.plain import plain_line
from tailtower.privacy.door import Door

LONGEST_TEXT = 2000
FRAMES = 8
LEFT_OUT = "…"
# These hear from no agent, chat platform or model, so their errors cannot quote one.
UNSPOKEN_TO = ("tailtower.config.", "tailtower.store.", "tailtower.app.port")


class Report(msgspec.Struct, omit_defaults=True):
    """`serving` is the pid of a server that has taken its port."""

    text: str
    serving: int | None = None
    is_fatal: bool = False


class Reporter(logging.Handler):
    def __init__(self, send: Callable[[Report], None]) -> None:
        super().__init__(logging.WARNING)
        self._send = send
        self._config, self._secrets = Config(), set[str]()
        self._door = Door("secrets", self._config.privacy)
        self._follow_config()

    def emit(self, record: logging.LogRecord) -> None:
        with contextlib.suppress(Exception):  # logging's own complaint would print the arguments.
            self.report(words_of(record))

    def report(self, text: str, *, is_fatal: bool = False) -> None:
        self._follow_config()
        masked = self._door.mask(text)
        self._send(Report(plain_line(masked)[:LONGEST_TEXT], is_fatal=is_fatal))

    def _follow_config(self) -> None:
        """A secret that has left the file may be in use until a restart."""
        with contextlib.suppress(TailtowerError):
            if (config := load_config()) != self._config:
                self._secrets.update(secret_values(config))
                self._config, self._door = config, Door("secrets", config.privacy, self._secrets)


def words_of(record: logging.LogRecord) -> str:
    """Our own records have a fixed wording. Another library's may hold a URL with a token, or a whole message."""
    place = f"({record.filename}:{record.lineno})"
    if record.name.startswith("tailtower."):
        given = tuple(map(_argument, record.args)) if isinstance(record.args, tuple) else ()
        text = str(record.msg) % given + f" {place}" * (LEFT_OUT in given)
    else:
        text = f"{record.levelname.lower()} from {record.name} {place}"
    error = record.exc_info[1] if record.exc_info else None
    return f"{text}: {trace_of(error)}" if error else text


def _argument(given: object) -> object:
    if isinstance(given, BaseException):
        return cause_of(given)
    return given if isinstance(given, OwnWords | int | float) else LEFT_OUT


def cause_of(error: BaseException) -> str:
    if isinstance(error, OSError) and error.errno and error.errno in errno.errorcode:
        return os.strerror(error.errno)
    if isinstance(error, ConfigError | sqlite3.OperationalError):
        return str(error)
    if error.args and isinstance(said := error.args[0], OwnWords | Quoting):
        return said.own if isinstance(said, Quoting) else said
    if isinstance(error, TailtowerError) and (frames := list(traceback.walk_tb(error.__traceback__))):
        raiser = frames[-1][0]
        # A message that stands whole in the source has nothing filled in.
        if str(error) in raiser.f_code.co_consts or raiser.f_globals["__name__"].startswith(UNSPOKEN_TO):
            return str(error)
    return trace_of(error)


def trace_of(error: BaseException) -> str:
    """Its type and where it was raised, innermost first, without its message."""
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    frames = [(frame.f_code, line) for frame, line in traceback.walk_tb(error.__traceback__)][::-1][:FRAMES]
    places = (f"{'/'.join(PurePath(code.co_filename).parts[-2:])}:{line}" for code, line in frames)
    return f"{type(error).__name__} at {' < '.join(places) or 'an unknown place'}"
