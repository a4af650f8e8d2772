"""Which repository a folder belongs to, read from `.git`'s files: running git there could run an agent's code."""

import ntpath
import os
import time

from tailtower.model.session import Project
from tailtower.workspace.git_files import start_of
from tailtower.workspace.reach import is_local_path
from tailtower.workspace.refs import Refs

FRESH_SECONDS = 5
LONGEST_LINE = 4096
# What HEAD names where git keeps its refs in a binary table.
_KEPT_IN_A_REFTABLE = ".invalid"


class Projects:
    def __init__(self, refs: Refs) -> None:
        self._refs = refs
        self._known: dict[str, tuple[float, Project]] = {}

    def of(self, cwd: str) -> Project:
        now, known = time.monotonic(), self._known.get(cwd)
        if known is None or now - known[0] > FRESH_SECONDS:
            known = self._known[cwd] = (now, self._look(cwd))
        return known[1]

    def _look(self, cwd: str) -> Project:
        top = _working_copy(cwd)
        if top is None:
            return self._project(cwd)
        git_dir = os.path.join(top, ".git")
        if pointer := _first_line(git_dir).removeprefix("gitdir: "):
            git_dir = os.path.join(top, pointer)
        branch = _branch(git_dir)
        if shared := _first_line(os.path.join(git_dir, "commondir")):
            main = os.path.normpath(os.path.join(git_dir, shared)).removesuffix(os.sep + ".git")
            return self._project(main, branch, os.path.basename(top))
        return self._project(top, branch)

    def _project(self, root: str, branch: str | None = None, worktree: str | None = None) -> Project:
        # ntpath knows both separators, and the log may come from either system.
        name = "~" if root == os.path.expanduser("~") else ntpath.basename(root.rstrip("/\\")) or root
        return Project(self._refs.of(root), name, root, branch, worktree)


def _working_copy(cwd: str) -> str | None:
    if not is_local_path(cwd):
        return None
    folder, home = cwd, os.path.expanduser("~")
    while not os.path.exists(os.path.join(folder, ".git")):
        above = os.path.dirname(folder)
        # A repository of dotfiles in the home folder is not every folder's project.
        if above in (folder, home):
            return None
        folder = above
    return folder


def _branch(git_dir: str) -> str | None:
    head = _first_line(os.path.join(git_dir, "HEAD"))
    branch = head.removeprefix("ref: refs/heads/")
    return None if branch in (head, _KEPT_IN_A_REFTABLE) else branch


def _first_line(path: str) -> str:
    return start_of(path, LONGEST_LINE).partition("\n")[0].strip()
