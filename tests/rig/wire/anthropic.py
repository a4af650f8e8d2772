"""Anthropic Messages, streamed."""

import json

from tests.rig.wire.common import event, heard_in_messages

PATH = "/v1/messages"
heard = heard_in_messages
# What a stream reports before its end, and so all that is known of a reply that is cut.
OPENING_OUTPUT_TOKENS = 1


def error(refusal):
    return {"type": "error", "error": {"type": refusal.kind, "message": refusal.message}}


def stream(reply, body):
    """The events up to the last piece of content, and those that close the reply."""
    usage = {
        "input_tokens": reply.tokens["input"],
        "output_tokens": OPENING_OUTPUT_TOKENS,
        "cache_read_input_tokens": reply.tokens["cache_read"],
        "cache_creation_input_tokens": reply.tokens["cache_write"],
    }
    message = {"id": f"msg_{reply.number:06}", "type": "message", "role": "assistant", "model": body["model"]}
    events = [_event("message_start", message={**message, "content": [], "stop_reason": None, "usage": usage})]
    for index, (block, *deltas) in enumerate(_blocks(reply)):
        events.append(_event("content_block_start", index=index, content_block=block))
        events += [_event("content_block_delta", index=index, delta=delta) for delta in deltas]
        events.append(_event("content_block_stop", index=index))
    reason = "max_tokens" if reply.ending == "out_of_tokens" else "tool_use" if reply.calls else "end_turn"
    events.append(
        _event("message_delta", delta={"stop_reason": reason}, usage={"output_tokens": reply.tokens["output"]})
    )
    events.append(_event("message_stop"))
    return events[:-3], events[-3:]


def _blocks(reply):
    if reply.thinking:
        yield (
            {"type": "thinking", "thinking": "", "signature": ""},
            {"type": "thinking_delta", "thinking": reply.thinking},
            {"type": "signature_delta", "signature": "bWFkZSB1cA=="},
        )
    if reply.text:
        yield {"type": "text", "text": ""}, {"type": "text_delta", "text": reply.text}
    for call in reply.calls:
        yield (
            {"type": "tool_use", "id": call.id, "name": call.tool, "input": {}},
            {"type": "input_json_delta", "partial_json": json.dumps(call.arguments)},
        )


def _event(name, **fields):
    return event({"type": name, **fields}, name)
