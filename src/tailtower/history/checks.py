"""Telling a test or a build from other commands."""

import re

LONGEST_LOOKED_AT = 2000
_GOAL = "(?:test|build|check|lint|typecheck|type-check|verify|compile|vet|clippy|e2e|package|assemble)"
_WRAPPER = (
    r"sudo|time|env|timeout \S+|npx|bunx|uvx|pnpm|yarn|python[\d.]* -m|\w+=\S*"
    r"|(?:uv|poetry|pdm|pipenv|hatch) run|(?:bundle|pnpm|npm) exec"
)
_CHECKER = (
    r"pytest|unittest|tox|nox|mypy|pyright|ruff check|jest|vitest|mocha|tsc|eslint|rspec|phpunit|ctest"
    r"|make|ninja|msbuild|xcodebuild|cmake --build|node --test"
)
_RUNNER = (
    r"npm|pnpm|yarn|bun|deno|cargo|go|mvnw?|gradlew?|dotnet|swift|bazel|mix|rake|just|task|vite|next|playwright"
    r"|flutter|docker|uv|zig"
)
_FORMS = (
    rf"(?:{_CHECKER})(?: |$)",
    rf"(?:{_RUNNER}) (?:-\S+ (?:[^\s-]\S* )?){{0,3}}(?:run |clean )?{_GOAL}\b",
    rf"(?:(?:python[\d.]*|node|bash|sh) (?:\S*/)?)?(?:run[_-])?{_GOAL}[\w-]*\.(?:py|sh|js|ts)\b",
)
_CHECK = re.compile(rf"(?:(?:{_WRAPPER}) ){{0,6}}(?:\S*/)?(?:{'|'.join(_FORMS)})")
_QUOTED = re.compile(r""""[^"]*"|'[^']*'""")


def is_check(command: str) -> bool:
    """What is quoted, or follows a here-document's start, is data and not a command."""
    bare = _QUOTED.sub("x", command[:LONGEST_LOOKED_AT]).partition("<<")[0]
    return any(_CHECK.match(" ".join(part.split())) for part in re.split(r"[;&|(\n]", bare))
