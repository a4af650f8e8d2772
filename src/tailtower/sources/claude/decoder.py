"""Claude Code's dialect of the transcript."""

from tailtower.model.events import Damage
from tailtower.sources.transcript.decoder import TranscriptDecoder
from tailtower.sources.transcript.prompts import FORK_BRIEF

IGNORED = frozenset(
    (
        "agent-name", "api-request", "api-request-blob", "api-request-route", "api-request-shape", "atis-latch",
        "call-started", "continued-in", "declined-call", "file-history-delta", "file-history-snapshot",
        "fork-context-ref", "last-prompt", "mode", "progress", "summary", "tools-used",
    )
)  # fmt: skip
# How a line of tool results begins, before any field that a model or a tool could fill. Other spellings are parsed.
_RESULTS, _HEAD_BYTES = b'"message":{"role":"user","content":[{"tool_use_id":', 240
_FORK_BRIEF = FORK_BRIEF.encode()


class ClaudeDecoder(TranscriptDecoder):
    ignored = IGNORED
    quotes = True

    def feed(self, record: bytes | Damage) -> None:
        """Tool results are most of a log's bytes, and few of them bear on its usage."""
        state = self.state
        if not (
            self.counting
            and not state.calls
            and isinstance(record, bytes)
            and record.find(_RESULTS, 0, _HEAD_BYTES) > 0
            and self.facts.cwd
            and (state.first_prompt or b'"promptId"' not in record)
            and not (self.log.parent and _FORK_BRIEF in record)
        ):
            super().feed(record)
