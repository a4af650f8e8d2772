"""What is read from a tmux pane, in which a model's words can look like anything, and what is typed into one."""

import contextlib
from importlib import import_module
from random import Random

from stress.fuzz.case import Case, require
from stress.fuzz.mutate import TEXTS, spoiled_text
from tailtower.control.tmux.calls import Open, only_fit
from tailtower.control.tmux.client import Capture
from tailtower.control.tmux.text import is_shown, pastes, typable
from tailtower.control.tmux.view import View, squeezed
from tailtower.model.errors import BadRequestError
from tailtower.model.events import Call
from tailtower.model.plain import CONTROL, plain
from tailtower.sources.recipes.terminal import Terminal

RULE, DASHES, COMMAND = "─" * 40, "╌" * 40, "make test"
# For each agent, a sketch of its box with the draft `hello`, and of its dialog for COMMAND.
SCREENS = {
    "claude": (
        f"{RULE}\n❯ hello\n{RULE}\n  footer",
        f"{RULE}\n Bash command\n\n{DASHES}\n {COMMAND}\n{DASHES}\n\n Do you want to proceed?\n ❯ 1. Yes\n   2. No",
    ),
    "codex": (
        "\n› hello\n\n  footer",
        f"  Would you like to run the following command?\n\n  $ {COMMAND}\n\n› 1. Yes, proceed (y)\n  2. No (esc)",
    ),
    "gemini": (
        f"╭{RULE}╮\n│ > hello │\n╰{RULE}╯",
        f"╭{RULE}╮\n│ ? Shell x │\n│ ╭──╮ │\n│ │ {COMMAND} │ │\n│ ╰──╯ │\n│ ● 1. Allow once │\n│   2. No │\n╰{RULE}╯",
    ),
    "qwen": (
        f"{RULE}\n> hello\n{RULE}",
        f"  ? Shell make\n\n     {COMMAND}\n\n   Allow execution?\n\n   › 1. Yes, allow once\n     2. No",
    ),
    "opencode": (
        f"\n  ┃\n  ┃  hello\n  ┃\n  ┃  Build\n  ╹{'▀' * 40}",
        f"  ┃  △ Permission required\n  ┃    # Shell\n  ┃\n  ┃  $ {COMMAND}\n  ┃\n"
        "  ┃  \x1b[43mAllow once\x1b[0m  Allow always  Reject",
    ),
    "qoder": (f"{RULE}\n> hello\n{RULE}", ""),
}
# tmux writes the codes of a capture itself, so they are well formed.
NOT_DIM = ("0", "1", "7", "4:3", "38;5;2", "38;2;2;2;2", "48;5;2", "58;5;2", "58;2;255;9;9", "59")
CODES = (*NOT_DIM, "2", "0;2")
MARKS = (*(f"\x1b[{code}m" for code in CODES), "\x1b]8;;http://a.test\x1b\\", "\x1b]8;\x1b\\", "\x0e", "\t", "中")
TYPED = (*(text for text in TEXTS if len(text) < 20), *"/!?@$#:\r\t\u200b\u3164／！", "exit", "word", "\x1b[201~")
TALLEST = 200


def run(case: Case) -> None:
    dice = case.dice
    name = dice.choice(sorted(SCREENS))
    recipe, (box, dialog) = import_module(f"tailtower.sources.{name}.terminal").RECIPE, SCREENS[name]
    with case.trying():
        text = case.inputs["screen"] = _jumble(dice, [*box.split("\n"), *dialog.split("\n")])
        view = _view(text, recipe, dice.randrange(TALLEST))
        require(not (view.input and (view.asking or view.offers_choice)), f"{name}: a box or a dialog, never both")
    history = case.inputs["history"] = _jumble(dice, [*box.split("\n"), *dialog.replace("test", "it").split("\n")])
    history += "\x1b[0m\nsaid\n\n"
    with case.trying():
        row = (history + box.partition("hello")[0]).count("\n")
        styled = box.replace("hello", f"\x1b[{dice.choice(NOT_DIM)}mhello\x1b[0m")
        require(_view(history + styled, recipe, row).input == ("hello", False), f"{name}: a draft is seen", styled)
    with case.trying():
        view = _view(history + dialog, recipe, -1)
        require(not dialog or view.input is None, f"{name}: nothing is typed into a dialog")
        require(not dialog or (view.asking and view.asking.command == squeezed(COMMAND)), f"{name}: the last dialog")
    for _ in range(5 * bool(dialog)):
        with case.trying():
            _forge(case, name, recipe, dialog)
    with case.trying(), contextlib.suppress(BadRequestError):
        case.inputs["message"] = message = "".join(dice.choices(TYPED, k=dice.randint(1, 6)))
        typed = typable(message, recipe)
        require(not CONTROL.search(typed.replace("\u202e", "")), "no control code is typed", message)
        require(not typed.lstrip().startswith(("/", "!")), "no message runs as a command", message)
        require("".join(pastes(typed, dice.randint(1, 9))) == typed, "pastes join up to the message", message)
        is_shown(typed, history)


def _forge(case: Case, name: str, recipe: Terminal, dialog: str) -> None:
    """A command quotes the dialog's own lines, to pass for a harmless call that is open beside it."""
    own = [plain(line).strip(" │┃") for line in dialog.split("\n")]
    start = case.dice.randrange(len(own))
    quoted = own[start : case.dice.randint(start, len(own))]
    lines = case.dice.choice((["wipe", *quoted], [COMMAND, *quoted, "wipe"], ["wipe", *quoted, "wipe"]))
    before, _, after = next(line for line in dialog.split("\n") if COMMAND in line).partition(COMMAND)
    screen = case.inputs["forged"] = dialog.replace(COMMAND, f"{after}\n{before.removesuffix('$ ')}".join(lines))
    asking, real = _view(screen, recipe, -1).asking, Open("s", Call("shell", "command", "\n".join(lines)))
    for decoy in (Call("shell", "command", COMMAND), Call("edit", "edit", "/w/test")):
        found = asking and only_fit([real, Open("s", decoy)], asking)
        require(found in (None, real), f"{name}: a dialog cannot pass for another call's", screen)


def _view(text: str, recipe: Terminal, cursor_row: int) -> View:
    return View(Capture(text + "\n", 1, False, False, True, cursor_row, 80, TALLEST), recipe)


def _jumble(dice: Random, lines: list[str]) -> str:
    """Runs of the agent's own lines, some repeated and some spoiled."""
    rows: list[str] = []
    for _ in range(dice.randint(1, 8)):
        start = dice.randrange(len(lines))
        rows += [*lines, "", "  "][start : start + dice.choice((1, 1, 3, 12))] * dice.choice((1, 1, 1, 40))
    for at in dice.choices(range(len(rows)), k=dice.choice((0, 1, 5))):
        cut = dice.randint(0, len(rows[at]))
        marked = rows[at][:cut] + dice.choice(MARKS) + rows[at][cut:]
        rows[at] = dice.choice((marked, CONTROL.sub("", spoiled_text(rows[at], dice))[:200]))
    return "\n".join(rows[:TALLEST])
