"""The NATS client, made to survive what another member may send."""

import re
from typing import Any

from nats.aio.client import Client
from nats.protocol import parser

# The server lets a subject hold a form feed or a vertical tab, at which the client's own patterns would split it.
_ADDRESS = rb" +([^ \r\n]+) +(\d+) +(([^ \r\n]+) +)?"
parser.MSG_RE = re.compile(rb"\AMSG" + _ADDRESS + rb"(\d+)\r\n")
parser.HMSG_RE = re.compile(rb"\AHMSG" + _ADDRESS + rb"(\d+) +(\d+)\r\n")


class SturdyClient(Client):
    """nats-py stops reading at a malformed subject or header. Once stored, one would cut everyone off for good."""

    def _build_message(self, sid: int, subject: bytes, reply: bytes, data: bytes, headers: Any) -> Any:
        subject, reply = (name.decode(errors="replace").encode() for name in (subject, reply))
        return super()._build_message(sid, subject, reply, data, headers)

    async def _process_headers(self, headers: Any) -> dict[str, str] | None:
        try:
            return await super()._process_headers(headers)
        except (LookupError, ValueError):
            return None
