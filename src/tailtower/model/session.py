"""A session as the API and `--json` give it. What is unknown is null; times are in Unix seconds."""

import re
from typing import Annotated, Literal

from msgspec import Struct

from tailtower.model.events import AttentionKind, Event, Job, Tier, Tokens
from tailtower.model.fleet import Member, hosted
from tailtower.model.status import Activity, State, Status, TodoCount
from tailtower.model.steering import Steering
from tailtower.model.text import Clip, HostedId, Id, Label, Moment, NotOnStream

Certainty = Literal["sure", "probable", "unsure"]
Via = Literal["log", "status file", "lock", "process list", "pane title", "daemon", "side log", "acp", "hook", "screen"]
Reason = Literal[
    "process_gone", "waiting", "subagent_waiting", "turn_open", "process_busy", "subagent_working", "provider_fault",
    "stopped_by_person", "process_idle", "process_alive", "background_job", "just_ended",
    "turn_ended", "silent", "aged", "rebooted", "unreachable",
]  # fmt: skip
_RANKS = {"needs_you": 0, "working": 1}


class Attention(Struct, kw_only=True):
    """Why a session needs a person. `detail` is the command, path or question; `request` makes it answerable.

    `call` is the id of the waiting call's event in `session`, which is a subagent if the wait is that one's.
    """

    kind: AttentionKind
    tool: str | None = None
    certainty: Certainty
    via: Via
    since: Moment
    detail: Annotated[str | None, NotOnStream(), Clip(2000)] = None
    request: HostedId | None = None
    session: HostedId | None = None
    call: Annotated[Id | None, NotOnStream()] = None


class Permission(Struct):
    """`mode` is the agent's own name, as written. `as_of` is when `basis` last confirmed it.

    A mode from settings is only how the agent is configured, and one from the command line only how it started.
    """

    mode: Label
    tier: Tier | None
    as_of: Moment
    basis: Literal["log", "settings", "command line", "acp"] = "log"


class Context(Struct):
    """`used` never exceeds `window`: a window that has proved too small is unknown."""

    used: int
    window: int | None


class Project(Struct, frozen=True):
    """The repository, or else the working folder. Worktrees of one repository share `ref` and `name`."""

    ref: Id
    name: str
    root: str
    branch: str | None = None
    worktree: str | None = None


class Subagent(Struct):
    id: HostedId
    title: Label | None
    state: State
    call: Id | None = None


class Collision(Struct):
    """A file that these `others`, all live, have edited within the hour too. `last` is the newest of the edits."""

    ref: Id
    path: str
    others: list[HostedId]
    last: Moment


class Score(Struct):
    """`streak` is how many calls in a row have gone well."""

    edits: int
    commands: int
    streak: int


class Session(Struct, kw_only=True):
    """Counts are the session's own work: not its subagents', not inherited history.

    `title` is the nickname, else the agent's title, else the last prompt. `certainty` and `reason` qualify `state`.
    Costs are estimates at API list prices and leave out `unpriced_tokens`. Events with a `seq` below
    `inherited_before` were copied from another session. `queued` prompts are typed but not yet taken. `pane` is
    the tmux pane of `pid`. A `watch_only` product offers no way to steer it. `unseen` means that it has come to
    rest since `seen_until`, the time of the newest event that a person saw. An `owned` session runs as a child of a
    tailtower server. A `quiet` product sends no notifications unless asked to. `steering` is null in a command's
    output.
    """

    id: HostedId
    source: Id
    source_label: Id
    watch_only: bool
    native_id: Id
    parent: HostedId | None
    parent_native_id: Id | None
    host: Id | None = None
    title: Label | None
    nickname: Label | None
    last_prompt: Label | None
    cwd: str | None
    project: Project | None
    model: str | None
    provider: str | None
    agent_version: str | None
    pid: int | None
    pane: str | None
    state: State
    certainty: Certainty
    reason: Reason
    waits_visible: bool
    attention: Attention | None
    activity: Activity
    status: Status
    permission_tier: Tier | None
    permission: Permission | None
    turns: int
    tool_calls: int
    tool_failures: int
    files_edited: list[str]
    score: Score
    collisions: list[Collision]
    tokens: Tokens | None
    tokens_per_second: float | None
    context: Context | None
    cost_usd: float | None
    unpriced_tokens: int
    cost_with_subagents_usd: float | None
    unpriced_with_subagents_tokens: int
    todo: TodoCount | None
    jobs: list[Job]
    subagents: list[Subagent]
    queued: list[Label]
    started: Moment | None
    updated: Moment | None
    seen_until: Moment | None
    unseen: bool
    empty: bool
    inherited_before: int
    unreadable: int
    unknown: int
    owned: bool = False
    quiet: bool = False
    steering: Steering | None = None

    @property
    def short_id(self) -> str:
        return short_id(self.native_id)

    @property
    def in_turn(self) -> bool:
        """A wait for credit or a sign-in comes after its turn has ended."""
        return self.state in ("working", "needs_you") and self.reason != "provider_fault"

    @property
    def short_ref(self) -> str:
        """With its machine, if that is another."""
        return hosted(self.short_id, self.host) if self.host else self.short_id


def short_id(native_id: str) -> str:
    """A prefix to type: up to eight characters after any word that starts the native id."""
    word = re.match(r"[a-z]*[g-z][a-z]*[-_]", native_id)
    return native_id[: 8 + (word.end() if word else 0)]


class Indexing(Struct):
    """How far the reading of logs has come. Totals and search are partial until it is over."""

    logs_done: int
    logs_total: int
    bytes_done: int
    bytes_total: int


# An `active_since` that drops every finished session.
UNFINISHED = 1e12


class SessionQuery(Struct, kw_only=True):
    """`empty` and `subagents` add those sessions. `active_since` drops older finished ones. `host` is a member."""

    limit: int | None = None
    offset: int = 0
    empty: bool = False
    subagents: bool = False
    active_since: float | None = None
    host: str | None = None


class SessionList(Struct):
    """Those that need you first, then working, then newest. `total` counts all that match, whatever the limit."""

    sessions: list[Session]
    total: int
    indexing: Indexing | None
    missing: list[Member] = []


class EventPage(Struct):
    """Oldest first. With `more`, older events follow from `before` = the first `seq` here."""

    events: list[Event]
    more: bool


class JobOutput(Struct):
    """The end of what a background job has written so far."""

    path: str
    text: Annotated[str, Clip(4000, "tail")]


class Place(Struct):
    """A folder that is searched for logs."""

    source: Id
    source_label: Id
    path: str
    exists: bool


def place_in_list(state: State, updated: float | None, session_id: str) -> tuple[int, float, str]:
    """Those that need you first, then working, then newest."""
    return _RANKS.get(state, len(_RANKS)), -(updated or 0), session_id


def list_order(session: Session) -> tuple[int, float, str]:
    return place_in_list(session.state, session.updated, session.id)
