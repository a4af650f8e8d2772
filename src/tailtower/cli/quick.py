"""Reading a command's plainest spellings without the parser, which takes longer to load than some commands to run."""

import inspect
from collections.abc import Callable, Sequence
from typing import Any

import msgspec


def arguments_for(command: Callable[..., object], words: Sequence[str]) -> inspect.BoundArguments | None:
    """None where the real parser must speak: for help, for any other spelling, and for any mistake."""
    signature = inspect.signature(command)
    places = [one for one in signature.parameters.values() if one.kind is one.POSITIONAL_ONLY]
    flags = {f"--{one.name.replace('_', '-')}": one for one in signature.parameters.values() if one not in places}
    placed: list[Any] = []
    named: dict[str, Any] = {}
    rest = iter(words)
    try:
        for word in rest:
            if not word.startswith("-"):
                placed.append(_value(word, places.pop(0)))
                continue
            spelling, equals, attached = word.partition("=")
            flag = flags.pop(spelling)
            if flag.annotation is bool and not equals:
                named[flag.name] = True
            else:
                named[flag.name] = _value(attached if equals else next(rest), flag)
    except (LookupError, StopIteration, ValueError):
        return None
    return signature.bind(*placed, **named)


def _value(word: str, parameter: inspect.Parameter) -> Any:
    value = msgspec.convert(word, parameter.annotation, strict=False)
    if value is None or not word or word.startswith("-"):
        raise ValueError(word)
    return value
