"""OpenAI's Responses API, streamed. It has no cache writes. A call with text for arguments is a custom tool's."""

import json

from tests.rig.wire.common import event, strings

PATH = "/responses"


def heard(body):
    said = ("function_call", "custom_tool_call", "reasoning", "additional_tools")
    items = [item for item in body["input"] if item.get("role") != "assistant" and item.get("type") not in said]
    return "\n".join(strings(items))


def error(refusal):
    return {"error": {"type": refusal.kind, "code": refusal.kind, "message": refusal.message}}


def stream(reply, body):
    """The events up to the last piece of content, and those that close the reply."""
    response = {"id": f"resp_{reply.number:06}"}
    content = [_event("created", response=response)]
    if reply.thinking:
        summary = [{"type": "summary_text", "text": reply.thinking}]
        content.append(_event("output_item.done", item={"type": "reasoning", "id": "rs", "summary": summary}))
    items = [_call(call) for call in reply.calls]
    if reply.text:
        message = {"type": "message", "id": f"msg_{reply.number:06}", "role": "assistant", "content": []}
        content += [_event("output_item.added", item=message), _event("output_text.delta", delta=reply.text)]
        items.insert(0, {**message, "content": [{"type": "output_text", "text": reply.text}]})
    closing = [_event("output_item.done", item=item) for item in items]
    return content, [*closing, _event("completed", response={**response, "usage": _usage(reply)})]


def _event(kind, **fields):
    return event({"type": f"response.{kind}", **fields}, f"response.{kind}")


def _call(call):
    namespace, _, name = call.tool.rpartition(".")
    named = {"call_id": call.id, "name": name, **({"namespace": namespace} if namespace else {})}
    if isinstance(call.arguments, str):
        return {"type": "custom_tool_call", "input": call.arguments, **named}
    return {"type": "function_call", "arguments": json.dumps(call.arguments), **named}


def _usage(reply):
    fresh, cached, output = (reply.tokens[kind] for kind in ("input", "cache_read", "output"))
    return {
        "input_tokens": fresh + cached,
        "input_tokens_details": {"cached_tokens": cached},
        "output_tokens": output,
        "output_tokens_details": {"reasoning_tokens": output // 2 if reply.thinking else 0},
        "total_tokens": fresh + cached + output,
    }
