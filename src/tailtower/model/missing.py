"""Saying which machines an answer lacks, in one line."""

from collections.abc import Sequence

from tailtower.model.fleet import Member
from tailtower.model.language import t
from tailtower.model.plain import plain_line
from tailtower.model.status import clock

MOST_NAMED = 3


def missing_brief(missing: Sequence[Member]) -> str:
    """For a bar or a card."""
    if any(member.local for member in missing):
        return t("this machine only", "仅本机")
    if len(missing) > MOST_NAMED:
        return t(f"{len(missing)} machines unreachable", f"无法连接 {len(missing)} 台机器")
    names = plain_line(", ".join(member.name for member in missing))
    return names and t(f"{names} unreachable", f"无法连接 {names}")


def missing_line(missing: Sequence[Member], now: float) -> str:
    if here := next((member for member in missing if member.local), None):
        return plain_line(t(f"missing: all other machines ({here.problem})", f"缺少：其他所有机器（{here.problem}）"))
    each = ", ".join(f"{member.name} ({member.problem or _last_seen(member, now)})" for member in missing)
    return each and plain_line(t("missing: ", "缺少：") + each)


def _last_seen(member: Member, now: float) -> str:
    if member.last_seen is None:
        return t("unreachable", "无法连接")
    ago = clock(max(0, now - member.last_seen))
    return t(f"unreachable, last seen {ago} ago", f"无法连接，上次在线是 {ago} 前")
