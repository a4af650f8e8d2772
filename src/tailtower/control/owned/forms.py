"""An ACP form as questions, and their answers as the form's content."""

import math
from typing import Any, NamedTuple

from tailtower.control.owned.connection import Json
from tailtower.model.actions import Answer
from tailtower.model.errors import BadRequestError
from tailtower.model.requests import Option, Question
from tailtower.sources.parsing import object_at, objects_at, text_at

# A text field that is named after a choice holds the person's own answer to it.
_OWN_WORDS = ("_custom", "_note")
_NUMBERS = {"integer": int, "number": float}


class Field(NamedTuple):
    """`values` stand for the question's options. `own_words` is the key of a typed answer."""

    key: str
    question: Question
    values: list[Any]
    own_words: str | None
    type: str


def fields_of(form: Json) -> list[Field]:
    schema, message = object_at(object_at(form, "requestedSchema"), "properties"), text_at(form, "message")
    choices = {key: _choices(object_at(schema, key)) for key in schema}
    companions = {
        key: key + end for key in schema for end in _OWN_WORDS if choices[key] and choices.get(key + end) == []
    }
    keys = [key for key in schema if key not in companions.values()]
    fields = []
    for key in keys:
        field = object_at(schema, key)
        # Agents differ on which of these is the question, and which its heading.
        words = [text_at(field, "title"), text_at(field, "description"), message if len(keys) == 1 else ""]
        text, *rest = sorted(filter(None, words), key=lambda one: (one[-1] in "?？", len(one)), reverse=True) or [key]
        own_words = companions.get(key) if choices[key] else key
        options, many = [option for _, option in choices[key]], field.get("type") == "array"
        question = Question(text, options, rest[-1] if rest else None, many, free=own_words is not None)
        fields.append(Field(key, question, [value for value, _ in choices[key]], own_words, text_at(field, "type")))
    return fields or [Field("", Question(message, [Option("Yes")], free=False), [], None, "")]


def content_of(fields: list[Field], answer: Answer) -> Json:
    content: Json = {}
    for field, picked in zip(fields, answer.answers, strict=True):
        if field.values and picked.options:
            values = [field.values[place] for place in picked.options]
            content[field.key] = values if field.question.many else values[0]
        if field.own_words and (text := picked.text.strip()):
            content[field.own_words] = text if field.values else _typed(text, field.type)
    return content


def _typed(text: str, kind: str) -> object:
    try:
        value = _NUMBERS.get(kind, str)(text)
    except ValueError:
        value = math.nan
    # JSON has no such numbers, so the agent could not read the answer.
    if isinstance(value, float) and not math.isfinite(value):
        raise BadRequestError(f"that question takes a value of the type {kind}")
    return value


def _choices(field: Json) -> list[tuple[Any, Option]]:
    if field.get("type") == "boolean":
        return [(True, Option("Yes")), (False, Option("No"))]
    listing = object_at(field, "items") or field
    if isinstance(plain := listing.get("enum"), list):
        return [(value, Option(str(value))) for value in plain]
    return [
        (one.get("const"), Option(text_at(one, "title", "const"), text_at(one, "description") or None))
        for one in objects_at(listing, "oneOf") or objects_at(listing, "anyOf")
    ]
