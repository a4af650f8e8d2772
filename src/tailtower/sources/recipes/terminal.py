"""How an agent's own terminal program is started, read and typed into. Patterns are searched line by line."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import Literal, NamedTuple

from tailtower.model.events import Tier

COMMANDS = r"[!/]|(?:exit|quit|:w?q!?)\s*\Z"
Values = Literal["none", "one", "many"]


class Box(NamedTuple):
    """The input box.

    In `pattern`, the group `text` is what it holds, `shell` shows that Enter would run it, and `edge` is as wide as
    the box. `hint` is what an empty one shows, unless that is dim. With `cursor`, keys reach the box only while the
    terminal's cursor is in it. `queue` shows above a message that the agent has queued but not logged.
    """

    pattern: str
    hint: str | None = None
    cursor: Literal["placed", "shown"] | None = None
    queue: str | None = None


class Dialog(NamedTuple):
    """A permission dialog. Escape rejects.

    In `pattern`, `body` says what is asked and `options` lists the answers, of which `once` is the label that approves
    once. They are numbered, or else a row of `buttons`. `command` finds the whole `command` in a body that shows one.
    """

    pattern: str
    command: str
    once: str
    buttons: tuple[str, ...] = ()
    settle_seconds: float = 0.5


class Terminal(NamedTuple):
    """`{}` in a flag stands for its value. `modes` has the flags of each tier, `asks` among them.

    `variables` are its vendor's, where no ACP recipe names them. With the flag `fork`, `resume` starts a copy.

    `process` matches the running program, `headless` are arguments with which it shows no screen, and `shared` those of
    a child that serves other sessions too. `limits` are flags that narrow its rights, so a takeover repeats them.

    A text that matches `commands` would run as one, and with `runs_shell` a pasted `!` does. `stash` puts a draft aside
    until the next message is sent, and `stashed` shows while one is. A paste of more than a line or `longest_paste`
    characters is not taken for the person's words. `swallows_enter` is for one that takes a quick Enter for a paste.
    """

    programs: tuple[str, ...]
    install: str
    process: str
    modes: Mapping[Tier, tuple[str, ...]]
    prompt: tuple[str, ...]
    resume: tuple[str, ...]
    box: Box
    dialog: Dialog | None = None
    new_id: tuple[str, ...] = ()
    fork: str | None = None
    model: tuple[str, ...] = ("--model={}",)
    variables: tuple[str, ...] = ()
    headless: tuple[str, ...] = ()
    shared: tuple[str, ...] = ()
    limits: Mapping[str, Values] = MappingProxyType({})
    commands: str = COMMANDS
    runs_shell: bool = False
    stash: str | None = None
    stashed: str | None = None
    longest_paste: int | None = None
    swallows_enter: bool = False
    stop: tuple[str, ...] = ("Escape",)
