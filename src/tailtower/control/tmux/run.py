"""Starts a new session in tmux."""

import contextlib
import shlex
import uuid
from pathlib import Path

from tailtower.control.driver import Ground
from tailtower.control.narrowing import environment_in
from tailtower.control.tmux.opening import Orders, Program, filled, open_session
from tailtower.control.tmux.text import typable
from tailtower.control.tmux.view import View
from tailtower.control.trail import Trail
from tailtower.model.actions import Receipt, Run
from tailtower.model.errors import BadRequestError, ObstacleError
from tailtower.model.steering import Choice, Startable
from tailtower.sources.recipes.acp import Preset

# Linux allows one argument 128 KiB.
LONGEST_PROMPT_BYTES = 100_000


def program_for(ground: Ground, agent: str | None) -> Program | None:
    """With no name, the first that is installed. None for an agent with no terminal program, or if none is."""
    if agent:
        return Program.of(ground, agent.lower())
    programs = (Program.of(ground, name) for name in ground.tower.catalog.sources)
    return next((program for program in programs if program and program.find()), None)


def startable(ground: Ground) -> list[Startable]:
    programs = (Program.of(ground, name) for name in ground.tower.catalog.sources)
    return [_startable(program) for program in programs if program]


def _startable(program: Program) -> Startable:
    command, presets = program.find(), [one for one in program.agent.presets if one.tier in program.recipe.modes]
    return Startable(
        name=program.source.name,
        label=program.source.label,
        command=shlex.join(command) if command else None,
        install=None if command or program.settings.terminal else program.recipe.install,
        presets=[Choice(one.id, one.label, one.tier) for one in presets],
        preset=_usual(program, presets).id,
        model=program.settings.model,
    )


def _usual(program: Program, presets: list[Preset]) -> Preset:
    with contextlib.suppress(BadRequestError):  # A run says what is wrong with the setting.
        if (configured := program.agent.preset(None)) in presets:
            return configured
    return presets[0]


async def run(ground: Ground, program: Program, action: Run, folder: Path) -> Receipt:
    recipe, command = program.recipe, program.command()
    preset = program.agent.preset(action.preset)
    if (tier := preset.tier) is None or tier not in recipe.modes:
        raise BadRequestError(f"{program.source.label} has the preset {preset.id!r} only as an owned session")
    if tier == "bypass" and not action.confirm:
        raise ObstacleError("full_access")
    native_id = str(uuid.uuid4())
    command += [*recipe.modes[tier], *filled(recipe.new_id, native_id)]
    if model := action.model or program.settings.model:
        if not model.isprintable():
            raise BadRequestError("that is no model's name")
        command += filled(recipe.model, model)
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
    variables = await environment_in(folder, program.agent, preset, program.command())
    return await open_session(ground, program, Orders(command, str(folder), variables), named, arrived)
