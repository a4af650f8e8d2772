"""A preset's permission rules laid over the user's, so that nothing which the user denies is asked about instead.

OpenCode merges the variable into its config key by key, and the last rule that matches wins.
"""

import json
from fnmatch import fnmatchcase

import msgspec

# A name with this ending matches the same tools. It is a key of its own, and so comes after all of the user's.
_LAST = " *"
_Written = dict[str, str | dict[str, str]]
Rules = dict[str, dict[str, str]]
"""By a tool's name, then by a pattern of its argument: allow, ask or deny."""


class _Config(msgspec.Struct):
    permission: _Written = {}


def narrowed(config: bytes, preset: str) -> str:
    """`config` is what `opencode debug config` printed."""
    given = msgspec.json.decode(config, type=_Config).permission
    own, laid = _spelled_out(given), Rules()
    wanted = _spelled_out(msgspec.json.decode(preset, type=_Written))
    # Single tools last, so that no wildcard overrides them.
    for tools, patterns in sorted(wanted.items(), key=lambda one: "*" not in one[0]):
        laid[tools] = _over(patterns, own, tools)
        for some in (name for name in own if "*" in tools and not fnmatchcase(tools, name)):
            if fnmatchcase(some, tools):
                laid[some] = _over(patterns, own, some)
            elif "*" in some or "?" in some:
                laid[some] = {pattern: action for pattern, action in own[some].items() if action == "deny"}
    return json.dumps(given | {tools + _LAST: patterns for tools, patterns in laid.items()})


def _spelled_out(rules: _Written) -> Rules:
    return {tools: {"*": rule} if isinstance(rule, str) else rule for tools, rule in rules.items()}


def _over(preset: dict[str, str], own: Rules, tools: str) -> dict[str, str]:
    """The preset's patterns, then the user's in their order. Each of those denies, or does as the preset says."""
    patterns = dict(preset)
    for rule in (rule for name, rule in own.items() if fnmatchcase(tools, name)):
        for pattern, action in rule.items():
            patterns.pop(pattern, None)
            patterns[pattern] = "deny" if action == "deny" else preset.get(pattern) or preset.get("*", action)
    return patterns
