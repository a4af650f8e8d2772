"""Opaque names for paths. A ref grants nothing: the path behind it is checked each time it is read."""

import hashlib
import os

MOST_REMEMBERED = 300_000


class Refs:
    """`salt` keeps a ref from being matched to a guessed path. The same path always has the same ref."""

    def __init__(self, salt: str) -> None:
        self._salt = salt.encode()
        self._recent: dict[str, str] = {}
        self._older: dict[str, str] = {}

    def of(self, path: str) -> str:
        name = os.path.normcase(path).encode(errors="surrogatepass")
        ref = hashlib.blake2s(name, key=self._salt, digest_size=8).hexdigest()
        if len(self._recent) >= MOST_REMEMBERED:
            self._recent, self._older = {}, self._recent
        self._recent[ref] = path
        return ref

    def path(self, ref: str) -> str | None:
        """None unless this process has handed the ref out."""
        return self._recent.get(ref) or self._older.get(ref)
