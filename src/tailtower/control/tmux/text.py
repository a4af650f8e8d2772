"""Makes a message safe to type, and recognises it again on a screen or in a log."""

import re
import unicodedata

from tailtower.control.trail import letters
from tailtower.model.errors import BadRequestError, ObstacleError
from tailtower.sources.recipes.terminal import Terminal

MOST_PASTES = 300
_CONTROLS = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
# After these, Enter would add a line or pick a completion.
_OPEN_END = re.compile(r"\\|[@$/#:].*")
_FOLDED = re.compile(r"\[[^\[\]]{0,10}(?:Pasted|Truncated)[^\[\]]{0,60}\]")


def typable(text: str, recipe: Terminal, as_command: bool = False) -> str:
    """A backslash disarms a command. A space or an invisible mark would not: some agents trim those first."""
    text = _CONTROLS.sub("", re.sub(r"\r\n?", "\n", text))
    text = text[next((place for place, letter in enumerate(text) if _is_visible(letter)), len(text)) :].rstrip()
    if not text:
        raise BadRequestError("the message is empty without its control codes")
    if as_command and text.startswith("!") and not recipe.runs_shell:
        raise ObstacleError("unsupported", "this agent's shell mode cannot be used from here")
    seen = "".join(letter for letter in text[:40] if _is_visible(letter))
    if not as_command and re.match(recipe.commands, seen, re.IGNORECASE):
        text = f"\\{text}"
    return f"{text} " if text.endswith("\\") or _OPEN_END.fullmatch(text.rsplit(None, 1)[-1]) else text


def pastes(text: str, longest: int | None) -> list[str]:
    if longest is None:
        return [text]
    pieces = re.findall(rf".{{1,{longest}}}\n?|\n", text)
    return pieces if len(pieces) <= MOST_PASTES else [text]


def is_shown(text: str, box: str) -> bool:
    """Whether a box holds this text and no more. It may have scrolled, or folded a part away."""
    head, *rest = _FOLDED.split(box)
    whole = letters(text)
    if rest:
        return whole.startswith(letters(head)) and whole.endswith(letters(rest[-1]))
    shown = letters(box)
    return bool(shown) and (whole == shown or ("\n" in box and whole.endswith(shown)))


def _is_visible(letter: str) -> bool:
    return unicodedata.category(letter)[0] in "LNPS" or unicodedata.category(letter) in ("Cn", "Co")
