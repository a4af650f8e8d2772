"""The NATS client, made to survive what another member may send."""

from typing import Any

from nats.aio.client import Client


class SturdyClient(Client):
    """nats-py stops reading at a subject that is not UTF-8. As a stored key, one would cut everyone off for good."""

    def _build_message(self, sid: int, subject: bytes, reply: bytes, data: bytes, headers: Any) -> Any:
        subject, reply = (name.decode(errors="replace").encode() for name in (subject, reply))
        return super()._build_message(sid, subject, reply, data, headers)
