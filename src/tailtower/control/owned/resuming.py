"""How a session is resumed: by which agent, and with no more rights than it had."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from tailtower.control.owned.agents import AcpAgent
from tailtower.control.owned.journal import SOURCE, origin_of
from tailtower.control.owned.memory import Past
from tailtower.model.errors import BadRequestError, ObstacleError
from tailtower.model.session import Session
from tailtower.sources.recipes.acp import Preset
from tailtower.state.verdict import STATUS_LAG_SECONDS


class Resumption(NamedTuple):
    agent: AcpAgent
    preset: Preset
    model: str | None
    native_id: str
    folder: Path


def resumption(session: Session, past: Past | None, agents: Mapping[str, AcpAgent], confirmed: bool) -> Resumption:
    origin = origin_of(session.id) if session.source == SOURCE else None
    name = origin.agent if origin else past.agent if past else session.source
    if not (agent := agents.get(name)):
        raise ObstacleError("agent_missing", f"config has no agent {name!r}, which ran this session")
    if not (session.cwd and os.path.isdir(session.cwd)):
        raise BadRequestError(f"the session's folder is gone: {session.cwd or 'its log names none'}")
    untouched = past is not None and (session.updated or 0) <= past.until + STATUS_LAG_SECONDS
    preset, model = _preset(agent, session, past, untouched), past.model if past and untouched else session.model
    # What cannot be narrowed comes back as it was, so it is confirmed unless it is known to ask.
    kept_open = agent.recipe.keeps_preset and session.permission_tier not in ("asks", "plan", "refuses")
    if (preset.tier == "bypass" or session.permission_tier == "bypass" or kept_open) and not confirmed:
        raise ObstacleError("full_access")
    return Resumption(agent, preset, model, origin.native_id if origin else session.native_id, Path(session.cwd))


def _preset(agent: AcpAgent, session: Session, past: Past | None, untouched: bool) -> Preset:
    """The one that it last had here, unless it has gone on since: then its log's. Else the one that asks."""
    presets, logged = agent.presets, session.permission
    fitting = [preset for preset in presets if past and preset.id == past.preset]
    if not untouched and logged and logged.tier and logged.basis != "settings":
        alike = sorted((one for one in presets if one.tier == logged.tier), key=lambda one: one.id != logged.mode)
        fitting = [one for one in fitting if one in alike] or alike
    elif not untouched:
        fitting = [one for one in fitting if one.tier in ("asks", "plan")]
    asking = [one for one in presets if one.tier == "asks"]
    return (fitting or asking or presets)[0]
