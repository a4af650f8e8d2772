"""OpenAI chat completions, streamed, with DeepSeek's reasoning and cache fields. It has no cache writes."""

import json

from tests.rig.wire.common import event, heard_in_messages

PATH = "/chat/completions"
heard = heard_in_messages


def error(refusal):
    return {"error": {"type": refusal.kind, "message": refusal.message}}


def stream(reply, body):
    """The events up to the last piece of content, and those that close the reply."""

    def chunk(delta, finish_reason=None, **more):
        choice = {"index": 0, "delta": delta, "finish_reason": finish_reason}
        head = {"id": f"chatcmpl-{reply.number:06}", "object": "chat.completion.chunk", "model": body["model"]}
        return event({**head, "choices": [choice], **more})

    calls = [
        {
            "index": index,
            "id": call.id,
            "type": "function",
            "function": {"name": call.tool, "arguments": json.dumps(call.arguments)},
        }
        for index, call in enumerate(reply.calls)
    ]
    parts = {"role": "assistant", "reasoning_content": reply.thinking, "content": reply.text, "tool_calls": calls}
    reason = "length" if reply.ending == "out_of_tokens" else "tool_calls" if calls else "stop"
    content = [chunk({key: value}) for key, value in parts.items() if value]
    return content, [chunk({}, reason, usage=_usage(reply)), event("[DONE]")]


def _usage(reply):
    fresh, cached, output = (reply.tokens[kind] for kind in ("input", "cache_read", "output"))
    return {
        "prompt_tokens": fresh + cached,
        "prompt_cache_hit_tokens": cached,
        "prompt_cache_miss_tokens": fresh,
        "prompt_tokens_details": {"cached_tokens": cached},
        "completion_tokens": output,
        "completion_tokens_details": {"reasoning_tokens": output // 2 if reply.thinking else 0},
        "total_tokens": fresh + cached + output,
    }
