"""One case of a target: its dice, its scratch home, and what it found."""

import contextlib
import random
import traceback
from collections.abc import Iterator
from pathlib import Path


class BrokenRuleError(Exception):
    """Its first argument names the rule, and the rest show how it was broken."""


class TooSlowError(BaseException):
    """No `Exception`, which a decoder would catch."""


class Case:
    def __init__(self, name: str, home: Path) -> None:
        self.dice, self.home = random.Random(name), home
        self.inputs: dict[str, object] = {}
        """Saved with a finding, beside the files in `home`."""
        self.findings: dict[str, str] = {}
        """Tracebacks, by a title that is the same for each case with that fault."""

    @contextlib.contextmanager
    def trying(self) -> Iterator[None]:
        """Notes a failure and goes on, so that one fault hides no other."""
        try:
            yield
        except (Exception, TooSlowError) as error:
            self.findings.setdefault(_title(error), "".join(traceback.format_exception(error)))


def require(holds: object, rule: str, *evidence: object) -> None:
    if not holds:
        raise BrokenRuleError(rule, *(repr(one)[:600] for one in evidence))


def require_same(one: object, other: object, rule: str) -> None:
    if one != other:
        left, right = repr(one), repr(other)
        at = next((at for at, pair in enumerate(zip(left, right, strict=False)) if pair[0] != pair[1]), 0)
        raise BrokenRuleError(rule, *(text[max(0, at - 150) : at + 150] for text in (left, right)))


def _title(error: BaseException) -> str:
    if isinstance(error, BrokenRuleError):
        return error.args[0]
    frames = traceback.extract_tb(error.__traceback__)
    last = next((one for one in reversed(frames) if "src/tailtower/" in Path(one.filename).as_posix()), frames[-1])
    return f"{type(error).__name__} in {last.name} ({'/'.join(Path(last.filename).parts[-2:])})"
