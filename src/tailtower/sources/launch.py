"""What a process's command line says of how an agent was started."""

from collections.abc import Mapping, Sequence

from tailtower.model.events import Tier
from tailtower.model.session import Permission


def option(command: Sequence[str], *names: str) -> str | None:
    """The word after one of these flags, or after its `=`. Empty for a flag that stands last, None for no flag."""
    for word, following in zip(command, [*command[1:], ""], strict=False):
        name, equals, value = word.partition("=")
        if word == "--":
            break
        if name in names:
            return value if equals else following
    return None


def serves_editor(command: Sequence[str]) -> bool:
    return option(command, "--acp", "--experimental-acp") is not None


def approval_mode(command: Sequence[str], started: float, tiers: Mapping[str, Tier]) -> Permission | None:
    """By `--approval-mode` or `--yolo`. None for a process whose editor chooses the mode of each session."""
    mode = "yolo" if option(command, "-y", "--yolo") not in (None, "false") else option(command, "--approval-mode")
    return Permission(mode, tiers.get(mode), started, "command line") if mode and not serves_editor(command) else None
