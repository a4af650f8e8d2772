"""The part of the decoder that follows the permission mode, which three kinds of line tell of."""

from typing import ClassVar

from tailtower.model.events import Tier
from tailtower.sources.transcript.calls import CallDecoder
from tailtower.sources.transcript.records import Attachment, Line

TIERS: dict[str, Tier] = {
    "default": "asks",
    "manual": "asks",
    "acceptEdits": "edits",
    "auto": "reviewer",
    "plan": "plan",
    "dontAsk": "refuses",
    "bypassPermissions": "bypass",
}
# After a plan is approved, the log names no mode but auto and bypass until the next prompt.
UNNAMED_MODE = "left plan mode"


class ModeDecoder(CallDecoder):
    tiers: ClassVar[dict[str, Tier]] = TIERS

    def mode_at_prompt(self, line: Line) -> None:
        if mode := line.permission_mode or (self.state.listed_mode if self.state.mode is None else None):
            self.set_mode(mode, self.tiers.get(mode))

    def listed_mode(self, line: Line) -> None:
        # A resume repeats the last such line, however stale. The first comes before any time is known.
        mode, previous = line.permission_mode, self.state.listed_mode
        self.state.listed_mode = mode
        if mode and mode != previous and self.state.time:
            self.set_mode(mode, self.tiers.get(mode))

    def mode_reminder(self, reminder: Attachment) -> None:
        """What the model is told of a mode is the only trace of a switch in mid-turn."""
        planning = self.state.mode == ("plan", "plan")
        if reminder.type == "plan_mode":
            self.set_mode("plan", "plan")
        elif reminder.type == "plan_mode_exit" and planning:
            self.state.listed_mode = "plan"
            self.set_mode(UNNAMED_MODE, None)
        elif reminder.type == "auto_mode" and not planning:
            mode = "bypassPermissions" if reminder.bypass else "auto"
            self.set_mode(mode, TIERS[mode])
