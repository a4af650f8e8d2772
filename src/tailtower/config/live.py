"""Settings that follow the file while a server runs."""

import os
import re
from collections.abc import Callable, Mapping
from time import monotonic
from typing import Any, get_args

from tailtower.config.file import ConfigError, parse_config, read_text
from tailtower.config.folders import config_path
from tailtower.config.keys import Key, dotted, values_of, with_values
from tailtower.config.rights import without_new_rights
from tailtower.config.schema import Config
from tailtower.model.text import PrivacyLevel

# Half of a file that is being saved is often valid TOML. What a reading takes away must stay away this long.
SETTLE_SECONDS = 1.0
STRICTEST_FIRST = get_args(PrivacyLevel)

_COMMENT_LINE = re.compile(r"^[ \t]*#.*", re.MULTILINE)
_TABLE_START = re.compile(r"^(?=[ \t]*\[[^=\n]*$)", re.MULTILINE)
_PRIVACY_WORD = re.compile(r"priva|literal|pattern", re.IGNORECASE)


class LiveConfig:
    """`current` is the last good settings. `problem` says why they differ from the file, if they do.

    `privacy_problem` is set while a broken file holds a privacy setting that the last good one lacked.
    """

    def __init__(self, clock: Callable[[], float] = monotonic) -> None:
        self._path = config_path()
        self._clock = clock
        self._signature = self._stat()
        self._text = read_text(self._path)
        self._changed_at = clock() if self._signature else None
        self.current: Config = parse_config(self._text or "", self._path)
        self.listeners: list[Callable[[], None]] = []
        """Each is called after `current` has changed."""
        self.problem: str | None = None
        self.privacy_problem: str | None = None
        self.in_file = self.current
        """What the file last said, with the edits that still wait."""
        self._last_good = self._text, self.in_file

    def refresh(self) -> bool:
        """Whether `current` or `problem` changed. Once the file is at rest this costs one `stat`."""
        signature, now = self._stat(), self._clock()
        if signature != self._signature:
            self._signature, self._changed_at = signature, now
        if self._changed_at is None:
            return False
        before = self.current, self.problem
        try:
            self._read(now)
        except ConfigError as error:
            self.problem = f"{error} (the last good settings stay in force)"
            self.privacy_problem = None
            if _privacy_lines(self._text) - _privacy_lines(self._last_good[0]):
                cause = str(error).replace(str(self._path), self._path.name)
                self.privacy_problem = f"{cause}. Nothing is shown until that is mended."
        if now - self._changed_at >= SETTLE_SECONDS:
            self._changed_at = None
        for listener in self.listeners if self.current != before[0] else ():
            listener()
        return (self.current, self.problem) != before

    def grant(self, values: Mapping[Key, Any]) -> None:
        """Puts these values of the file in force, for someone with control rights. Other edits still wait."""
        self.in_file = with_values(self.in_file, values)
        self.current = without_new_rights(self.in_file, with_values(self.current, values))
        self._changed_at = self._clock()
        for listener in self.listeners:
            listener()
        self.refresh()

    def _read(self, now: float) -> None:
        # Read again until it settles: two saves within one tick of the file system's clock look alike to `stat`.
        text = read_text(self._path)
        if text != self._text:
            self._text, self._changed_at = text, now
        if (text, self.in_file) == self._last_good and not self.problem:
            return
        settled = self._changed_at is None or now - self._changed_at >= SETTLE_SECONDS
        wanted = parse_config(text or "", self._path)
        if _takes_away(wanted, self.in_file):
            if not settled:
                return
            if not text:
                raise ConfigError(f"{self._path} is {'gone' if text is None else 'empty'}")
        self.in_file, self._last_good, self.privacy_problem = wanted, (text, wanted), None
        self.current = without_new_rights(wanted, self.current)
        in_force = values_of(self.current)
        waiting = dict.fromkeys(
            dotted(key[:2]) for key, value in values_of(wanted).items() if key not in in_force or in_force[key] != value
        )
        self.problem = f"A change that allows more waits for a restart: {', '.join(waiting)}" if waiting else None

    def _stat(self) -> tuple[int, ...] | None:
        try:
            stat = os.stat(self._path)
        except OSError:
            return None
        return stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns


def _privacy_lines(text: str | None) -> set[str]:
    """Those of tables that speak of privacy. It goes by words, since the text may not parse."""
    uncommented = _COMMENT_LINE.sub("", text or "")
    tables = filter(_PRIVACY_WORD.search, _TABLE_START.split(uncommented))
    return {line.strip() for table in tables for line in table.split("\n") if not _TABLE_START.match(line)} - {""}


def _takes_away(new: Config, old: Config) -> bool:
    """Whether `new` lowers the privacy level, or lacks a setting or an item of a list that `old` has."""
    if STRICTEST_FIRST.index(new.server.level) > STRICTEST_FIRST.index(old.server.level):
        return True
    defaults, values = values_of(Config()), values_of(new)
    return any(_is_lost(was, values.get(key), defaults.get(key)) for key, was in values_of(old).items())


def _is_lost(was: Any, now: Any, default: Any) -> bool:
    if isinstance(was, tuple):
        return not set(was) <= set(now or ())
    return bool(now != was and now == default)
