"""The protobuf frame of Feishu's long connection, and the joining of payloads that come in parts."""

from collections.abc import Iterator
from typing import NamedTuple

from tailtower.model.newest import keep_newest

CONTROL, DATA = 0, 1
_SEQUENCE, _LOG, _SERVICE, _METHOD, _HEADER, _PAYLOAD = 1, 2, 3, 4, 5, 8
_VARINT, _BYTES = 0, 2
_FIXED_SIZES = {1: 8, 5: 4}
MOST_PARTS = 64
MOST_UNFINISHED = 16


class Frame(NamedTuple):
    """`fields` has all but the headers and the payload, by number, since an acknowledgement repeats them."""

    fields: dict[int, int | bytes]
    headers: dict[str, str]
    payload: bytes = b""

    @classmethod
    def ping(cls, service: int) -> "Frame":
        return cls({_SEQUENCE: 0, _LOG: 0, _SERVICE: service, _METHOD: CONTROL}, {"type": "ping"})

    @classmethod
    def decode(cls, data: bytes) -> "Frame":
        """Raises ValueError for what is no frame."""
        fields: dict[int, int | bytes] = {}
        headers, payload = {}, b""
        for number, value in _read_fields(data):
            if number == _HEADER:
                pair = dict(_read_fields(_bytes(value)))
                headers[_bytes(pair.get(1, b"")).decode()] = _bytes(pair.get(2, b"")).decode()
            elif number == _PAYLOAD:
                payload = _bytes(value)
            else:
                fields[number] = value
        return cls(fields, headers, payload)

    @property
    def is_data(self) -> bool:
        return self.fields.get(_METHOD) == DATA

    def encode(self) -> bytes:
        headers = [(_HEADER, _field(1, key.encode()) + _field(2, text.encode())) for key, text in self.headers.items()]
        fields = [*self.fields.items(), *headers, *([(_PAYLOAD, self.payload)] if self.payload else [])]
        return b"".join(_field(*one) for one in sorted(fields, key=lambda one: one[0]))


class Joiner:
    """Feishu delivers an event again if a part is lost, so the oldest unfinished one can be dropped."""

    def __init__(self) -> None:
        self._unfinished: dict[tuple[str, int], dict[int, bytes]] = {}

    def whole(self, frame: Frame) -> bytes | None:
        count, index = int(frame.headers.get("sum", 1)), int(frame.headers.get("seq", 0))
        if count <= 1:
            return frame.payload
        if not 0 <= index < count <= MOST_PARTS:
            raise ValueError("no such part")
        key = frame.headers.get("message_id", ""), count
        parts = self._unfinished.pop(key, {}) | {index: frame.payload}
        if len(parts) == count:
            return b"".join(parts[number] for number in range(count))
        keep_newest(self._unfinished, key, parts, MOST_UNFINISHED)
        return None


def _field(number: int, value: int | bytes) -> bytes:
    if isinstance(value, int):
        return _varint(number << 3 | _VARINT) + _varint(value)
    return _varint(number << 3 | _BYTES) + _varint(len(value)) + value


def _varint(value: int) -> bytes:
    *first, last = (value >> shift & 0x7F for shift in range(0, value.bit_length() or 1, 7))
    return bytes([*(group | 0x80 for group in first), last])


def _read_varint(data: bytes, at: int) -> tuple[int, int]:
    value = 0
    for count, byte in enumerate(data[at : at + 10]):
        value |= (byte & 0x7F) << 7 * count
        if byte < 0x80:
            return value, at + count + 1
    raise ValueError("a number does not end")


def _read_fields(data: bytes) -> Iterator[tuple[int, int | bytes]]:
    at = 0
    while at < len(data):
        tag, at = _read_varint(data, at)
        number, kind = tag >> 3, tag & 7
        if kind in _FIXED_SIZES:
            at += _FIXED_SIZES[kind]
            continue
        value, at = _read_varint(data, at)
        if kind == _VARINT:
            yield number, value
        elif kind == _BYTES and at + value <= len(data):
            yield number, data[at : at + value]
            at += value
        else:
            raise ValueError("a field does not end")


def _bytes(value: int | bytes) -> bytes:
    if isinstance(value, int):
        raise ValueError("a number stands where bytes belong")
    return value
