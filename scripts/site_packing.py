"""Makes a recording small. web/src/site/recording.ts unpacks it."""

import gzip
import json
from collections import Counter
from functools import partial
from typing import Any

SHORTEST_SHARED = 40
encode = partial(json.dumps, ensure_ascii=False, separators=(",", ":"))


def pack(whole: Any) -> bytes:
    """Gzipped lines of JSON, of which the last is the whole. What repeats has a line N, and `{"$": N}` stands for it.

    gzip alone looks back only 32 KB, and leaves the file nearly twice as large.
    """
    counts: Counter[str] = Counter()
    shared: dict[str, int] = {}
    lines: list[str] = []

    def count(value: Any) -> None:
        text = encode(value)
        counts[text] += 1
        if counts[text] == 1 and isinstance(value, list | dict):
            for item in value.values() if isinstance(value, dict) else value:
                count(item)

    def shorten(value: Any) -> Any:
        text = encode(value)
        if text not in shared:
            if isinstance(value, list):
                value = [shorten(item) for item in value]
            elif isinstance(value, dict):
                value = {key: shorten(item) for key, item in value.items()}
            if counts[text] == 1 or len(text) < SHORTEST_SHARED:
                return value
            shared[text] = len(lines)
            lines.append(encode(value))
        return {"$": shared[text]}

    count(whole)
    last = encode(shorten(whole))
    return gzip.compress("\n".join([*lines, last]).encode(), mtime=0)
