import tomllib
from pathlib import Path

import pytest

from tailtower.chat.messenger.languages import NAMES, is_foreign, language_of
from tailtower.config.schema import Messenger

REPLIES = tomllib.loads(Path(__file__).with_name("replies.toml").read_text(encoding="utf-8"))


def test_the_figures_in_the_docs_hold():
    labelled = [(language, reply) for language, replies in REPLIES.items() for reply in replies]
    needless = [reply for language, reply in labelled if is_foreign(reply, language)]
    missed = [reply for language, reply in labelled for own in set(NAMES) - {language} if not is_foreign(reply, own)]
    assert (len(labelled), len(needless), len(missed)) == (120, 5, 13)


@pytest.mark.parametrize("language", NAMES)
def test_a_paragraph_is_foreign_to_all_but_its_own_language(language):
    assert [own for own in NAMES if not is_foreign(" ".join(REPLIES[language][-2:]), own)] == [language]


@pytest.mark.parametrize(
    "reply",
    ["", "42 ✅", "```sh\necho this is all code\n```", "`make test`", "src/app.py:12 getUser() MAX_SIZE --force"],
)
def test_code_and_identifiers_are_in_no_language(reply):
    assert not any(is_foreign(reply, own) for own in NAMES)


def test_an_eleventh_script_is_foreign_to_all():
    assert all(is_foreign("Όλες οι δοκιμές περνούν στο build.", own) for own in NAMES)


@pytest.mark.parametrize(
    ("locale", "language"),
    [("zh_CN.UTF-8", "zh"), ("pt_BR", "pt"), ("Chinese (Simplified)_China", "zh"), ("Estonian", "en"), ("C", "en")],
)
def test_the_language_is_the_locales_unless_set(monkeypatch, locale, language):
    monkeypatch.setenv("LANG", locale)
    assert (language_of(Messenger()), language_of(Messenger(language="ko"))) == (language, "ko")
