"""Qoder's dialect of the transcript."""

import msgspec
from msgspec import Raw
from msgspec.structs import replace

from tailtower.model.events import Tier, Usage
from tailtower.sources.parsing import ABSENT, objects_at, parse, parse_or
from tailtower.sources.qoder import SUBAGENT_PREFIX
from tailtower.sources.qoder.records import QoderLine, QoderMessage, QoderUsage
from tailtower.sources.tools import Tool
from tailtower.sources.transcript import modes, prompts, tools
from tailtower.sources.transcript.calls import TranscriptState
from tailtower.sources.transcript.decoder import FINAL_STOPS, TranscriptDecoder
from tailtower.sources.transcript.records import Attachment, Block, Line, ReplyUsage

IGNORED = frozenset(
    (
        "active-leaf", "agent-name", "content-replacement", "file-history-snapshot", "last-prompt", "mode", "progress",
        "relocated", "session_meta", "summary", "tag", "token-stats", "worktree-state",
    )
)  # fmt: skip
TIERS: dict[str, Tier] = modes.TIERS | {
    "accept_edits": "edits",
    "dont_ask": "refuses",
    "bypass_permissions": "bypass",
    "yolo": "bypass",
}
IDE_TOOLS = {"SearchReplace": Tool("edit", "file_path"), "DeleteFile": Tool("delete", "file_path")}

_LINE = msgspec.json.Decoder(QoderLine)
_EACH = msgspec.json.Decoder(list[Raw])
_SETTINGS = ("workspace-directories", "runtime-config")


class QoderState(TranscriptState):
    """`routed` is the model that `auto` stands for."""

    configured: str | None = None
    routed: str | None = None
    window: int | None = None


class QoderDecoder(TranscriptDecoder):
    state: QoderState
    state_type = QoderState
    ignored = IGNORED
    tiers = TIERS
    known_tools = tools.TOOLS | IDE_TOOLS
    subagent_prefix = SUBAGENT_PREFIX

    def decode(self, record: bytes) -> None:
        line, state = parse(_LINE, record), self.state
        if line.type in _SETTINGS:
            self._settings(line)
            return
        # Metadata is appended again later, so its time is no sign of activity.
        line.timestamp = line.timestamp if isinstance(line.timestamp, str) else None
        line.prompt_id = None  # Here a repeated one does not mean a fork.
        state.routed = line.business_model_key or state.routed
        self.admit(line)

    def take(self, line: Line) -> None:
        assert isinstance(line, QoderLine)
        if line.type == "assistant" and line.message:
            self._reply(line, line.message)
        else:
            super().take(line)
        if line.type == "user" and line.message and self._ends_a_command(line.message):
            self.end_turn("completed")

    def reads(self, record_type: str) -> bool:
        return record_type in _SETTINGS or super().reads(record_type)

    def is_marked(self, line: Line, text: str) -> bool:
        kind = prompts.kind_of(line.origin)
        if kind == "task-notification":
            return True
        by_the_cli = text.startswith((prompts.INTERRUPTION, prompts.LOCAL_OUTPUT, prompts.SHELL_INPUT))
        return kind in ("human", "peer") and not (line.is_meta or by_the_cli or text.startswith(prompts.SHELL_OUTPUT))

    def mode_reminder(self, reminder: Attachment) -> None:
        """Only prompts are known to name the mode."""

    def usage(self, reply_id: str, model: str | None, used: ReplyUsage) -> Usage:
        usage = super().usage(reply_id, model, used)
        tokens = usage.tokens
        usage.tokens = replace(tokens, input=max(0, tokens.input - tokens.cache_read - tokens.cache_write))
        usage.metered = not (isinstance(used, QoderUsage) and used.credits)
        return usage

    def call(self, block: Block) -> None:
        if isinstance(arguments := block.input, dict):  # The IDE's spellings.
            if block.name == "Write" and "file_content" in arguments:
                arguments["content"] = arguments.pop("file_content")
            elif block.name == "SearchReplace" and (edits := objects_at(arguments, "replacements")):
                del arguments["replacements"]
                arguments["edits"] = [
                    {"old_string": edit.get("original_text"), "new_string": edit.get("new_text")} for edit in edits
                ]
        super().call(block)

    def results(self, blocks: list[Block], line: Line) -> None:
        details = parse_or(_EACH, line.tool_use_result, []) if len(blocks) > 1 else [line.tool_use_result]
        kinds = line.tool_denial_kind if isinstance(line.tool_denial_kind, list) else [line.tool_denial_kind]
        # A list that is shorter than the results leaves out those that it has nothing to say of.
        denied = blocks if len(kinds) == len(blocks) else [block for block in blocks if block.is_error]
        denials = {block.tool_use_id: kind for block, kind in zip(denied, kinds, strict=False)}
        for position, block in enumerate(blocks):
            kind = denials.get(block.tool_use_id)
            line.tool_denial_kind = "cancelled" if kind == "interrupted" else kind
            line.tool_use_result = details[position] if len(details) == len(blocks) else ABSENT
            self.result(block, line)

    def _settings(self, line: QoderLine) -> None:
        state, facts = self.state, self.facts
        if line.directories:
            facts.cwd = line.directories[0]
            state.cwd = state.cwd or facts.cwd
        if line.model and line.model != state.configured:
            facts.model = state.configured = line.model
            facts.window = state.window = None
        if line.context_window:
            facts.window = state.window = line.context_window

    def _reply(self, line: QoderLine, message: QoderMessage) -> None:
        state = self.state
        if message.model == "auto":
            message.model = state.routed or state.configured or message.model
        if used := message.usage:
            self._context(used)
            if not (used.input_tokens or used.output_tokens):
                message.usage = None  # Withheld, not zero.
        if state.inferred_end is not None:
            self.continue_turn()
        super().take(line)
        if message.stop_reason in FINAL_STOPS:
            self.end_turn("completed")
        elif state.answered and message.id is None:  # With no reply id, no later line will bring a stop reason.
            self.end_turn("completed", inferred=True)

    def _context(self, used: QoderUsage) -> None:
        ratio, window = used.context_usage_ratio, self.state.window
        if ratio is None or not 0.001 <= ratio <= 1:
            return
        if window:
            self.facts.context = round(ratio * window)
        elif used.input_tokens:
            self.facts.window = round(used.input_tokens / ratio)

    def _ends_a_command(self, message: QoderMessage) -> bool:
        """A built-in command's output is all the answer that it gets."""
        return not self.state.calls and tools.text_of(message.content).startswith("<local-command-std")
