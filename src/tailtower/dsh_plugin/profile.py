"""Puts the plugin into one of dsh's profiles as pnpm would, and takes it out again."""

import contextlib
import json
import os
import re
import shutil
import subprocess
from pathlib import Path
from typing import Any

import msgspec

from tailtower.config.folders import rewrite
from tailtower.config.programs import program_path, startable
from tailtower.control.hook.json_text import with_member, without_member
from tailtower.model.errors import TailtowerError
from tailtower.model.itself import own_command
from tailtower.sources.source import Surroundings

NAME = "tailtower-pill"
BUNDLE = Path(__file__).parent / "bundle"
NOTE = "installed.json"
_BUNDLES = ("dsh", "profile", "bundles")
_MAKE_SECONDS = 60


class Note(msgspec.Struct):
    """`command` is how the host half reaches tailtower. The rest is what the profile had before."""

    command: list[str]
    had_dependencies: bool = True
    had_modules: bool = True


class Profile:
    def __init__(self, name: str) -> None:
        if not re.fullmatch(r"\w[\w.-]*", name):
            raise TailtowerError(f"{name!r} is not the name of a profile")
        around = Surroundings.real()
        self.name = name
        self.folder = around.folder("DSH_HOME", around.home / ".dsh") / "profiles" / name
        self._manifest, self._modules = self.folder / "package.json", self.folder / "node_modules"
        # pnpm rebuilds the second from the first. dsh would not start with a bundle that it had pruned.
        self._copies = self.folder / NAME, self._modules / NAME

    def install(self) -> None:
        if not self._manifest.exists():
            self._have_dsh_make_it()
        text = self._read()
        table = _parse(text)
        note = self._note() or Note([], "dependencies" in table, self._modules.exists())
        note.command = own_command()
        self._remove_copies()
        for copy in self._copies:
            copy.mkdir(parents=True)
            for file in BUNDLE.iterdir():
                shutil.copyfile(file, copy / file.name)
            (copy / NOTE).write_bytes(msgspec.json.encode(note))
        if "dependencies" not in table:
            text = with_member(text, (), "dependencies", {})
        if NAME not in table.get("dependencies", {}):
            text = with_member(text, ("dependencies",), NAME, f"file:{NAME}")
        if NAME not in _bundles(table):
            text = with_member(text, _BUNDLES, None, NAME)
        self._write(text)

    def remove(self) -> bool:
        """Whether it was there."""
        if not self._manifest.exists():
            return False
        text = before = self._read()
        note = self._note()
        while NAME in (bundles := _bundles(_parse(text))):
            text = without_member(text, (*_BUNDLES, bundles.index(NAME)))
        if NAME in (dependencies := _parse(text).get("dependencies", {})):
            ours_alone = note and not note.had_dependencies and len(dependencies) == 1
            text = without_member(text, ("dependencies",) if ours_alone else ("dependencies", NAME))
        self._write(text)
        self._remove_copies()
        if note and not note.had_modules:
            with contextlib.suppress(OSError):
                self._modules.rmdir()
        return text != before or note is not None

    def _have_dsh_make_it(self) -> None:
        """Only dsh knows what a new profile of its release holds."""
        if dsh := program_path("dsh"):
            with contextlib.suppress(subprocess.TimeoutExpired):
                subprocess.run(
                    startable([dsh, "--profile", self.name, "--dump-config"]),
                    env={**os.environ, "DSH_HOME": str(self.folder.parent.parent)},
                    stdin=subprocess.DEVNULL,
                    capture_output=True,
                    timeout=_MAKE_SECONDS,
                    check=False,
                )
        if not self._manifest.exists():
            raise TailtowerError(
                f"dsh has no profile in {self.folder}: start `dsh --profile {self.name}` once, or set DSH_HOME"
            )

    def _note(self) -> Note | None:
        try:
            return msgspec.json.decode((self.folder / NAME / NOTE).read_bytes(), type=Note)
        except (FileNotFoundError, ValueError):
            return None

    def _remove_copies(self) -> None:
        for copy in self._copies:
            if copy.is_symlink():
                copy.unlink()
            elif copy.exists():
                shutil.rmtree(copy)

    def _read(self) -> str:
        try:
            text = self._manifest.read_bytes().decode()
            table = _parse(text)
            if isinstance(_bundles(table), list) and isinstance(table.get("dependencies", {}), dict):
                return text
        except (ValueError, RecursionError) as error:
            raise TailtowerError(f"{self._manifest} is not valid JSON ({error}), and is left as it is") from None
        except (KeyError, TypeError):
            pass
        raise TailtowerError(
            f"{self._manifest} should have a list at dsh.profile.bundles and an object at dependencies,"
            " and is left as it is"
        )

    def _write(self, text: str) -> None:
        if text.encode() != self._manifest.read_bytes():
            rewrite(self._manifest, text.encode())


def _parse(text: str) -> Any:
    return json.loads(text.removeprefix("\ufeff"))


def _bundles(table: Any) -> Any:
    return table["dsh"]["profile"]["bundles"]
