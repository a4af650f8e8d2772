"""One machine's part of a fleet's usage: priced sums, which the asker filters and groups as it does its own."""

from typing import NamedTuple

from msgspec import Struct

from tailtower.model.fleet import Member
from tailtower.model.session import Project
from tailtower.model.text import HostedId, Id, Label
from tailtower.model.usage import AgentLimits

SharedSum = tuple[int, int, float, float, int, int, int, int, int, int | None]
"""Places in `sessions` and `models`, first and last time, replies, the four counts of tokens, and pico-dollars."""


class SharedProject(Struct):
    """Projects with one `identity` are the same, on whichever machine."""

    project: Project
    identity: str | None


class SharedSession(Struct):
    """`project` is a place in `projects`."""

    id: HostedId
    title: Label | None
    gone: bool
    project: int | None


class UsageShare(Struct, kw_only=True):
    """`sums` and `slots` are by agent, and by their own machine's clock.

    `slots` are the quarters of an hour in all of history that hold a reply, which decide where five-hour blocks lie.
    """

    sessions: list[SharedSession]
    projects: list[SharedProject]
    models: list[str | None]
    sums: dict[Id, list[SharedSum]]
    slots: dict[Id, list[int]]
    limits: list[AgentLimits]
    prices_date: Id
    partial: bool


class Gathered(NamedTuple):
    """`name` is this machine's. `shares` are by member, each with the seconds that turn its times into this one's."""

    name: str
    shares: dict[str, tuple[UsageShare, float]]
    missing: list[Member]
