"""A chat message, by its structure. No string here is markup, except a `Quote`'s."""

from typing import Annotated, Literal

from msgspec import Struct

from tailtower.model.text import Clip, Id


class Strong(Struct, tag="strong"):
    text: str


class Mono(Struct, tag="mono"):
    """Something to type or copy."""

    text: str


class Key(Struct, tag="key"):
    """The same, made by tailtower and never masked: an id, or a word with its code."""

    text: Id


LinkState = Literal["connecting", "up", "down", "elsewhere"]
Span = str | Strong | Mono | Key


class Line(Struct, tag="line"):
    """tailtower's own words. A name or title within them is put on one line, and stays text."""

    spans: list[Span]


class Code(Struct, tag="code"):
    """Every character must show, also across parts."""

    text: Annotated[str, Clip(4000)]
    language: Literal["", "diff"] = ""


class Quote(Struct, tag="quote"):
    """Somebody else's words, in Markdown, under a `label` of tailtower's. Each line must show as quoted."""

    label: str
    markdown: Annotated[str, Clip(8000)]
    voice: Literal["person", "worker", "messenger"] = "worker"


Block = Line | Code | Quote


class Button(Struct):
    """A press counts as the presser having sent `says`."""

    label: str
    says: Id


class Message(Struct):
    """`buttons` go with the last part. A reply to it addresses `session`."""

    blocks: list[Block]
    buttons: list[Button] = []
    session: Id | None = None


class ChatEntry(Struct):
    """A message of the conversation, and the platform that it came from or went to."""

    time: float
    platform: Id
    from_person: bool
    message: Message


class Link(Struct):
    """How a platform's connection stands, since when, and what last went wrong in receiving or sending."""

    platform: Id
    state: LinkState
    since: float
    problem: str | None = None


def line(*spans: Span) -> Line:
    return Line(list(spans))


def note(*spans: Span) -> Message:
    return Message([line(*spans)])
