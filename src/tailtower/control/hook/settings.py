"""The hook's entry in an agent's settings file."""

import contextlib
import json
import os
import shlex
from pathlib import Path
from typing import Any

import msgspec

from tailtower.config.folders import rewrite, write_private
from tailtower.control.hook.json_text import Place, with_member, without_member
from tailtower.control.hook.place import PROGRAM, hook_dir, write_program
from tailtower.model.errors import TailtowerError
from tailtower.model.itself import script_command
from tailtower.sources.recipes.hook import HookRecipe
from tailtower.sources.registry import BUILT_IN, source_type
from tailtower.sources.source import Surroundings

WAIT_SECONDS = 86400
BOM = "\ufeff"


class Found(msgspec.Struct):
    """What was there before the hook. `depth` counts the containers on the way to its entry, the outermost too."""

    folder: bool = True
    file: bool = True
    depth: int = 1


class Settings:
    def __init__(self, agent: str, label: str, recipe: HookRecipe, path: Path) -> None:
        self.agent, self.label, self.recipe, self.path = agent, label, recipe, path
        self._place = ("hooks", recipe.event)

    def commands(self) -> list[str]:
        """Those of tailtower's."""
        return list(self._entries(self._read()).values())

    def is_switched_off(self) -> bool:
        return self._parse(self._read()).get(self.recipe.switch) is True

    def install(self) -> bool:
        """Whether the file had to change."""
        text, command = self._read(), self._command()
        entries = self._entries(text)
        if list(entries.values()) == [command]:
            write_program()
            return False
        notes = _read_notes()
        text = self._without_entries(text, notes.get(str(self.path), Found()).depth)
        table, blank = self._parse(text), _is_blank(text)
        depth = 0 if blank else 1 + ("hooks" in table) + (self.recipe.event in table.get("hooks", {}))
        if not entries or str(self.path) not in notes:
            notes[str(self.path)] = Found(self.path.parent.exists(), self.path.exists(), depth)
        if blank:
            text, depth = text + ("{}\r\n" if "\r" in text else "{}\n"), 1
        value: Any = {"hooks": [{"type": "command", "command": command, "timeout": WAIT_SECONDS}]}
        keys = [*self._place, None]
        for key in reversed(keys[depth:]):
            value = [value] if key is None else {key: value}
        self._check_writable()
        write_program()
        _write_notes(notes)
        rewrite(self.path, with_member(text, self._place[: depth - 1], keys[depth - 1], value).encode())
        return True

    def remove(self) -> bool:
        """Whether there was an entry."""
        before, notes = self._read(), _read_notes()
        found = notes.pop(str(self.path), Found())
        text = self._without_entries(before, found.depth)
        if text != before:
            self._check_writable()
            if text or found.file:
                rewrite(self.path, text.encode())
            else:
                self.path.resolve().unlink()
            if not found.folder:
                with contextlib.suppress(OSError):
                    self.path.parent.rmdir()
        _write_notes(notes)
        return text != before

    def _command(self) -> str:
        program, *words = script_command((hook_dir() / PROGRAM).as_posix(), self.agent)
        # Python exits with 2 if the program is gone, which an agent may take for a refusal.
        return f"{shlex.join([Path(program).as_posix(), *words])} || true"

    def _entries(self, text: str) -> dict[tuple[int, int], str]:
        """By their group's place and their own."""
        groups = self._parse(text).get("hooks", {}).get(self.recipe.event, [])
        return {
            (outer, inner): hook["command"]
            for outer, group in enumerate(groups)
            if isinstance(group, dict) and isinstance(group.get("hooks"), list)
            for inner, hook in enumerate(group["hooks"])
            if isinstance(hook, dict) and isinstance(hook.get("command"), str) and f"/{PROGRAM}" in hook["command"]
        }

    def _without_entries(self, text: str, depth: int) -> str:
        """And without the containers that were made for them, unless something else has moved in."""
        while entries := self._entries(text):
            outer, inner = next(iter(entries))
            hooks = (table := self._parse(text))["hooks"]
            groups = hooks[self.recipe.event]
            place: Place = (*self._place, outer, "hooks", inner)
            for size, length in ((len(groups[outer]["hooks"]), 3), (len(groups), 2), (len(hooks), 1), (len(table), 0)):
                if size > 1 or length < depth:
                    break
                place = place[:length]
            text = without_member(text, place) if place else text[: text.index("{")]
        return text

    def _parse(self, text: str) -> dict[str, Any]:
        try:
            table = {} if _is_blank(text) else json.loads(text.removeprefix(BOM))
        except (ValueError, RecursionError) as error:
            raise self._refusal(f"is not valid JSON ({error})") from None
        if not isinstance(table, dict):
            raise self._refusal("does not hold a JSON object")
        hooks = table.get("hooks", {})
        if not isinstance(hooks, dict) or not isinstance(hooks.get(self.recipe.event, []), list):
            raise self._refusal(f"should have an object at hooks, and a list at hooks.{self.recipe.event}")
        return table

    def _read(self) -> str:
        try:
            return self.path.read_bytes().decode()
        except FileNotFoundError:
            return ""
        except UnicodeDecodeError:
            raise self._refusal("is not UTF-8") from None

    def _check_writable(self) -> None:
        if self.path.exists() and not (os.access(self.path, os.W_OK) and self.path.stat().st_mode & 0o200):
            raise self._refusal("is read-only")

    def _refusal(self, cause: str) -> TailtowerError:
        return TailtowerError(f"{self.path} {cause}, and is left as it is")


def all_settings() -> list[Settings]:
    """Of each agent that has hooks."""
    surroundings = Surroundings.real()
    sources = (source_type(name)(surroundings) for name in BUILT_IN)
    recipes = ((source, source.recipe(HookRecipe)) for source in sources)
    return [Settings(one.name, one.label, recipe, recipe.settings(surroundings)) for one, recipe in recipes if recipe]


def _is_blank(text: str) -> bool:
    return not text.removeprefix(BOM).strip(" \t\r\n")


def _read_notes() -> dict[str, Found]:
    try:
        return msgspec.json.decode((hook_dir() / "installed.json").read_bytes(), type=dict[str, Found])
    except (FileNotFoundError, ValueError):
        return {}


def _write_notes(notes: dict[str, Found]) -> None:
    """The program goes with the last settings file that names it."""
    if notes:
        write_private(hook_dir() / "installed.json", msgspec.json.encode(notes))
        return
    for name in ("installed.json", PROGRAM):
        (hook_dir() / name).unlink(missing_ok=True)
    with contextlib.suppress(OSError):
        hook_dir().rmdir()
