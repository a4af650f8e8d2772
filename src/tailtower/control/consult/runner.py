"""One run of an agent that answers a prompt, in an empty folder."""

import asyncio
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from tailtower.config.folders import cache_dir, private_dir
from tailtower.config.programs import program_path, startable
from tailtower.config.schema import Agent, Config
from tailtower.control.environment import child_environment
from tailtower.model.errors import TailtowerError
from tailtower.processes.births import birth
from tailtower.processes.ending import end_tree
from tailtower.sources.recipes.acp import Acp
from tailtower.sources.recipes.consult import Consult, Extras
from tailtower.sources.source import Source

LONGEST_OUTPUT = 1 << 20
LONGEST_COMPLAINT = 1000


class NoAnswerError(TailtowerError):
    """This agent gave none, and another may."""


class Runner(NamedTuple):
    source: Source
    recipe: Consult
    program: str
    variables: Mapping[str, str]

    async def run(self, prompt: str, arguments: Sequence[str] = ()) -> str:
        """Not in the workspace, whose own settings can name programs to run, nor in a folder that others can write."""
        try:
            parent = private_dir(private_dir(cache_dir()) / "consultations")
            with tempfile.TemporaryDirectory(dir=parent, ignore_cleanup_errors=True) as folder:
                return await self._run_in(Path(folder), prompt, arguments)
        except OSError as error:
            raise NoAnswerError(f"{self.source.label} cannot be started: {error.strerror}") from None

    async def _run_in(self, folder: Path, prompt: str, arguments: Sequence[str]) -> str:
        extras = self._prepare(folder)
        # Always the same one, since agents keep a folder or an entry for each that they have run in.
        empty = private_dir(folder.parent / "empty")
        # On stdin, a prompt is no flag, has no limit of length and is not in the process list.
        (asked := folder / "prompt").write_text(prompt, "utf-8", "replace")
        with asked.open("rb") as stdin:
            child = await asyncio.create_subprocess_exec(
                *startable((self.program, *self.recipe.command[1:], *extras.arguments, *arguments)),
                cwd=empty,
                env=child_environment(extras.passed, {**self.variables, **extras.variables}),
                stdin=stdin,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                start_new_session=True,
            )
        assert child.stdout
        assert child.stderr
        started = birth(child.pid)
        complaints = asyncio.create_task(_end_of(child.stderr))
        try:
            answer = await self._whole(child.stdout)
            code, complaint = await child.wait(), await complaints
        finally:
            complaints.cancel()
            if child.returncode is None and started:
                # A pipe that is full and unread would never be seen to close.
                draining = asyncio.gather(_end_of(child.stdout))
                await end_tree(child.pid, started, grace=1)
                draining.cancel()
        if code or not answer:
            ending = f"exited with {code}" if code else "gave no answer"
            raise NoAnswerError(": ".join(filter(None, (f"{self.source.label} {ending}", _gist(complaint or answer)))))
        return answer

    def _prepare(self, folder: Path) -> Extras:
        try:
            return self.recipe.prepare(folder, self.variables) if self.recipe.prepare else Extras()
        except (ValueError, TypeError, AttributeError):
            raise NoAnswerError(f"the settings of {self.source.label} cannot be read") from None

    async def _whole(self, stream: asyncio.StreamReader) -> str:
        try:
            await stream.readexactly(LONGEST_OUTPUT + 1)
        except asyncio.IncompleteReadError as ended:
            return ended.partial.decode(errors="replace").strip()
        raise NoAnswerError(f"{self.source.label} answered with more than {LONGEST_OUTPUT >> 20} MiB")


def runner_for(source: Source, config: Config) -> Runner | None:
    """None for an agent that cannot be consulted, or is not installed."""
    if (recipe := source.recipe(Consult)) is None:
        return None
    vendor, settings = source.recipe(Acp) or Acp(), config.agents.get(source.name, Agent())
    variables = child_environment((*vendor.variables, *settings.pass_env), vendor.fixed_variables(settings))
    program = program_path(recipe.command[0], variables.get("PATH"))
    return Runner(source, recipe, program, variables) if program else None


async def _end_of(stream: asyncio.StreamReader) -> str:
    kept = b""
    while chunk := await stream.read(LONGEST_OUTPUT):
        kept = (kept + chunk)[-LONGEST_OUTPUT:]
    return kept.decode(errors="replace").strip()


def _gist(complaint: str) -> str:
    """Its last line. A long one is left out, since a cut before masking could show part of a key."""
    line = complaint.rpartition("\n")[2].strip()
    return line if len(line) <= LONGEST_COMPLAINT else ""
