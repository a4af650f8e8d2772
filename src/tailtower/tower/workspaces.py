"""Each session's tree, files and job output."""

import asyncio
import os
from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path

from tailtower.config.schema import FileSettings
from tailtower.model.errors import ForbiddenError, NotFoundError
from tailtower.model.events import Job
from tailtower.model.files import FileText, Folder, Node, SessionFiles, TouchedFile, Where
from tailtower.model.session import JobOutput
from tailtower.tower.catalog import Catalog
from tailtower.tower.index import Index
from tailtower.tower.jobs import read_job_output
from tailtower.tower.portrait import Portraits
from tailtower.workspace.reach import Reach, is_local_path, real
from tailtower.workspace.tree import OUT_OF_REACH, Tree

_FOREIGN_DRIVE = () if os.name == "nt" else (":\\", ":/")


class Workspaces:
    def __init__(self, catalog: Catalog, index: Index, portraits: Portraits, settings: FileSettings) -> None:
        self.settings = settings
        self._catalog, self._index, self._portraits, self._refs = catalog, index, portraits, index.refs

    def overview(self, log_id: str) -> SessionFiles:
        reach = self._reach(log_id)
        roots = {reach.workspace: os.path.basename(reach.workspace) or reach.workspace} if reach.workspace else {}
        if reach.touched_only and reach.workspace == str(Path.home()):
            roots[reach.workspace] = "~"
        roots |= {path: alias for alias, path in self._configured().items() if path not in roots}
        nodes = [
            Node(self._refs.of(path), name, "folder", missing=not os.path.isdir(path)) for path, name in roots.items()
        ]
        folders_to = cache(partial(_folders_to, roots=list(roots)))
        touched = [
            TouchedFile(
                self._refs.of(path),
                path,
                list(map(self._refs.of, folders_to(os.path.dirname(path)))),
                touch.edits,
                touch.failures,
                touch.deleted,
                touch.last,
                touch.seq,
            )
            for path, touch in sorted(self._index.entries[log_id].summary.work.files.items())
        ]
        return SessionFiles(nodes, reach.touched_only, touched)

    async def folder(self, log_id: str, where: Where, closed: Sequence[str] = ()) -> Folder:
        """`closed` are further folders that this asker may not open."""
        path = self._path(log_id, where)
        # Of a workspace that is out of reach, a tree still lists what the log names.
        if closed and is_local_path(path) and self._reach(log_id, closed).is_private(real(path)):
            raise ForbiddenError(OUT_OF_REACH)
        return await asyncio.to_thread(self._tree(log_id, closed).folder, path)

    async def file(self, log_id: str, where: Where, closed: Sequence[str] = ()) -> FileText:
        return await asyncio.to_thread(self._tree(log_id, closed).file, self._path(log_id, where))

    def job_output(self, log_id: str, job: Job, closed: Sequence[str] = ()) -> JobOutput | None:
        if job.output_path is None:
            return None
        source = self._catalog.sources[self._index.logs[log_id].source]
        return read_job_output(source, self._reach(log_id, closed), job.output_path, job.status == "running")

    def _path(self, log_id: str, where: Where) -> str:
        if where.ref is not None:
            if self._refs.path(where.ref) is None:
                self.overview(log_id)  # After a restart, this makes the roots and touched files known again.
            if known := self._refs.path(where.ref):
                return known
            raise NotFoundError("no file has that ref: list its folder again")
        path = where.path or ""
        if (
            os.pardir in path.replace("\\", "/").split("/")
            or path.startswith(("\\\\", "//"))
            or path[1:3] in _FOREIGN_DRIVE
        ):
            raise ForbiddenError(OUT_OF_REACH)
        return os.path.normpath(os.path.join(self._portraits.workspace(log_id) or "", path))

    def _configured(self) -> dict[str, str]:
        return {alias: os.path.abspath(os.path.expanduser(path)) for alias, path in self.settings.roots.items()}

    def _reach(self, log_id: str, closed: Sequence[str] = ()) -> Reach:
        edited = self._index.entries[log_id].summary.work.files_edited()
        workspace = self._portraits.workspace(log_id)
        private = (Path(os.path.expanduser(folder.strip())) for folder in closed if folder.strip())
        return Reach(workspace, self._configured().values(), [*self._catalog.agent_folders(), *private], set(edited))

    def _tree(self, log_id: str, closed: Sequence[str]) -> Tree:
        touched = list(self._index.entries[log_id].summary.work.files)
        return Tree(self._reach(log_id, closed), self._refs, touched, self.settings.ignore)


def _folders_to(folder: str, roots: list[str]) -> list[str]:
    root = next(filter(Path(folder).is_relative_to, roots), None)
    line = [*reversed(Path(folder).parents), Path(folder)]
    return [str(one) for one in line if root is not None and one.is_relative_to(root)]
