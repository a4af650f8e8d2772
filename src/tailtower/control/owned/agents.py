"""The agents that can be started: each one's recipe, with what config says on top."""

import os
import shlex
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from tailtower.config.programs import program_path
from tailtower.config.schema import Agent, AgentPreset
from tailtower.control.environment import child_environment
from tailtower.model.errors import BadRequestError, ObstacleError
from tailtower.model.steering import Choice, Startable
from tailtower.sources.recipes.acp import Acp, Preset
from tailtower.sources.source import Source

OWN_DEFAULT = Preset("default", "The agent's default", None)


class AcpAgent(NamedTuple):
    """`source` reads its logs. Without one, tailtower keeps a journal."""

    name: str
    label: str
    source: str | None
    recipe: Acp
    settings: Agent

    @property
    def presets(self) -> list[Preset]:
        known = {preset.id.lower(): preset for preset in self.recipe.presets}
        added = {name: self._configured(name, preset) for name, preset in self.settings.presets.items()}
        return list((known | added).values()) or [OWN_DEFAULT]

    def preset(self, wanted: str | None) -> Preset:
        """By id or by tier."""
        wanted, presets = (wanted or self.settings.preset or "").lower(), self.presets
        named = [one for one in presets if wanted in ("", one.id.lower())]
        for found in named or [one for one in presets if one.tier == wanted]:
            return found
        raise BadRequestError(f"{self.label} has no preset {wanted!r}: it has {', '.join(one.id for one in presets)}")

    def program(self) -> str | None:
        words = self.settings.command or self.recipe.command
        path = self.recipe.fixed_variables(self.settings).get("PATH")
        return program_path(os.path.expanduser(words[0]), path) if words else None

    def command(self) -> list[str]:
        words = list(self.settings.command or self.recipe.command)
        if not words:
            raise ObstacleError("agent_missing", f"{self.label} has no command: set agents.{self.name}.command")
        if not (program := self.program()):
            advice = f": install it with `{self.recipe.install}`" if self.recipe.install else ""
            raise ObstacleError("agent_missing", f"{words[0]} was not found{advice}")
        if self.settings.home and not self.recipe.home:
            raise BadRequestError(f"{self.label} has no setting home: remove agents.{self.name}.home")
        for setting, value in (("profile", self.settings.profile), ("patch", self.settings.patch)):
            if not value:
                continue
            if not (flag := self.recipe.options.get(setting)):
                raise BadRequestError(f"{self.label} has no setting {setting}: remove agents.{self.name}.{setting}")
            place = words.index(flag) if flag in words else len(words)
            words[place : place + 2] = [flag, os.path.expanduser(value)]
        return [program, *words[1:]]

    def environment(self, preset: Preset) -> dict[str, str]:
        fixed = {**self.recipe.fixed_variables(self.settings), **preset.variables}
        environment = child_environment((*self.recipe.variables, *self.settings.pass_env), fixed)
        if self.recipe.home and self.recipe.default_home:
            environment.setdefault(self.recipe.home, os.path.expanduser(self.recipe.default_home))
        return environment

    def startable(self) -> Startable:
        command, default = None, None
        try:
            default, words = self.preset(None).id, self.command()
            command = subprocess.list2cmdline(words) if sys.platform == "win32" else shlex.join(words)
        except (ObstacleError, BadRequestError):
            command = self.program()  # A start says what is wrong with its settings.
        return Startable(
            name=self.name,
            label=self.label,
            command=command,
            install=None if command else self.recipe.install,
            presets=[Choice(preset.id, preset.label, preset.tier) for preset in self.presets],
            preset=default,
            model=self.settings.model,
        )

    def _configured(self, name: str, given: AgentPreset) -> Preset:
        """What it leaves out is as in the preset that asks. Full access stays that, whatever it is called."""
        known = self.recipe.presets
        base = known[0] if known else OWN_DEFAULT
        mode, variables = given.mode or base.mode, {**base.variables, **{str(k): v for k, v in given.env.items()}}
        fitting = [one for one in known if one.mode == mode and one.variables.items() <= variables.items()]
        tier = fitting[0].tier if fitting else None
        return Preset(name, given.label or name, tier if tier == "bypass" else given.tier or tier, mode, variables)


def agents_of(sources: Mapping[str, Source], settings: Mapping[str, Agent]) -> dict[str, AcpAgent]:
    """An entry of another name that runs a known program is that agent: its sessions are then counted once."""
    known = {
        name: AcpAgent(name, source.label, name, recipe, Agent())
        for name, source in sources.items()
        if (recipe := source.recipe(Acp))
    }
    by_program = {agent.recipe.command[0]: agent for agent in known.values() if agent.recipe.command}
    agents = dict(known)
    for name, entry in settings.items():
        like = known.get(name) or by_program.get(Path(entry.command[0]).stem if entry.command else "")
        label = entry.label or (known[name].label if name in known else name)
        agents[name] = AcpAgent(name, label, like.source if like else None, like.recipe if like else Acp(), entry)
    return agents
