"""The moves that a scene is made of."""

from collections.abc import Mapping
from pathlib import Path

from tailtower.demo.agent_log import AgentLog, ToolCall
from tailtower.demo.stage import Scene


class Desk:
    """An agent at work in its workspace, whose files really change. Each move takes a believable time."""

    def __init__(self, log: AgentLog, files: Mapping[str, str] | None = None) -> None:
        self.log = log
        for path, content in (files or {}).items():
            self._save(path, content)

    def think(self, text: str) -> Scene:
        self.log.think(text)
        yield 2 + len(text) / 150

    def read(self, path: str) -> Scene:
        yield from self._finish(self.log.read(path, self._load(path)), 0.4)

    def search(self, pattern: str, matches: str) -> Scene:
        yield from self._finish(self.log.search(pattern, matches), 0.7)

    def edit(self, path: str, old: str, new: str) -> Scene:
        original = self._load(path)
        if old in original:
            yield from self._write(self.log.edit(path, original, old, new), path, original.replace(old, new, 1))
        else:
            call = self.log.edit(path, old, old, new)
            call.output = "String to replace not found in file."
            yield from self._finish(call, 0.8, exit_code=1)

    def create(self, path: str, content: str) -> Scene:
        yield from self._write(self.log.create(path, content), path, content)

    def remove(self, path: str, description: str) -> Scene:
        call = self.log.run(f"rm {path}", description)
        Path(self.log.cwd, path).unlink()
        yield from self._finish(call, 0.2)

    def run(self, command: str, description: str, output: str, seconds: float, exit_code: int = 0) -> Scene:
        call = self.log.run(command, description)
        call.output = output
        yield from self._finish(call, seconds, exit_code)

    def answer(self, text: str) -> Scene:
        yield 1 + len(text) / 250
        self.log.end(text)

    def _write(self, call: ToolCall, path: str, content: str) -> Scene:
        """The file changes together with the result, so that the disk and the log always agree."""
        yield 1.6
        self._save(path, content)
        self.log.result(call)
        yield 1.8

    def _finish(self, call: ToolCall, seconds: float, exit_code: int = 0) -> Scene:
        yield seconds
        self.log.result(call, exit_code=exit_code)
        yield 1.8

    def _load(self, path: str) -> str:
        return Path(self.log.cwd, path).read_text("utf-8")

    def _save(self, path: str, content: str) -> None:
        file = Path(self.log.cwd, path)
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content.encode())
