"""The processes that a scenario started, and their descendants."""

import subprocess
from contextlib import ExitStack, suppress

import psutil


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


class Family:
    """Knows its members by pid and start time, so it never signals a stranger that reuses a pid."""

    def __init__(self):
        self.children = []
        self.members = set()

    def start(self, command, **options):
        child = subprocess.Popen(command, start_new_session=True, **{"stdin": subprocess.DEVNULL, **options})
        self.children.append(child)
        self.members.add(psutil.Process(child.pid))
        return child

    def count_in_descendants(self):
        """Call this before a member ends: its orphans can no longer be traced to it."""
        for member in tuple(self.members):
            with suppress(psutil.NoSuchProcess):
                self.members.update(member.children(recursive=True))

    def close(self):
        # Frozen first, or one could start another between being counted and being killed.
        frozen = set()
        while fresh := self.members - frozen:
            _each(fresh, psutil.Process.suspend)
            frozen |= fresh
            self.count_in_descendants()
        _each(self.members, psutil.Process.kill)
        with ExitStack() as reaping:
            for child in self.children:
                reaping.enter_context(child)


def _each(processes, act):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            act(process)
