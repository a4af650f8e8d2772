"""A preset's variables, fitted to the user's own rules, for an agent in which they would replace those."""

import asyncio
import itertools
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from tailtower.config.programs import startable
from tailtower.control.owned.agents import AcpAgent
from tailtower.model.errors import AgentError
from tailtower.sources.recipes.acp import Preset

PATIENCE_SECONDS = 30


async def environment_in(folder: Path, agent: AcpAgent, preset: Preset, command: Sequence[str]) -> dict[str, str]:
    """`command` starts the agent. If its rules cannot be read, it must not be started."""
    environment, narrowing = agent.environment(preset), agent.recipe.narrowing
    if narrowing is None or narrowing.variable not in preset.variables:
        return environment
    # It may be behind a launcher, such as `npx -y`.
    program = itertools.takewhile(lambda word: word not in agent.recipe.command[1:] and word[:2] != "--", command)
    usual = agent.environment(preset._replace(variables={}))
    try:
        printed = await asyncio.to_thread(_output_of, [*program, *narrowing.arguments], folder, usual)
        return environment | {narrowing.variable: narrowing.fit(printed, preset.variables[narrowing.variable])}
    except (OSError, ValueError, subprocess.SubprocessError):
        asked = " ".join((*agent.recipe.command[:1], *narrowing.arguments))
        raise AgentError(f"{agent.label} was not started, since `{asked}` did not give its permission rules") from None


def _output_of(command: Sequence[str], folder: Path, environment: Mapping[str, str]) -> bytes:
    # A file: a program that exits at once may leave a pipe unflushed.
    with tempfile.TemporaryFile() as output:
        subprocess.run(
            startable(command),
            cwd=folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.DEVNULL,
            timeout=PATIENCE_SECONDS,
            check=True,
        )
        output.seek(0)
        return output.read()
