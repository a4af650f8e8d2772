"""The half of the decoder that follows tool calls, which are written again with their reply as they change."""

from msgspec import Struct

from tailtower.model.events import Outcome, Todos
from tailtower.sources import genai
from tailtower.sources.decoder import Decoder, DecoderState
from tailtower.sources.gemini.records import ToolCall, parts_of
from tailtower.sources.parsing import objects_at, text_at, unix_time
from tailtower.sources.tools import Tool, describe_call, todo_item

TOOLS = {
    "run_shell_command": Tool("command", "command"),
    "read_file": Tool("read", "file_path"),
    "read_many_files": Tool("search", "include"),
    "replace": Tool("edit", "file_path"),
    "write_file": Tool("edit", "file_path"),
    "glob": Tool("search", "pattern"),
    "grep_search": Tool("search", "pattern"),
    "search_file_content": Tool("search", "pattern"),
    "list_directory": Tool("search", "dir_path"),
    "google_web_search": Tool("web", "query"),
    "web_fetch": Tool("web", "prompt"),
    "invoke_agent": Tool("subagent", "prompt"),
    "write_todos": Tool("todo"),
    "ask_user": Tool("question", "questions"),
    "exit_plan_mode": Tool("plan", "plan_filename"),
    "list_background_processes": Tool("job"),
    "read_background_output": Tool("job"),
}
_ENDED = ("success", "error", "cancelled")
_BACKGROUND = ("Command moved to background", "Command is running in background")


class Written(Struct, array_like=True):
    """How much of a reply has become events."""

    said: bool = False
    counted: bool = False
    calls: int = 0


class GeminiState(DecoderState):
    """`request` is the last message for the model. `reopened`: the last line was that of a resume or a compression."""

    replies: dict[str, Written] = {}
    request: str | None = None
    reopened: bool = False
    copying: bool = False


class CallDecoder(Decoder[GeminiState]):
    state_type = GeminiState

    def follow_calls(self, reply_id: str, calls: list[ToolCall], written: Written) -> None:
        # A reply's calls keep their places in its list, and a model may use one id twice.
        keyed = [(f"{reply_id} {index}", call) for index, call in enumerate(calls)]
        for key, call in keyed[written.calls :]:
            arguments = call.args if isinstance(call.args, dict) else {}
            self.open_call(key, describe_call(TOOLS.get(call.name), call.name, arguments, self.state.cwd, self.detail))
        written.calls = max(written.calls, len(calls))
        for key, call in keyed:
            if call.status in _ENDED and key in self.state.calls:
                self._result(key, call)

    def _result(self, key: str, call: ToolCall) -> None:
        state = self.state
        state.time = max(state.time, unix_time(call.timestamp, 0))
        text = _output_of(call)
        ran = state.calls[key].action == "command" and not text.startswith(_BACKGROUND)
        exit_code = genai.exit_code_in(text) if ran else None
        outcome: Outcome = "failed" if exit_code else "ok"
        if call.status != "success":
            outcome = genai.failure_outcome(text, call.status == "cancelled")
        opened, result = self.close_call(key, outcome)
        result.exit_code = 0 if ran and outcome == "ok" else exit_code
        if self.detail:
            result.output = _printed(text) if ran else text
        if call.agent_id:
            result.subagent = f"{self.log.source}:{call.agent_id}"
        if outcome != "ok":
            return
        if opened.action == "edit":
            genai.add_edit(result, call.result_display, state.cwd)
        elif opened.action == "todo" and isinstance(call.args, dict):
            todos = [(text_at(todo, "description"), text_at(todo, "status")) for todo in objects_at(call.args, "todos")]
            self.emit(Todos([todo_item(words, status) for words, status in todos if status != "cancelled"]))
        elif call.name == "complete_task":
            self.end_turn("completed")


def _output_of(call: ToolCall) -> str:
    parts = parts_of(call.result)
    responses = [part.function_response for part in parts if part.function_response]
    # After a patch, a call's result can hold those of its siblings too.
    own = next((response for response in responses if response.id == call.id), responses[0] if responses else None)
    text = genai.response_text(own) or genai.words_of(parts)
    return text.removeprefix("<untrusted_context>\n").removesuffix("\n</untrusted_context>")


def _printed(text: str) -> str:
    """A command's own output, without the lines around it that are for the model."""
    for label in ("Process Group PGID: ", "Background PIDs: ", "Exit Code: "):
        before, _, last = text.rpartition("\n")
        text = before if last.startswith(label) else text
    return "" if text == "Output: (empty)" else text.removeprefix("Output: ")
