"""tailtower's own words are English or Chinese, by the locale."""

import contextlib
import locale
import os
from collections.abc import Iterator
from contextvars import ContextVar

_chosen: ContextVar[str | None] = ContextVar("language", default=None)


def locale_name() -> str:
    named = next(filter(None, map(os.environ.get, ("LC_ALL", "LC_MESSAGES", "LANG"))), None)
    # Windows sets none of these, and spells its locales out.
    return (named or locale.getlocale()[0] or "").lower()


@contextlib.contextmanager
def speaking(language: str) -> Iterator[None]:
    """For a reader whose language is not this process's."""
    before = _chosen.set(language)
    try:
        yield
    finally:
        _chosen.reset(before)


def is_chinese() -> bool:
    return (_chosen.get() or locale_name()).startswith(("zh", "chinese"))


def t(english: str, chinese: str) -> str:
    return chinese if is_chinese() else english
