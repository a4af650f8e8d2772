"""The sources that there are: the built-in ones, and those that other packages declare."""

from functools import cache
from pkgutil import resolve_name

from tailtower.sources.source import Source

ENTRY_POINT_GROUP = "tailtower.sources"
BUILT_IN = {
    "claude": "tailtower.sources.claude:ClaudeSource",
    "codex": "tailtower.sources.codex:CodexSource",
    "dsh": "tailtower.sources.dsh:DshSource",
    "gemini": "tailtower.sources.gemini:GeminiSource",
    "qwen": "tailtower.sources.qwen:QwenSource",
    "opencode": "tailtower.sources.opencode:OpenCodeSource",
    "antigravity": "tailtower.sources.antigravity:AntigravitySource",
    "qoder": "tailtower.sources.qoder:QoderSource",
    "acp": "tailtower.sources.journal:JournalSource",
}


@cache
def declared() -> dict[str, str]:
    from importlib.metadata import entry_points

    return BUILT_IN | {
        point.name: point.value for point in entry_points(group=ENTRY_POINT_GROUP) if point.name not in BUILT_IN
    }


def source_type(name: str) -> type[Source]:
    found = resolve_name(BUILT_IN.get(name) or declared()[name])
    if not (isinstance(found, type) and issubclass(found, Source) and found.name == name and name.isidentifier()):
        raise TypeError(f"it is not a Source named {name}")
    return found
