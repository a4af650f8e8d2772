"""What can be done to a session, and what stands in the way of the rest."""

from typing import Annotated, Literal

from msgspec import Struct

from tailtower.model.events import Tier
from tailtower.model.text import Id, Internal, Label, NotOnStream

Verb = Literal["send", "stop", "end", "resume", "takeover", "set_model", "set_mode", "ask", "screen"]
Channel = Literal["owned", "hook", "daemon", "tmux"]
Obstacle = Literal[
    "watch_only",
    "subagent",
    "not_running",
    "still_running",
    "no_turn",
    "busy",
    "no_terminal",
    "in_terminal",
    "not_owned",
    "owned_elsewhere",
    "needs_server",
    "demo",
    "unsupported",
    "unsure_process",
    "outside_workspaces",
    "agent_missing",
    "too_many",
    "no_images",
    "full_access",
    "dialog_open",
    "copy_mode",
    "draft",
    "no_details",
    "request_changed",
    "request_gone",
    "unreachable",
    "not_from_here",
    "not_all_shown",
    "expired",
    "outcome_unknown",
]


class Choice(Struct, frozen=True):
    """A model, a mode or a preset. `id` is what an action names."""

    id: Id
    label: Label
    tier: Tier | None = None


class Steering(Struct, kw_only=True):
    """Each verb is in `can` or in `cannot`. `channel` is how a message would go.

    `model` and `mode` are ids among `models` and `modes`. `held` messages wait in tailtower, oldest first, behind
    `held_by`. `attach` is the command that opens the session's terminal. `alert` says that a key press answered
    something else than was meant, and `alerted` when. `to_answer` is the command after which its waits could be
    answered from here. `trouble` is what went wrong with an owned session since its last message went out.
    """

    can: list[Verb]
    cannot: dict[Verb, Obstacle]
    channel: Channel | None = None
    takes_images: bool = False
    model: Id | None = None
    models: tuple[Choice, ...] = ()
    mode: Id | None = None
    modes: tuple[Choice, ...] = ()
    held: tuple[Label, ...] = ()
    held_by: Obstacle | None = None
    attach: str | None = None
    alert: str | None = None
    alerted: float | None = None
    to_answer: str | None = None
    trouble: Annotated[Label | None, NotOnStream()] = None


class Startable(Struct, kw_only=True):
    """An agent that can be started. It is ready with a `command`, or missing with the command to `install` it."""

    name: Id
    label: Label
    command: str | None
    install: str | None
    presets: list[Choice]
    preset: Id | None
    model: Id | None = None


class Workspace(Struct):
    """An allowed folder. An action may name it by `ref`, which masking leaves whole."""

    ref: Id
    path: str


class Launchpad(Struct):
    """`agents` start as owned sessions. `in_tmux` are those that `run` starts in a pane: none without tmux."""

    agents: list[Startable]
    workspaces: list[Workspace]
    in_tmux: list[Startable] = []


class Models(Struct):
    """What an agent offers now. `default` is among them."""

    models: list[Choice]
    default: Id | None


class Screen(Struct):
    """A pane as it now looks. `text` holds colour codes. `above` are rows that scrolled away, for masking only."""

    text: str
    columns: int
    rows: int
    above: Annotated[str, Internal()] = ""


OBSTACLES: dict[Obstacle, str] = {
    "watch_only": "this product offers no way to steer it",
    "subagent": "a subagent is steered through its parent",
    "not_running": "no process runs this session: resume it or take it over",
    "still_running": "a process still runs this session: end it or take it over",
    "no_turn": "no turn is running",
    "busy": "the agent is in the middle of a turn: force the takeover to end it",
    "no_terminal": "this session runs outside tmux: take it over first",
    "in_terminal": "this session can be steered where it is, and needs no takeover",
    "not_owned": "only a session that tailtower started can switch this from here",
    "owned_elsewhere": "another tailtower process owns this session",
    "needs_server": "this needs a server with control: see `tailtower init`, or --allow-control --no-stream-mode",
    "demo": "the demo's agents are made up, and can only be approved or rejected",
    "unsupported": "this agent offers no way to do that",
    "unsure_process": "it is not certain which process runs this session",
    "outside_workspaces": "this session's folder is no allowed workspace: add it to control.workspaces and restart",
    "agent_missing": "the agent or its adapter is not installed",
    "too_many": "as many sessions are owned as the limit allows: end one first",
    "no_images": "this agent takes no images from here",
    "full_access": "this gives the agent full access, and needs its own confirmation",
    "dialog_open": "a dialog or menu is open in the agent's terminal",
    "copy_mode": "the agent's tmux pane is in copy mode, or takes no keys of its own",
    "draft": "an unsent draft is in the agent's input box",
    "no_details": "the agent did not say what it would do, so this cannot be approved from here",
    "request_changed": "the request has changed since it was shown",
    "request_gone": "that request is answered or withdrawn",
    "unreachable": "that machine cannot be reached",
    "not_all_shown": "a masked part could hide a command, so this can be approved only on its own machine",
    "expired": "the action reached that machine too late, so nothing was done",
    "outcome_unknown": "that machine's answer was lost, so the outcome is unknown: look before you try again",
    "not_from_here": "that machine must allow control, and name this one in its fleet.steered_by",
}
