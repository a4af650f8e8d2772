"""An agent whose edits really change the files of a scratch workspace."""

from pathlib import Path

from tailtower.demo.desk import Desk


class Agent:
    def __init__(self, log, files):
        self.log, self.folder = log, Path(log.cwd)
        self.folder.mkdir(parents=True, exist_ok=True)
        self._desk = Desk(log, files)
        log.prompt("Fix the checkout total")

    def edit(self, path, old, new):
        """Fails, as an agent's edit does, if the file lacks `old`."""
        self._play(self._desk.edit(path, old, new))

    def create(self, path, content):
        self._play(self._desk.create(path, content))

    def remove(self, path):
        self._play(self._desk.remove(path, "Remove it"))

    def _play(self, scene):
        for seconds in scene:
            self.log.wait(seconds)


def watch(page, server, session_id):
    page.goto(f"{server.address}/sessions/{session_id}#token={server.token}")
    page.get_by_role("tree").wait_for()


def item(page, name):
    return page.get_by_role("treeitem").filter(has=page.get_by_text(name, exact=True))
