"""Gets what is sound out of a TOML file that does not parse."""

import re
import tomllib
from typing import Any, TypeGuard

from tailtower.config.file import BOM, OVERLONG_KEY

# A value that did not parse becomes a table of this one key, so that it is not mistaken for one that was left out.
BROKEN = "broken at line"
MOST_BYTES, MOST_TABLES = 50_000, 100
_HEADER = re.compile(r"""[ \t]*(\[\[?)[ \t]*([A-Za-z_][\w."'-]*)""")
_KEY = re.compile(r"\s*([A-Za-z_][\w.-]*)", re.ASCII)
Statement = tuple[int, str]


def salvaged(text: str) -> tuple[dict[str, Any], list[str]]:
    """With complaints about what belongs to no key."""
    text = re.sub(r"\r\n?", "\n", text.removeprefix(BOM))
    if OVERLONG_KEY.search(text):
        raise RecursionError
    if (whole := _parsed(text)) is not None:
        return whole, []
    if len(text) > MOST_BYTES or len(tables := _tables(text)) > MOST_TABLES:
        return {}, [f"it is not valid TOML, and over {MOST_BYTES // 1000} KB or {MOST_TABLES} tables"]
    kept, lost = "", list[str]()
    for (line, written), *statements in tables:
        header = written
        if _parsed(header) is None:
            lost.append(f"line {line} is not valid TOML")
            found = _HEADER.match(header)
            header = f"{found[1]}{found[2]}{']' * len(found[1])}\n" if found else ""
        table = header + _body(statements, lost)
        if _parsed(kept + table) is None:
            lost.append(f"the table at line {line} is there twice, or is not valid TOML")
        else:
            kept += table
    return tomllib.loads(kept), lost


def is_broken(value: Any) -> TypeGuard[dict[str, int]]:
    return isinstance(value, dict) and BROKEN in value


def _tables(text: str) -> list[list[Statement]]:
    """Each begins with its header. A line that begins with no name goes on with the statement before it."""
    tables: list[list[Statement]] = [[(1, "")]]
    for number, line in enumerate(text.split("\n"), 1):
        if _HEADER.match(line):
            tables.append([(number, f"{line}\n")])
        elif _KEY.match(line):
            tables[-1].append((number, f"{line}\n"))
        else:
            start, begun = tables[-1][-1]
            tables[-1][-1] = (start, f"{begun}{line}\n")
    return tables


def _body(statements: list[Statement], lost: list[str]) -> str:
    body: dict[str, str] = {}
    for line, statement in statements:
        key = _KEY.findall(statement)[0]
        if key not in body and _parsed(statement) is not None:
            body[key] = statement
        elif key not in body and _parsed(first := statement.partition("\n")[0] + "\n") is not None:
            body[key] = first
            lost.append(f"what follows line {line} is not valid TOML")
        else:
            body[key] = f'"{key}" = {{"{BROKEN}" = {line}}}\n'
    return "".join(body.values())


def _parsed(text: str) -> dict[str, Any] | None:
    try:
        return tomllib.loads(text)
    except ValueError:
        return None
