"""The small file beside a subagent's transcript."""

import msgspec

from tailtower.model.evidence import Facts
from tailtower.sources.parsing import Camel, parse_or


class SubagentMeta(Camel):
    description: str | None = None
    parent_agent_id: str | None = None
    tool_use_id: str | None = None


_META = msgspec.json.Decoder(SubagentMeta)


def meta_path(transcript: str) -> str:
    return transcript.removesuffix("jsonl") + "meta.json"


def read_meta(data: bytes, facts: Facts, id_prefix: str = "") -> None:
    meta = parse_or(_META, data, SubagentMeta())
    facts.started_by = meta.tool_use_id
    facts.title = meta.description or facts.title
    facts.parent = id_prefix + meta.parent_agent_id if meta.parent_agent_id else facts.parent
