"""What a pane shows: its input box, or a permission dialog."""

import re
from functools import cached_property
from typing import NamedTuple

from rich.ansi import AnsiDecoder
from rich.cells import set_cell_size
from rich.style import Style
from rich.text import Text

from tailtower.control.tmux.client import Capture
from tailtower.sources.recipes.terminal import Dialog, Terminal

LANDMARK_LENGTH = 12
_FRAME = re.compile(r"^ *[│┃]|[│┃] *$", re.MULTILINE)
_UNSEEN = re.compile(r"[\s\u200b]")
# rich does not know an underline's colour, and would take its numbers for codes of their own: 2 is dim.
_UNDERLINE_COLOUR = re.compile(r"\x1b\[58[;:][\d;:]*m")
_OPTION = re.compile(r"^[│ ]*[❯›●>]? *(\d)\. (.*?)[ │]*$", re.MULTILINE)
_CHOICE = re.compile(r"^[│ ]*[❯›●>] \d+\. .*\n[│ ]+\S|(?i:esc to (?:cancel|exit))$", re.MULTILINE)


class Input(NamedTuple):
    """`text` is empty unless someone has typed. With `shell`, Enter runs it as a command."""

    text: str
    shell: bool


class Asking(NamedTuple):
    """`key` approves once, and is None if no key surely would. All texts are `squeezed`.

    `landmarks` are the first words of the body and of the options, by which the dialog was recognised.
    """

    body: str
    command: str | None
    key: str | None
    landmarks: tuple[str, ...] = ()


class View:
    def __init__(self, capture: Capture, recipe: Terminal) -> None:
        self.capture, self._recipe = capture, recipe
        decoder = AnsiDecoder()
        lines = [decoder.decode_line(line) for line in _UNDERLINE_COLOUR.sub("", capture.text).split("\n")]
        for line in lines:
            line.rstrip()
        self._styled = Text("\n").join(lines)
        self.plain = self._styled.plain

    @cached_property
    def input(self) -> Input | None:
        """None while anything else has the keyboard."""
        box, capture = self._recipe.box, self.capture
        found = self._last(box.pattern)
        if found is None or _CHOICE.search(self.plain, found.end()):
            return None
        start, end = found.span("text")
        in_box = self.plain.count("\n", 0, start) <= capture.cursor_row <= self.plain.count("\n", 0, end)
        if (box.cursor and not in_box) or (box.cursor == "shown" and not capture.cursor_shown):
            return None
        lines = self._without_dim(start, end).split("\n")
        if edge := found.groupdict().get("edge"):
            lines = [set_cell_size(line, len(edge)) for line in lines]
        text = _FRAME.sub("", "\n".join(lines)).replace("\u200b", "").strip()
        return Input("" if box.hint and re.fullmatch(box.hint, text) else text, bool(found["shell"]))

    @cached_property
    def asking(self) -> Asking | None:
        dialog = self._recipe.dialog
        found = self._last(dialog.pattern) if dialog and self.input is None else None
        if dialog is None or found is None:
            return None
        command = re.search(dialog.command, found["body"], re.MULTILINE)
        landmarks = tuple(squeezed(found[part].partition("\n")[0])[:LANDMARK_LENGTH] for part in ("body", "options"))
        body, key = squeezed(found["body"]), self._key(dialog, found)
        return Asking(body, command and squeezed(command["command"]), key, tuple(filter(None, landmarks)))

    @property
    def offers_choice(self) -> bool:
        return self.input is None and _CHOICE.search(self.plain) is not None

    def shows(self, pattern: str | None) -> bool:
        return pattern is not None and re.search(pattern, self.plain, re.MULTILINE) is not None

    def _last(self, pattern: str) -> re.Match[str] | None:
        """The one that starts lowest: what stands above it is history, which a model can make look like anything."""
        compiled = re.compile(pattern, re.MULTILINE)
        starts = [0, *(newline.end() for newline in re.finditer("\n", self.plain))]
        return next(filter(None, (compiled.match(self.plain, start) for start in reversed(starts))), None)

    def _key(self, dialog: Dialog, found: re.Match[str]) -> str | None:
        options = found["options"]
        if not dialog.buttons:
            numbers = [number for number, label in _OPTION.findall(options) if label == dialog.once]
            return numbers[0] if len(numbers) == 1 else None
        if not all(label in options for label in dialog.buttons):
            return None
        # Only its colour tells the selected button from the others.
        colours = {
            label: self._style(found.start("options") + options.index(label)).bgcolor for label in dialog.buttons
        }
        once = colours.pop(dialog.once)
        return "Enter" if len(set(colours.values())) == 1 and once not in colours.values() else None

    def _style(self, offset: int) -> Style:
        styles = (span.style for span in self._styled.spans if span.start <= offset < span.end)
        return next((style for style in styles if isinstance(style, Style)), Style.null())

    def _without_dim(self, start: int, end: int) -> str:
        """A suggestion is dim, but for its first letter, which lies under the cursor."""
        letters = list(self.plain)
        for span in self._styled.spans:
            if start <= span.end and span.start < end and isinstance(span.style, Style) and span.style.dim:
                first = span.start - bool(self._style(span.start - 1).reverse)
                letters[first : span.end] = " " * (span.end - first)
        return "".join(letters[start:end])


def squeezed(text: str) -> str:
    """Without what wrapping and frames add or take away."""
    return _UNSEEN.sub("", text).replace("│", "").replace("┃", "")
