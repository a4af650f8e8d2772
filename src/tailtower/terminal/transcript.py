"""Events in words, for a terminal."""

import textwrap

from rich.console import Console
from rich.segment import Segment, Segments
from rich.text import Text

from tailtower.model import events as e
from tailtower.model.plain import plain, plain_line
from tailtower.model.session import Session
from tailtower.model.status import ACTION_WORDS, marker_words, one_line

AUTHORS: dict[e.Author, str] = {"person": "you", "agent": "parent agent", "system": "system"}
MARKER_STYLES: dict[type, str] = {
    e.Approval: "yellow",
    e.Problem: "red",
    e.PermissionChange: "bold red",
    e.TurnEnd: "magenta",
    e.Unreadable: "yellow",
}
OUTPUT_LINES = 6
LINE_LENGTH = 160


class Transcript:
    def __init__(self, full: bool) -> None:
        self._full = full
        self._console = Console(soft_wrap=True, highlight=False)
        self._state: tuple[object, ...] = ()

    def print(self, event: e.Event) -> None:
        text, style = self.words(event)
        if text:
            # As segments, since laying out a Text takes far longer than reading the log.
            look, lines = self._console.get_style(style or "none"), plain(text).expandtabs().split("\n")
            self._console.print(Segments((Segment(line, look) for line in lines), new_lines=True))

    def print_status(self, session: Session) -> None:
        """Only when the state has changed: the events already tell the rest."""
        state = (session.state, session.attention)
        if state != self._state:
            self._state = state
            self._console.print(Text(plain_line(session.status.line), "bold yellow" if session.attention else "bold"))

    def words(self, event: e.Event) -> tuple[str, str]:
        match event:
            case e.Prompt():
                return f"\n❯ {AUTHORS[event.author]}{' (queued)' * event.queued}: {event.text}", "bold cyan"
            case e.Reply():
                return event.text + " [cut short]" * event.cut, ""
            case e.Thinking() | e.Notice() if self._full:
                return textwrap.indent(event.text, "  ┊ "), "dim"
            case e.Call():
                target = event.target if self._full else one_line(event.target, LINE_LENGTH)
                return (
                    f"  → {ACTION_WORDS[event.action]}{': ' * bool(target)}{target}{self._diffs(event.changes)}",
                    "blue",
                )
            case e.Result():
                return self._result(event), "dim" if event.outcome == "ok" else "red"
        words = marker_words(event, lambda text: one_line(text, LINE_LENGTH))
        return f"  {words}" if words else "", MARKER_STYLES.get(type(event), "dim")

    def _result(self, result: e.Result) -> str:
        lines = result.output.rstrip().split("\n") if result.output.strip() else []
        if not self._full:
            shown = lines[-OUTPUT_LINES:] if result.action == "command" or result.outcome != "ok" else []
            lines = ["…"] * (0 < len(shown) < len(lines)) + [line[:LINE_LENGTH] for line in shown]
        if result.outcome != "ok":
            lines.append(f"✗ exit code {result.exit_code}" if result.exit_code else f"✗ {result.outcome}")
        diffs = self._diffs(result.changes) if result.action == "command" else ""
        return textwrap.indent("\n".join(lines), "    ") + diffs

    def _diffs(self, changes: tuple[e.Change, ...]) -> str:
        diffs = (change.diff for change in changes if self._full and change.diff)
        return "".join("\n" + textwrap.indent(diff, "    ") for diff in diffs)
