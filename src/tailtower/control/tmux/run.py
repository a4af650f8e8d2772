"""Starts a new session in tmux."""

import shlex
import uuid
from collections.abc import Mapping
from pathlib import Path

from tailtower.control.driver import Ground
from tailtower.control.tmux.opening import Program, filled, open_session
from tailtower.control.tmux.text import typable
from tailtower.control.tmux.trail import Trail
from tailtower.control.tmux.view import View
from tailtower.model.actions import Receipt, Run
from tailtower.model.errors import BadRequestError, ObstacleError
from tailtower.model.events import Tier
from tailtower.model.steering import Choice, Startable
from tailtower.sources.recipes.acp import Acp, Preset

# Linux allows one argument 128 KiB.
LONGEST_PROMPT_BYTES = 100_000


def program_for(ground: Ground, agent: str | None) -> Program | None:
    """With no name, the first that is installed. None for an agent with no terminal program, or if none is."""
    if agent:
        return Program.of(ground, agent)
    programs = (Program.of(ground, name) for name in ground.tower.catalog.sources)
    return next((program for program in programs if program and program.find()), None)


def startable(ground: Ground) -> list[Startable]:
    programs = (Program.of(ground, name) for name in ground.tower.catalog.sources)
    return [_startable(program) for program in programs if program]


def _startable(program: Program) -> Startable:
    command, presets = program.find(), _presets(program)
    return Startable(
        name=program.source.name,
        label=program.source.label,
        command=shlex.join(command) if command else None,
        install=None if command or program.settings.terminal else program.recipe.install,
        presets=[Choice(one.id, one.label, one.tier) for one in presets],
        preset=next((one.id for one in presets if one.tier == "asks"), None),
    )


async def run(ground: Ground, program: Program, action: Run, folder: Path) -> Receipt:
    recipe, command = program.recipe, program.command()
    tier, variables = _preset(program, action.preset)
    if tier == "bypass" and not action.confirm:
        raise ObstacleError("full_access")
    native_id = str(uuid.uuid4())
    command += [*recipe.modes[tier], *filled(recipe.new_id, native_id)]
    if action.model:
        if not action.model.isprintable():
            raise BadRequestError("that is no model's name")
        command += filled(recipe.model, action.model)
    text = typable(action.text, recipe) if action.text.strip() else ""
    if len(text.encode()) > LONGEST_PROMPT_BYTES:
        raise BadRequestError(f"a first message can have {LONGEST_PROMPT_BYTES} bytes: send a longer one afterwards")
    if text:
        # One word alone could be taken for a subcommand.
        command += filled(recipe.prompt, text if " " in text else f"{text} ")

    async def arrived(session_id: str | None, view: View) -> Receipt | None:
        if not text:
            return Receipt(session=None) if view.input else None
        if session_id in ground.tower.index.entries and session_id:
            fate = await Trail(ground.tower, session_id, from_start=True).fate(text)
            return Receipt(session=None, outcome=fate) if fate else None
        return None

    named = f"{program.source.name}:{native_id}" if recipe.new_id else None
    return await open_session(ground, program, (command, str(folder), program.environment(variables)), named, arrived)


def _presets(program: Program) -> list[Preset]:
    return [one for one in (program.source.recipe(Acp) or Acp()).presets if one.tier in program.recipe.modes]


def _preset(program: Program, wanted: str | None) -> tuple[Tier, Mapping[str, str]]:
    """A preset is named as for an owned session, or by its tier."""
    modes, presets = program.recipe.modes, _presets(program)
    choices: dict[str, tuple[Tier, Mapping[str, str]]] = {tier: (tier, {}) for tier in modes}
    choices |= {one.tier: (one.tier, one.variables) for one in reversed(presets) if one.tier}
    choices |= {one.id: (one.tier, one.variables) for one in presets if one.tier}
    if (wanted or "asks") not in choices:
        names = ", ".join([one.id for one in presets] or modes)
        raise BadRequestError(f"in a terminal, {program.source.label} has the presets {names}, and not {wanted!r}")
    return choices[wanted or "asks"]
