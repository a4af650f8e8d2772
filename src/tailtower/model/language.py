"""tailtower's own words are English or Chinese, by the locale."""

import locale
import os


def locale_name() -> str:
    named = next(filter(None, map(os.environ.get, ("LC_ALL", "LC_MESSAGES", "LANG"))), None)
    # Windows sets none of these, and spells its locales out.
    return (named or locale.getlocale()[0] or "").lower()


def is_chinese() -> bool:
    return locale_name().startswith(("zh", "chinese"))


def t(english: str, chinese: str) -> str:
    return chinese if is_chinese() else english
