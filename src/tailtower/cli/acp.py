"""The agent that cc-connect starts, once for each chat. It only carries text, so it spares itself the ACP library."""

import json
import os
import sys
from typing import Any

from tailtower.chat.channels.bridge import VARIABLE
from tailtower.control.hook.entry import connect, exchange
from tailtower.model.language import t

SILENCE = "NO_REPLY"


def acp() -> None:
    """Be the agent of the cc-connect that `serve` runs. It is not for running by hand."""
    for line in filter(bytes.strip, sys.stdin.buffer):
        try:
            request = json.loads(line)
        except (ValueError, RecursionError):
            _write(id=None, error={"code": -32700, "message": "not JSON"})
            continue
        if isinstance(request, dict) and "id" in request and "method" in request:
            try:
                _write(id=request["id"], **_answer(request["method"], request.get("params")))
            except (KeyError, TypeError):
                _write(id=request["id"], error={"code": -32602, "message": "invalid params"})


def _answer(method: str, params: Any) -> dict[str, Any]:
    match method:
        case "initialize":
            return {"result": {"protocolVersion": 1, "agentCapabilities": {"loadSession": False}, "authMethods": []}}
        case "session/new":
            return {"result": {"sessionId": os.urandom(8).hex()}}
        case "session/prompt":
            session, text = params["sessionId"], "\n".join(one["text"] for one in params["prompt"] if "text" in one)
            content = {"type": "text", "text": _ask_server(text) or SILENCE}
            update = {"sessionUpdate": "agent_message_chunk", "content": content}
            _write(method="session/update", params={"sessionId": session, "update": update})
            return {"result": {"stopReason": "end_turn"}}
    return {"error": {"code": -32601, "message": "method not found"}}


def _ask_server(text: str) -> str:
    if VARIABLE not in os.environ:
        return t(
            "⚠️ Nothing was done: this cc-connect was not started by `tailtower serve`. See `tailtower bridge`.",
            "⚠️ 没有执行：这个 cc-connect 不是由 `tailtower serve` 启动的。请看 `tailtower bridge`。",
        )
    said = t(
        "⚠️ tailtower is not running, so nothing was done. Start `tailtower serve`.",
        "⚠️ tailtower 没有运行，指令没有执行。请启动 `tailtower serve`。",
    )
    try:
        address = json.loads(os.environ[VARIABLE])
        os.chdir(address["folder"])  # A socket's whole path may be too long to connect to.
        with connect(address["socket"]) as line:
            if exchange(line, address["knock"]) == f"{address['reply']}\n".encode():
                said = t(
                    "⚠️ tailtower did not answer. See whether it was done before you send it again.",
                    "⚠️ tailtower 没有回应。重新发送前，请先确认是否已经执行。",
                )
                said = json.loads(exchange(line, json.dumps({"key": os.getenv("CC_SESSION_KEY", ""), "text": text})))
    except (OSError, ValueError):
        pass
    return said


def _write(**fields: Any) -> None:
    print(json.dumps({"jsonrpc": "2.0", **fields}), flush=True)
