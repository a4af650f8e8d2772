"""What a person types into a chat, and what is written to one."""

from random import Random

from stress.fuzz.case import Case, require
from stress.fuzz.growth import require_linear
from stress.fuzz.mutate import TEXTS
from tailtower.chat.channels.slack import _as_typed
from tailtower.chat.codes import as_code, could_be_code
from tailtower.chat.markup.split import as_plain, split
from tailtower.chat.words import VERBS, first_and_rest, is_marked, parse, without_prefix
from tailtower.config.schema import Chat
from tailtower.model.chat import Code, Message, Mono, Quote, Strong, line
from tests.chat.test_markup import CLOSING, DIALECTS, PIECES, TAPPABLE, Phone, body

SHORT = [text for text in TEXTS if len(text) < 20]
TYPED = [*VERBS, *SHORT, *"/:：,，.。!！@<>|`ſK", "/ai", "yes", "no", "ABC234", "<http:", "@bot", *" " * 20]
WRITTEN = [*PIECES, *SHORT, "\r", "\x85", "\x0c", "\u200b", "\u00a0", "\n===\n", "\n    ", "\n<div>\n", "&#10;", "&#0;"]


def run_words(case: Case) -> None:
    dice = case.dice
    for _ in range(200):
        text = case.inputs["text"] = _mixed(TYPED, dice, 6)
        _hear(text)
        if word := parse(text, Chat()):
            require(text.strip().endswith(word.rest), "the rest is as it was typed", text)
            bare = text.strip(" \n.。!！").removeprefix("/").casefold()
            spellings = [spelling for spelling, verb in VERBS.items() if verb == word.verb]
            spellings += {"confirm": Chat().confirm_words, "cancel": Chat().cancel_words}.get(word.verb, ())
            require(bare.strip().removeprefix("/").startswith(tuple(spellings)), "only a word is a word", text)
    parts = case.inputs["parts"] = _mixed(TYPED, dice, 2), _mixed(TYPED, dice, 2), _mixed(TYPED, dice, 2)
    require_linear(_hear, parts, 40_000, f"hearing is linear: {parts[1]!r}")


def run_markup(case: Case) -> None:
    dice = case.dice
    name = dice.choice(sorted(DIALECTS))
    phone = Phone(*DIALECTS[name])
    if dice.random() < 0.03:
        parts = case.inputs["parts"] = _mixed(WRITTEN, dice, 2), _mixed(WRITTEN, dice, 2), _mixed(WRITTEN, dice, 2)
        block = dice.choice((lambda text: Quote("It said", text), Code, lambda text: line(Strong(text), Mono(text))))
        phone.dialect.limit = 1000  # Both lengths must need several parts.
        rule = f"writing is linear: {parts[1]!r}"
        require_linear(lambda text: split(Message([block(text)]), phone.dialect), parts, 12_000, rule)
        return
    said, code = case.inputs["texts"] = _mixed(WRITTEN, dice, dice.choice((8, 120))), _mixed(WRITTEN, dice, 30)
    quote = Quote("It said", said)
    screens = phone.show(quote, Code(code), CLOSING, limit=dice.randint(200, 900))
    own = [row.text for row in body(screens) if not (row.quoted or row.code)]
    require(own == ["It said", "To approve: approve ABC234"], f"{name}: no text leaves its quote", phone.parts)
    require(not any(TAPPABLE.search(screen.prose) for screen in screens), f"{name}: nothing is live", phone.parts)
    for part in phone.parts:
        require(phone.dialect.size(as_plain(part)) <= phone.dialect.limit, f"{name}: plain text fits too")


def _hear(text: str) -> None:
    text = without_prefix(text := _as_typed(text), Chat().prefix) or text
    parse(text, Chat())
    is_marked(text)
    could_be_code(as_code(first_and_rest(text)[0]))


def _mixed(pieces: list[str], dice: Random, most: int) -> str:
    return "".join(dice.choices(pieces, k=dice.randint(1, most)))
