"""Spoils values, JSON and bytes. Most changes keep a value's type, since a wrong type gets no further than a parser."""

import contextlib
import json
import re
from collections.abc import Iterator
from random import Random
from typing import Any

NUMBERS = (
    0, -1, 1, 0.5, 2**31, 10**12, 10**14, 2**53, 2**63 - 1, 2**63, -(2**63) - 1, 2**64, 10**30, 10**400, -(10**12),
    1e18, 1e308, -1e308, 5e-324, float("nan"), float("inf"),
)  # fmt: skip
DIGITS = ("0", "-1", "99", "9" * 10, "9" * 19, "9" * 25, "9" * 400, "9" * 5000, "²", "٣", "1e999", "nan", "")
TIMES = (
    "0001-01-01T00:00:00+23:59", "9999-12-31T23:59:59-23:59", "1969-12-31T23:59:59Z", "1970-01-01T00:00:00Z",
    "2027-02-30T00:00:00Z", "2027-01-02", "2999-01-01T00:00:00Z", "2027-01-02T06:00:00",
)  # fmt: skip
TEXTS = (
    "", " ", "\n", "\0", "a\0b", "\ud800", "\udc80x", "\x1b[2J", "\x1b]0;x\x07", "\x9b2J", "\u202e", "\u2028", "..",
    "/", "//", "~nobody-at-all/x", "C:\\", "\\\\?\\", "file://[", "http://[", "%s{0}{", "[/x]", "'", '"', "\\", "`",
    "e1", "a:b@c", "İ", "\ufeff", "😀" * 50, "x" * 5000, "/a" * 3000, "[" * 2000, "nan", "inf", "-1", "null", "{}",
)  # fmt: skip
OTHERS = (None, True, False, [], {}, [None], [[]], [{}], {"": None}, "text", 77)
KINDS = ("type", "role", "subtype")
FAR_REACHING = re.compile(r"time|_?at$|cwd|path|dir|file|command|model|parent|window|minutes|percent|pid|size", re.I)
DEPTHS = (40, 300, 700)


def spoiled(value: Any, dice: Random, borrow: bool = True) -> Any:
    """A copy with one to three changes. With `borrow`, a value may turn up in another's place."""
    root = [json.loads(json.dumps(value))]
    for _ in range(dice.choice((1, 1, 2, 3))):
        places = list(_places(root))
        holder, key = dice.choice(places)
        roll = dice.random()
        if roll < 0.1 and holder is not root:
            del holder[key]
        elif roll < 0.2:
            holder[key] = json.loads(json.dumps(dice.choice(OTHERS)))
        elif roll < 0.27 and borrow:
            other, its_key = dice.choice(places)
            holder[key] = json.loads(json.dumps(other[its_key]))
        elif roll < 0.29:
            depth = dice.choice(DEPTHS)
            holder[key] = json.loads("[" * depth + "]" * depth)
            break
        else:
            holder[key] = spoiled_scalar(holder[key], dice, borrow)
    return root[0]


def spoiled_scalar(value: Any, dice: Random, borrow: bool = True) -> Any:
    if isinstance(value, bool):
        return not value
    if isinstance(value, int | float):
        return dice.choice(NUMBERS)
    if isinstance(value, list):
        return json.loads(json.dumps(value[::-1] * 2))
    if not isinstance(value, str):
        return dice.choice(dice.choice((NUMBERS, TEXTS)))
    if value.startswith("{") and dice.random() < 0.8:
        with contextlib.suppress(ValueError, RecursionError):
            return json.dumps(spoiled(json.loads(value), dice, borrow))
    return spoiled_text(value, dice)


def spoiled_text(text: str, dice: Random) -> str:
    roll, at = dice.random(), dice.randint(0, len(text))
    if re.match(r"\d{4}-\d\d-\d\dT[\d:.+Z-]+$", text) and roll < 0.8:
        return dice.choice(TIMES)
    if roll < 0.4 and (numbers := list(re.finditer(r"\d+", text))):
        number = dice.choice(numbers)
        return text[: number.start()] + dice.choice(DIGITS) + text[number.end() :]
    odd = dice.choice(TEXTS)
    return dice.choice((odd, odd, text[:at], text[:at] + odd + text[at:], text + odd))


def spoiled_bytes(data: bytes, dice: Random) -> bytes:
    at, length = dice.randint(0, len(data)), dice.choice((1, 1, 4, 60))
    middle = dice.choice((b"", dice.randbytes(length), b"\0" * length, b"\xff" * length, data[at : at + length] * 2))
    return data[:at] + middle + (data[at + length :] if dice.random() < 0.8 else b"")


def spoiled_record(record: bytes, dice: Random, borrow: bool = True) -> bytes:
    if dice.random() < 0.05:
        return spoiled_bytes(record, dice)
    try:
        return json.dumps(spoiled(json.loads(record), dice, borrow), separators=(",", ":")).encode()
    except ValueError:
        return spoiled_text(record.decode(errors="replace"), dice).encode(errors="surrogatepass")


def spoiled_records(records: list[bytes], dice: Random) -> list[bytes]:
    """Some are changed, and some dropped, repeated or moved."""
    if dice.random() < 0.5:
        return _spoiled_throughout(records, dice)
    share = dice.choice((0.05, 0.3, 0.9))
    records = [spoiled_record(one, dice) if dice.random() < share else one for one in records]
    for _ in range(dice.choice((0, 0, 1, 5)) if len(records) > 5 else 0):
        taken = records.pop(dice.randrange(len(records)))
        for _ in range(dice.choice((0, 1, 2))):
            records.insert(dice.randint(0, len(records)), taken)
    return records


def _spoiled_throughout(records: list[bytes], dice: Random) -> list[bytes]:
    """A few fields are spoiled alike in every record, so that ids still pair up and no later record mends a fact."""
    try:
        values = list(map(json.loads, records))
    except ValueError:
        return records
    scalars = [(holder, key) for holder, key in _places(values) if type(holder[key]) in (str, int, float)]
    names = sorted({str(key) for _, key in scalars})
    names = [name for name in names if FAR_REACHING.search(name) or dice.random() < 0.1]
    seeds = {name: dice.random() for name in dice.sample(names, min(len(names), dice.choice((1, 3, 8))))}
    for holder, key, was in [(holder, key, holder[key]) for holder, key in scalars]:
        if key in seeds and key not in KINDS:
            holder[key] = spoiled_scalar(was, Random(seeds[key]))
    return [json.dumps(value, separators=(",", ":")).encode() for value in values]


def _places(holder: Any) -> Iterator[tuple[Any, Any]]:
    """Numbers count three times: there are few, and they go furthest."""
    for key, value in holder.items() if isinstance(holder, dict) else enumerate(holder):
        yield from [(holder, key)] * (3 if type(value) in (int, float) else 1)
        if isinstance(value, dict | list):
            yield from _places(value)
