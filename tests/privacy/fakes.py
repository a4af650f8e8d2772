"""Fills in templates at run time, so that no file holds anything that looks like a live key."""

import random
import re
import string
import uuid
from typing import NamedTuple

ALNUM = string.ascii_letters + string.digits
ALPHABETS = {
    "a": ALNUM,
    "b": ALNUM + "+/",
    "s": ALNUM + "-_",
    "h": "0123456789abcdef",
    "u": string.ascii_uppercase + string.digits,
    "l": string.ascii_lowercase + string.digits,
    "w": string.ascii_lowercase,
    "d": string.digits,
    "p": ALNUM + "!@#$%^&*-_+",
    "x": ALNUM + "!#$%&()*+,-./:;<=>?@[]^_{|}~",
    "H": "0123456789ABCDEF",
}
SLOT = re.compile(r"<([absuhHlwdpx])(\d+)>|<(uuid|begin|end)>")


class Case(NamedTuple):
    text: str
    hidden: list[tuple[int, int]]

    def leaks(self, masked):
        """What still shows of the marked parts."""
        return "".join(char for start, end in self.hidden for char in masked[start:end] if char not in "▓\r\n")

    def expected(self):
        chars = list(self.text)
        for start, end in self.hidden:
            chars[start:end] = [char if char in "\r\n" else "▓" for char in chars[start:end]]
        return "".join(chars)


def fill(template, rng=None):
    rng = rng or random.Random(template)

    def slot(match):
        if match[3] == "uuid":
            return str(uuid.UUID(int=rng.getrandbits(128), version=4))
        if match[3]:
            return f"-----{match[3].upper()} RSA {'private key'.upper()}-----"
        return "".join(rng.choices(ALPHABETS[match[1]], k=int(match[2])))

    return SLOT.sub(slot, template)


def case(template, rng=None):
    """«…» marks what must be hidden; with no marks, all of it must."""
    parts = re.split("[«»]", fill(template if "«" in template else f"«{template}»", rng))
    hidden, position = [], 0
    for index, part in enumerate(parts):
        if index % 2:
            hidden.append((position, position + len(part)))
        position += len(part)
    return Case("".join(parts), hidden)
