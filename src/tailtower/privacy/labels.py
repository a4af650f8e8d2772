"""Finds values that a name beside them calls secret."""

from collections.abc import Iterator
from typing import NamedTuple

from tailtower.privacy import syntax, values
from tailtower.privacy.looks import SAMPLE, is_jumble, is_placeholder, is_scramble
from tailtower.privacy.names import Claim, claim_of
from tailtower.privacy.rule import Span, compiled

LONGEST_ELEMENT = 4096


class Label(NamedTuple):
    """`form` names the group of `syntax.SEPARATOR` that `separator` matched."""

    start: int
    name: str
    claim: Claim
    separator: bytes
    form: str | None

    @property
    def is_flag(self) -> bool:
        return self.name.startswith("-")

    @property
    def is_setting(self) -> bool:
        """After a flag, an environment variable or a Chinese word stands data, seldom code."""
        return self.is_flag or not self.name.isascii() or (self.name.isupper() and self.separator == b"=")

    @property
    def in_program(self) -> bool:
        return b"= " in self.separator

    @property
    def is_loose(self) -> bool:
        """Next to each other in a sentence or a list, a name and a word prove little."""
        return self.form in ("told", "compared") or (self.form == "spaced" and not self.is_flag)


def labelled_values(data: bytes) -> Iterator[Span]:
    search, position = compiled(syntax.CANDIDATE).search, 0
    while found := search(data, position):
        start = found.start()
        written = syntax.NAME.match(data, start)
        assert written
        position = max(written.end(), start + 1)
        name = written[0][-80:].decode(errors="replace")
        # The letter of an escaped line break or tab is not part of the name.
        if data[start - 1 : start] == b"\\" and name.startswith(("n", "t")) and claim_of(name[1:]):
            start, name = start + 1, name[1:]
        if not (claim := claim_of(name)) or (claim is Claim.MAYBE and syntax.SESSION_UUID.match(data, start)):
            continue
        if not (separator := syntax.SEPARATOR.match(data, position)):
            continue
        if claim is Claim.MAYBE and not syntax.LONG_VALUE.match(data, separator.end()):
            continue
        label = Label(start, name, claim, separator[0], separator.lastgroup)
        if span := widened(data, separator.end(), label, value_at(data, separator.end(), label)):
            yield span
            position = span[1]
            while b"[" in data[separator.end() : span[0]] and (item := syntax.NEXT_ITEM.match(data, position)):
                yield item.span(1)
                position = item.end()


def value_at(data: bytes, start: int, label: Label) -> Span | None:
    if label.form == "element" or label.separator.endswith((b"<string>", b"<value>")):
        end = data.find(b"]]>" if label.separator.endswith(b"[") else b"<", start, start + LONGEST_ELEMENT + 1)
        return (start, end) if end > 0 and values.is_secret_literal(label.claim, data[start:end]) else None
    if quote := syntax.OPEN_QUOTE.match(data, start):
        return quoted_value(data, quote.end(), quote[1], label)
    if label.form == "compared":
        return None
    if label.claim > Claim.MAYBE and (block := syntax.BLOCK.match(data, start)):
        return block.end(), syntax.block_end(data, block)
    return bare_value(data, start, label)


def widened(data: bytes, start: int, label: Label, span: Span | None) -> Span | None:
    """A generated password's signs can pass for code, or for the end of a value. Then all of the word goes."""
    if label.claim is Claim.MAYBE or label.form in ("element", "compared"):
        return span
    word = syntax.whole_word(data, start)
    end = start + len(word)
    if (span and span[1] >= end) or not syntax.SIGN.search(word) or is_placeholder(word):
        return span
    # It takes less if the word starts with a secret, or stands where code seldom does.
    return (start, end) if is_scramble(word, 0.3 if span or label.is_setting else 0.4) else span


def quoted_value(data: bytes, start: int, quote: bytes, label: Label) -> Span | None:
    value = data[start : syntax.closing(data, start, quote, start + SAMPLE)]
    # In `"token: " + x` the quote closes a string.
    if syntax.AFTER_STRING.match(value) and (b" " in value or not is_scramble(value)):
        return None
    if not values.is_secret_literal(label.claim, value) or values.repeats_name(label.name, value):
        return None
    told = label.form == "told" or (label.form == "spaced" and not label.name[1:].islower())
    if label.is_loose and not values.is_beyond_doubt(label.claim, value, told=told):
        return None
    return start, syntax.closing(data, start, quote, len(data))


def bare_value(data: bytes, start: int, label: Label) -> Span | None:
    alone = not label.is_loose and syntax.starts_line(data, label.start)
    words = syntax.WORDS.match(data, start) if alone and label.claim is Claim.PASSWORD else None
    # After a variable, three words can still be a value and a command: `PGPASSWORD=x psql shop`.
    if words and words[0].count(b" ") > 1 + label.name.isupper() and values.PLAIN_WORDS.isdisjoint(words[0].split()):
        return words.span()
    sample = (syntax.ALONE_SAMPLE if alone else syntax.BARE_SAMPLE).match(data, start)
    if not sample or not is_secret_bare(data, sample[0], sample.end(), label, alone=alone):
        return None
    rest = (syntax.ALONE_REST if alone else syntax.BARE_REST).match(data, sample.end())
    assert rest
    return start, start + len(data[start : rest.end()].rstrip(b"" if alone else b",;." if label.is_loose else b",;"))


def is_secret_bare(data: bytes, written: bytes, end: int, label: Label, *, alone: bool) -> bool:
    claim = label.claim
    value = written.rstrip(b",;:)}]." if label.is_loose else b",;:)}]")
    if label.is_loose:
        is_data = not values.is_code(value) or values.NUMBERED.fullmatch(value) is not None
        return is_data and values.is_secret_literal(claim, value) and values.is_beyond_doubt(claim, value, told=False)
    if label.is_setting:
        return values.is_secret_setting(claim, value, in_usage=label.form == "spaced")
    if values.repeats_name(label.name, value):
        return False
    if label.separator == b"=" and written.startswith((b"=", b">")):
        # A comparison or an arrow function, written with no spaces.
        return is_jumble(value)
    if claim is Claim.PASSWORD and label.separator == b"=":
        if written.startswith(b"{") and data.endswith(b";", 0, label.start):
            # Braces are a connection string's quotes.
            return values.is_unusual(value[1:])
        # One of a line of settings, unless it is an argument in a call.
        ends_line = not (data.endswith((b"(", b", "), 0, label.start) or written.endswith((b",", b")")))
    else:
        is_field = alone or (claim is Claim.PASSWORD and not label.in_program)
        ends_line = value == written and is_field and bool(syntax.LINE_END.match(data, end))
    ends_line = ends_line and not label.name.startswith(("self.", "this."))
    return values.is_secret_word(claim, value, ends_line=ends_line, in_program=label.in_program)
