"""What the server tells the keeper, for its log. A text gets there only if it is known to quote nobody."""

import contextlib
import logging
import re
import sqlite3
import traceback
from collections.abc import Callable
from pathlib import PurePath

import msgspec

from tailtower.config.file import load_config
from tailtower.config.schema import Config
from tailtower.config.secrets import secret_values
from tailtower.model.errors import AgentError, TailtowerError
from tailtower.model.plain import plain_line
from tailtower.privacy.door import Door

LONGEST_TEXT = 2000
FRAMES = 8
# How tailtower's own errors pass on the words of a chat platform, of cc-connect and of an agent's daemon.
QUOTATION = re.compile(r"( says| exited with -?\d+|daemon refused \S+): .*", re.DOTALL)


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
        masked = self._door.mask(QUOTATION.sub(r"\1 (its words are left out)", text))
        self._send(Report(plain_line(masked)[:LONGEST_TEXT], is_fatal=is_fatal))

    def _follow_config(self) -> None:
        """A secret that has left the file may be in use until a restart."""
        with contextlib.suppress(TailtowerError):
            if (config := load_config()) != self._config:
                self._secrets.update(secret_values(config))
                self._config, self._door = config, Door("secrets", config.privacy, self._secrets)


def words_of(record: logging.LogRecord) -> str:
    """Of another library's record, only its place: its words may hold a URL with a token, or a whole message."""
    if record.name.startswith("tailtower."):
        given = record.args if isinstance(record.args, tuple) else ()
        text = str(record.msg) % tuple(cause_of(one) if isinstance(one, BaseException) else one for one in given)
    else:
        text = f"{record.levelname.lower()} from {record.name} ({record.filename}:{record.lineno})"
    error = record.exc_info[1] if record.exc_info else None
    return f"{text}: {trace_of(error)}" if error else text


def cause_of(error: BaseException) -> str:
    if isinstance(error, TailtowerError | sqlite3.OperationalError) and not isinstance(error, AgentError):
        return str(error)
    return error.strerror if isinstance(error, OSError) and error.strerror else type(error).__name__


def trace_of(error: BaseException) -> str:
    """Its type and where it was raised, innermost first, without its message."""
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    frames = [(frame.f_code, line) for frame, line in traceback.walk_tb(error.__traceback__)][::-1][:FRAMES]
    places = (f"{'/'.join(PurePath(code.co_filename).parts[-2:])}:{line}" for code, line in frames)
    return f"{type(error).__name__} at {' < '.join(places) or 'an unknown place'}"
