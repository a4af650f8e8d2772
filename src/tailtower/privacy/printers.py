"""Commands whose whole output is a secret."""

from collections.abc import Iterator

from tailtower.privacy.files import following_lines
from tailtower.privacy.rule import Span, matches

SECRET_GETTER = r"gh auth token|print-(?:access|identity)-token|get-login-password|get-secret-value|find-\w+-password"
# These count only at the start of a command.
SECRET_SHOWER = r"(?:pass show|op read|vault kv get|bw get|kubectl get secrets? .*-o)"
SECRET_NAME = r"\w*(?:password|passwd|_pass|secret|token|_key)\b"
SECRET_ECHO = rf"""(?i:(?:echo|printf|write-output) [^|;&\n>]*[$%]\{{?(?:env:)?{SECRET_NAME}[}}%"]*)"""
CUE = rf"{SECRET_GETTER}|[$#%>] (?:echo|printf|Write-Output|pass show|op read|vault kv|bw get|kubectl get secret)"
AT_PROMPT = rf"[$#%>] (?:[^\n\\]*?(?:{SECRET_GETTER})[^\n\\]*|{SECRET_SHOWER}[^\n\\]*|{SECRET_ECHO})"


def printed_secrets(data: bytes) -> Iterator[Span]:
    """In a copy of a terminal: the line after such a command, if it is one word."""
    for _, position in matches(AT_PROMPT)(data):
        start, end = next(following_lines(data, position - data.endswith(b"\r", 0, position)), (0, 0))
        # A diff's sign or a line number may stand before it.
        words = data[start:end].split(None, 2)
        if len(words) == 1 or (len(words) == 2 and words[0].isdigit()):
            yield start + data[start:end].rindex(words[-1]), end
