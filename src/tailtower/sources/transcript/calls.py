"""The half of the decoder that pairs tool calls with results, and follows tasks and jobs."""

from typing import Any, ClassVar

import msgspec

from tailtower.model.events import Change, Result, TodoItem, Todos, Usage
from tailtower.sources import changes
from tailtower.sources.decoder import Decoder, DecoderState, OpenCall
from tailtower.sources.parsing import parse_or, text_at
from tailtower.sources.tools import Tool, describe_call, todo_item, todo_items
from tailtower.sources.transcript import tools
from tailtower.sources.transcript.records import Block, Line, ToolDetails

_DETAILS = msgspec.json.Decoder(ToolDetails)
_NO_DETAILS = ToolDetails()


class TranscriptState(DecoderState):
    """`marks_turns`: this release marks the lines that start a turn. `named`: a person gave the title.

    `copying`: the last message was marked as a fork's copy. `writer` wrote the last reply, and `origin` the copies
    that came before this turn.
    """

    first_prompt: str | None = None
    copying: bool = False
    writer: str | None = None
    origin: str | None = None
    marks_turns: bool = False
    named: bool = False
    listed_mode: str | None = None
    shell_input: str | None = None
    reply: str | None = None
    model: str | None = None
    usage_seq: int = -1
    unnamed_replies: int = 0
    answered: bool = False
    tasks: dict[str, TodoItem] = {}


class CallDecoder(Decoder[TranscriptState]):
    state_type: ClassVar[type[DecoderState]] = TranscriptState
    known_tools: ClassVar[dict[str, Tool]] = tools.TOOLS
    subagent_prefix: ClassVar[str] = ""
    """What makes an `agentId` a native id."""

    def call(self, block: Block) -> None:
        if block.id in self.state.calls:
            return
        tool = self.known_tools.get(block.name)
        if self.counting and not (tool and tool.action == "web"):
            return
        arguments = block.input if isinstance(block.input, dict) else {}
        call = describe_call(tool, block.name, arguments, self.state.cwd, self.detail)
        self.open_call(block.id, call, arguments if call.action in ("todo", "job") else None)

    def results(self, blocks: list[Block], line: Line) -> None:
        for block in blocks:
            self.result(block, line)

    def result(self, block: Block, line: Line) -> None:
        if block.is_error:
            text = tools.raw_text(block.content)
            call, result = self.close_call(block.tool_use_id, tools.failure_outcome(line, text))
            if call.action == "subagent":
                self.facts.ended_delegations[block.tool_use_id] = self.state.time
            exited = tools.EXIT_CODE.match(text) if call.action == "command" else None
            result.exit_code, result.output = (int(exited[1]), text[exited.end() :]) if exited else (None, text)
            return
        call, result = self.close_call(block.tool_use_id, "ok")
        if self.detail:
            result.output = tools.raw_text(block.content)
        if call.action in ("read", "search", "other") or (call.action == "edit" and not self.detail):
            return
        details = parse_or(_DETAILS, line.tool_use_result, _NO_DETAILS)
        if call.action == "command":
            self._ran(call, result, details, block)
        elif call.action == "edit":
            if details.structured_patch:
                result.changes = (changes.from_hunks(call.target, tools.hunk_lines(details.structured_patch)),)
            elif details.type == "create":
                result.changes = (Change(call.target, "create"),)
        elif call.action == "todo":
            self._update_todos(call.tool, call.arguments or {}, details, block)
        elif call.tool in tools.JOB_KILLERS:
            self.end_job(text_at(call.arguments or {}, "task_id", "shell_id"), "killed")
        elif details.agent_id:
            result.subagent = f"{self.log.source}:{self.subagent_prefix}{details.agent_id}"
        elif call.action == "web" and (searches := details.search_count):
            self.emit(Usage(block.tool_use_id, self.state.model, web_searches=searches, side=True))

    def _ran(self, call: OpenCall, result: Result, details: ToolDetails, block: Block) -> None:
        job_id, output_path = details.background_task_id, details.background_output_path
        # Subagents' files and older releases name the job only in the text.
        if (details is _NO_DETAILS or (job_id and not output_path)) and (
            named := tools.BACKGROUND_JOB.match(tools.raw_text(block.content))
        ):
            job_id, output_path = named.groups()
        if job_id:
            self.start_job(job_id, call, output_path)
        else:
            result.exit_code = 0
        if details.bash_edit_diff:
            result.changes = tools.shell_changes(details.bash_edit_diff)

    def _update_todos(self, tool: str, arguments: dict[str, Any], details: ToolDetails, block: Block) -> None:
        if tool == "TodoWrite":
            self.emit(Todos(todo_items(arguments)))
            return
        tasks, subject, status = self.state.tasks, text_at(arguments, "subject"), text_at(arguments, "status")
        task_id = str(arguments.get("taskId"))
        if tool == "TaskCreate":
            named = tools.CREATED_TASK.match(tools.raw_text(block.content))
            task_id = str(details.task.id) if details.task else named[1] if named else str(len(tasks) + 1)
            tasks[task_id] = TodoItem(subject, "pending")
        elif status == "deleted":
            tasks.pop(task_id, None)
        elif task := tasks.get(task_id):
            tasks[task_id] = todo_item(subject or task.text, status or task.status)
        self.emit(Todos(list(tasks.values())))
