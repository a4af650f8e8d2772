"""Codex's sandbox, approval policy, reviewer and plan switch, as one mode and tier."""

from tailtower.model.events import Tier
from tailtower.sources.codex.records import Settings


def mode_of(settings: Settings) -> tuple[str, Tier | None]:
    sandbox = settings.sandbox_policy.type if settings.sandbox_policy else None
    given = settings.approval_policy
    policy = next(iter(given), None) if isinstance(given, dict) else given
    name = ", ".join(filter(None, (sandbox, policy)))
    if sandbox == "danger-full-access":
        return name, "bypass"
    if settings.collaboration_mode and settings.collaboration_mode.mode == "plan":
        return "plan", "plan"
    if policy == "never":
        return name, "refuses"
    if has_reviewer(settings):
        return f"{name}, {settings.approvals_reviewer}", "reviewer"
    if sandbox == "read-only" or policy == "untrusted":
        return name, "asks"
    return name, "edits" if sandbox == "workspace-write" else None


def has_reviewer(settings: Settings) -> bool:
    return settings.approvals_reviewer not in (None, "user")
