"""What a text's surroundings say about it: the key it is under, or the file or command it came from."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from tailtower.privacy.dumps import LISTING, listed_values
from tailtower.privacy.files import diff_contents, is_secret_file, reads_secret_file
from tailtower.privacy.looks import SAMPLE
from tailtower.privacy.names import Claim, claim_of
from tailtower.privacy.printers import SECRET_ECHO, SECRET_GETTER, SECRET_SHOWER
from tailtower.privacy.rule import Finder, Span, compiled, matches
from tailtower.privacy.values import is_secret_literal

START = r"""(?:^|[;&|(\n]|(?:sudo|-l?c|/c|-Command|--|exec(?: -\S+)* \S+|ssh \S+) ["']?)[ \t]*"""
END = r"""[ \t]*(?:$|[;&|)\n"']|2>)"""
LISTS_ENVIRONMENT = START + LISTING + END
PRINTS_SECRET = rf"{SECRET_GETTER}|{START}{SECRET_SHOWER}|{SECRET_ECHO}[ \t]*(?:$|[;&\n])"
# Few commands pass this, so the exact patterns are rarely compiled or run.
WORTH_A_LOOK = (
    r"(?i)env|\bset\b|export|declare|typeset|secret|token|pass|key|cred|\.(?:pem|p8|p12|pfx|ppk|jks|tfvars|vars|cnf)|"
    r"id_|rc\b|s3cfg|kube|\.docker|hosts\.yml|auth\.json|account|shadow|op read|vault|bw get"
)
PATH_KEYS = ("path", "file_path", "filePath", "file", "filename")
CONTENT_KEYS = ("content", "contents", "text", "file_text", "data", "diff", "edits", "old_string", "new_string")
MEMO_LENGTH = 300
# Some searches do not say where they looked, nor name the file in their hits. These hits may be from a .env.
NAMELESS_HITS = matches(r"(?m)^(?:\d+[:-])?(?:export )?[A-Z][A-Z0-9_]*=(.+)")


def everything(data: bytes) -> list[Span]:
    return [(0, len(data))]


def finder_for_key(key: str, value: Any, siblings: dict[Any, Any]) -> Finder | None:
    """For one entry of a mapping."""
    if key in ("value", "Value"):
        key = str(siblings.get("name") or siblings.get("key") or siblings.get("Name") or key)
    if "PATH" in siblings and "HOME" in siblings:
        return everything
    if key in CONTENT_KEYS and any(finder_for_subject(str(siblings.get(name, "")), None) for name in PATH_KEYS):
        return everything
    claim = claim_of(key[-80:])
    if not claim:
        return None
    if isinstance(value, int | float):
        return everything if claim > Claim.MAYBE else None
    if isinstance(value, dict | list | tuple) and claim > Claim.MAYBE:
        return everything
    if key.lower().endswith(("authorization", "cookie")):
        return everything
    return FINDERS[claim]


def secret_under(claim: Claim) -> Finder:
    # A tool's argument is data, never code, so under a name that is sure of itself any value goes.
    return lambda data: everything(data) if claim > Claim.MAYBE or is_secret_literal(claim, data[:SAMPLE]) else ()


FINDERS = {claim: secret_under(claim) for claim in Claim}


def finder_for_subject(subject: str | None, action: str | None) -> Finder | None:
    """For the contents that came from, or go to, a path or a command."""
    if not subject:
        return None
    return (judge_subject if len(subject) > MEMO_LENGTH else judge_short_subject)(subject, action)


def finder_for_hits(within: Iterable[str]) -> Finder:
    return everything if any(map(is_secret_file, within)) else NAMELESS_HITS


def judge_subject(subject: str, action: str | None) -> Finder | None:
    data = subject.encode("ascii", "replace")
    if not compiled(WORTH_A_LOOK).search(data):
        return None
    if action in ("command", "job"):
        if reads_secret_file(data) or compiled(PRINTS_SECRET).search(data):
            return everything
        return listed_values if compiled(LISTS_ENVIRONMENT).search(data) else None
    return file_contents if is_secret_file(subject) else None


def file_contents(data: bytes) -> list[Span]:
    return list(diff_contents(data)) if data.startswith(b"@@") else everything(data)


judge_short_subject = lru_cache(maxsize=1024)(judge_subject)
