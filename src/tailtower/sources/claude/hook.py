"""Claude Code's PermissionRequest hook."""

from typing import Any

import msgspec

from tailtower.sources.claude import ClaudeSource, home_of
from tailtower.sources.parsing import parse
from tailtower.sources.recipes.hook import Asking, Exemptions, HookRecipe
from tailtower.sources.requests import request_for
from tailtower.sources.tools import describe_call
from tailtower.sources.transcript.tools import TOOLS

EVENT = "PermissionRequest"
REFUSAL = "The user rejected this."


class _Input(msgspec.Struct):
    session_id: str
    tool_name: str
    tool_input: dict[str, Any]
    transcript_path: str = ""
    cwd: str | None = None


_INPUT = msgspec.json.Decoder(_Input)


def _read(data: bytes) -> Asking:
    given = parse(_INPUT, data)
    arguments = given.tool_input
    call = describe_call(TOOLS.get(given.tool_name), given.tool_name, arguments, given.cwd, detail=True)
    request = request_for(call, arguments, f"{ClaudeSource.name}:{given.session_id}", "hook", given.cwd)

    def approve() -> Any:
        # A plain allow is ignored for a plan.
        return _output("allow", updatedInput=arguments) if request.kind == "plan" else _output("allow")

    def reject(reason: str) -> Any:
        return _output("deny", message=f"{REFUSAL} Their reason: {reason}" if reason else REFUSAL)

    def answer(words: list[list[str]]) -> Any:
        answers = {asked.text: ", ".join(chosen) for asked, chosen in zip(request.questions, words, strict=True)}
        return _output("allow", updatedInput={**arguments, "answers": answers})

    return Asking(request, given.transcript_path, call.target, approve, reject, answer)


def _output(behavior: str, **more: Any) -> Any:
    return {"hookSpecificOutput": {"hookEventName": EVENT, "decision": {"behavior": behavior, **more}}}


RECIPE = HookRecipe(
    settings=lambda surroundings: home_of(surroundings) / "settings.json",
    event=EVENT,
    switch="disableAllHooks",
    # Nothing says whether a subagent runs in the background. Print mode and ACP adapters enter as `sdk-…`.
    exemptions=Exemptions(fields=("agent_id",), variables={"CLAUDE_CODE_ENTRYPOINT": "sdk"}),
    read=_read,
)
