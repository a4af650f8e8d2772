"""Google's generateContent. It has no cache writes. `WHOLE` is the form without a stream, which side requests use."""

import json
from types import SimpleNamespace

from tests.rig.wire.common import event, strings

PATH = ":streamGenerateContent"


def heard(body):
    return "\n".join(strings([content for content in body["contents"] if content.get("role") != "model"]))


def error(refusal):
    return {"error": {"code": refusal.status, "message": refusal.message, "status": refusal.kind}}


def stream(reply, body):
    """The events up to the last piece of content, and the one that closes the reply."""
    content = [event({"candidates": [{"content": {"role": "model", "parts": [part]}}]}) for part in _parts(reply)]
    return content, [event(_last(reply, [{"text": ""}]))]


def _whole(reply, body):
    return [json.dumps(_last(reply, list(_parts(reply))))], []


def _parts(reply):
    if reply.thinking:
        yield {"text": reply.thinking, "thought": True}
    if reply.text:
        yield {"text": reply.text}
    for call in reply.calls:
        yield {"functionCall": {"id": call.id, "name": call.tool, "args": call.arguments}}


def _last(reply, parts):
    fresh, cached, output = (reply.tokens[kind] for kind in ("input", "cache_read", "output"))
    thoughts = output // 2 if reply.thinking else 0
    usage = {
        "promptTokenCount": fresh + cached,
        "cachedContentTokenCount": cached,
        "candidatesTokenCount": output - thoughts,
        "thoughtsTokenCount": thoughts,
        "totalTokenCount": fresh + cached + output,
    }
    reason = "MAX_TOKENS" if reply.ending == "out_of_tokens" else "STOP"
    candidate = {"content": {"role": "model", "parts": parts}, "finishReason": reason}
    return {"candidates": [candidate], "usageMetadata": usage}


WHOLE = SimpleNamespace(PATH=":generateContent", heard=heard, error=error, stream=_whole)
