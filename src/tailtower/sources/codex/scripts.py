"""The tool calls that a code-mode script spells out. The script is only read, never run."""

import json
import re
from typing import Any

from tailtower.sources.codex.state import Step

MOST_STEPS = 50
# A string or comment that is never closed runs to the end, so that no text is searched twice.
_TEXT = r"""//[^\n]*|/\*(?:.*?\*/|.*)|"(?:[^"\\]++|\\.)*+"?|'(?:[^'\\]++|\\.)*+'?|`(?:[^`\\]++|\\.)*+`?"""
_CALL = re.compile(rf"{_TEXT}|\btools\.(\w+)\(\s*", re.DOTALL)
_TOKEN = re.compile(rf"{_TEXT}|[\w$.]+|\S", re.DOTALL)
_ESCAPE = re.compile(r'\\(?:u[0-9a-fA-F]{4}|(.))|"', re.DOTALL)
_JSON = json.JSONDecoder(strict=False, parse_constant=str)


def steps_of(script: str) -> list[Step]:
    """An argument that is computed is left out. One that is plain text is given as `input`."""
    steps: list[Step] = []
    for found in _CALL.finditer(script):
        if found[1] and len(steps) < MOST_STEPS:
            value = _argument(script, found.end())
            steps.append((found[1], value if isinstance(value, dict) else {"input": value} if value else {}))
    return steps


def _argument(script: str, start: int) -> Any:
    tokens: list[str] = []
    depth = 0
    for token in (found[0] for found in _TOKEN.finditer(script, start)):
        depth += (token in ("(", "[", "{")) - (token in (")", "]", "}"))
        if depth < 0:
            break
        if not token.startswith(("//", "/*")):
            tokens.append(token)
    pieces = (_as_json(*trio) for trio in zip(["", *tokens], tokens, [*tokens[1:], ""], strict=False))
    try:
        # Encoding it again refuses half a surrogate pair, which could not be stored.
        value = _JSON.decode("".join(pieces))
        json.dumps(value, ensure_ascii=False).encode()
    except (ValueError, RecursionError):
        return None
    return value


def _as_json(before: str, token: str, after: str) -> str:
    if token[0] in "\"'`":
        return "null" if token[0] == "`" and "${" in token else f'"{_ESCAPE.sub(_json_escape, token[1:-1])}"'
    if token == ",":
        return "" if after in ("}", "]", "") else token
    if after == ":" and before in ("{", ","):
        return f'"{token}"'
    return token if token in ("true", "false") or not (token[0].isalpha() or token[0] in "_$") else "null"


def _json_escape(found: re.Match[str]) -> str:
    if found[0] == '"':
        return '\\"'
    return found[0] if found[1] is None or found[1] in '"\\bfnrt' else found[1]
