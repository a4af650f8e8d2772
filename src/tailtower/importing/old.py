"""Reads the other tools' files, so that one fault costs one value."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from tailtower.config.file import read_bytes, read_text
from tailtower.config.keys import ConfigError, dotted, folded
from tailtower.importing.report import Report
from tailtower.importing.salvage import BROKEN, is_broken, salvaged

T = TypeVar("T")
MOST_ITEMS = 2000
_EXPECTED = {str: "text", bool: "true or false", int: "a whole number", float: "a number"}
_NOT_TEXT = re.compile(r"[\x00\ud800-\udfff]")


class Old:
    """A table of an old file. It reports what is wrong with each value that is asked for, and remembers the asking."""

    def __init__(self, values: dict[str, Any], prefix: str, report: Report) -> None:
        self.values, self.report, self._prefix = values, report, prefix
        self._spelled = {folded(name): name for name in values}
        self._asked: set[str] = set()
        self._faulty: set[str] = set()
        self._inner: dict[str, Old] = {}

    def at(self, name: str = "") -> str:
        return self._prefix + dotted((name,)) if name else self._prefix.rstrip(".: ")

    def raw(self, name: str) -> Any:
        spelled = name if name in self.values else self._spelled.get(folded(name), name)
        self._asked.add(spelled)
        value = self.values.get(spelled)
        if is_broken(value):
            self.fault(name, f"is not valid TOML, at line {value[BROKEN]}")
            return None
        return value

    def fault(self, name: str, complaint: str, number: int | None = None) -> None:
        self._faulty.add(name)
        self.report.unreadable.append(f"{self.at(name)}{f', number {number},' if number else ''} {complaint}")

    def failed(self, *names: str) -> bool:
        return not self._faulty.isdisjoint(names)

    def get(self, name: str, kind: type[T]) -> T | None:
        if (value := self.raw(name)) is None:
            return None
        try:
            return _as(kind, value)
        except ValueError:
            self.fault(name, f"must be {_EXPECTED[kind]}")
            return None

    def text(self, name: str) -> str:
        return (self.get(name, str) or "").strip()

    def items(self, name: str) -> list[tuple[int, Any]]:
        """Numbered from one. A value on its own is a list of one."""
        value = self.raw(name)
        items = value if isinstance(value, list) else [] if value is None else [value]
        if len(items) > MOST_ITEMS:
            self.fault(name, f"has over {MOST_ITEMS} entries, and the rest were not read")
        return list(enumerate(items[:MOST_ITEMS], 1))

    def texts(self, name: str) -> list[str]:
        texts = []
        for number, item in self.items(name):
            try:
                texts.append(_as(str, item))
            except ValueError:
                self.fault(name, "must be text", number)
        return texts

    def table(self, name: str) -> "Old":
        if not isinstance(value := self.raw(name), dict | None):
            self.fault(name, "must be a table")
        return self._child(value if isinstance(value, dict) else {}, self.at(name))

    def tables(self, name: str, short: str | None = None) -> Iterator["Old"]:
        """With `short`, an entry that is no table stands for that key."""
        for number, item in self.items(name):
            if isinstance(item, dict) or short:
                yield self._child(item if isinstance(item, dict) else {str(short): item}, f"{self.at(name)}[{number}]")
            else:
                self.fault(name, "must be a table", number)

    def drop(self) -> None:
        """The report has said why none of it is imported."""
        self._asked.update(self.values)
        self._inner.clear()

    def name_the_rest(self) -> None:
        for name, value in self.values.items():
            if name in self._asked or value in (None, "", [], {}):
                continue
            if is_broken(value):  # Its "name" may be a secret that was pasted on a line of its own.
                self.report.unreadable.append(f"{self.at()}: line {value[BROKEN]} is not valid TOML")
            else:
                self.report.unused.append(self.at(name))
        for inner in self._inner.values():
            inner.name_the_rest()

    def _child(self, values: dict[str, Any], place: str) -> "Old":
        return self._inner.setdefault(place, Old(values, f"{place}.", self.report))


def read_old(path: Path, report: Report, *, is_toml: bool = False) -> Old | None:
    try:
        if not path.is_file():
            raise ConfigError(f"{path} is not a file that can be read")
        if is_toml:
            values, lost = salvaged(read_text(path) or "")
            report.unreadable += [f"{path.name}: {complaint}" for complaint in lost]
        else:
            values = json.loads(read_bytes(path) or b"")
        if not isinstance(values, dict):
            raise ConfigError(f"{path} must hold an object in braces")
    except ConfigError as error:
        report.unreadable.append(str(error))
    except json.JSONDecodeError as error:
        report.unreadable.append(f"{path}:{error.lineno}: this is not valid JSON: {error.msg}")
    except UnicodeError:
        report.unreadable.append(f"{path} is not UTF-8; save the file as UTF-8")
    except (RecursionError, ValueError, OSError):
        report.unreadable.append(f"{path} is out of reach, is nested too deeply, or holds too long a number")
    else:
        return Old(values, f"{path.name}: ", report)
    return None


def _as(kind: type[T], value: Any) -> T:
    if kind is str and type(value) is int:  # Many ids are numbers.
        value = str(value)
    if isinstance(value, str) and _NOT_TEXT.search(value):
        raise ValueError
    if isinstance(value, str) and kind is not str:
        value = value.strip().lower()
    try:
        return msgspec.convert(value, kind, strict=False)
    except msgspec.ValidationError:
        raise ValueError from None
