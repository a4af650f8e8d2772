"""What a text's surroundings say about it: the key it is under, or the file or command it came from."""

from typing import Any

from tailtower.privacy.rule import Finder, compiled


def everything(data: bytes) -> list[tuple[int, int]]:
    return [(0, len(data))]


def finder_for_key(key: str, value: Any, siblings: dict[Any, Any]) -> Finder | None:
    return (
        everything
        if compiled(r"(?i)(?:password|secret|token|api_?key)$").search(key.encode("ascii", "replace"))
        else None
    )


def finder_for_subject(subject: str | None, action: str | None) -> Finder | None:
    found = compiled(r"\.env\b|\.pem\b|\bid_(?:rsa|ed25519)|^(?:print)?env$").search(
        (subject or "").encode("ascii", "replace")
    )
    return everything if found else None
