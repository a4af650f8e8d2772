"""Claude Code's dialect of the transcript."""

from tailtower.sources.transcript.decoder import TranscriptDecoder

IGNORED = frozenset(
    (
        "agent-name", "api-request", "api-request-blob", "api-request-route", "api-request-shape", "atis-latch",
        "call-started", "declined-call", "file-history-delta", "file-history-snapshot", "fork-context-ref",
        "last-prompt", "mode", "progress", "summary", "tools-used",
    )
)  # fmt: skip


class ClaudeDecoder(TranscriptDecoder):
    ignored = IGNORED
