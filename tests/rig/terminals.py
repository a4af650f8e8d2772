"""Real agents for `run` and `takeover` to find, and agents that run outside tmux."""

import json
import os

from scripts import fetch
from tests.rig.claude.driver import Claude
from tests.rig.owned import install_agents
from tests.rig.tmux import OUTSIDE

PROGRAMS = {"claude": fetch.CLAUDE, "codex": fetch.CODEX}


def install_terminals(rig, *names):
    """Puts their terminal programs first on the scenario's PATH. Returns the config tables that they need."""
    config = install_agents(rig, *names)
    for name in PROGRAMS.keys() & names:
        (rig.folder / "agents" / name).symlink_to(rig.program(PROGRAMS[name]))
    assert rig.tmux  # Started by the scenario, so that every pane is its descendant.
    return config


def path_without_tmux(rig):
    """The scenario's PATH as one folder of links, less tmux."""
    folder = rig.folder / "no-tmux"
    folder.mkdir()
    for place in (rig.folder / "agents", "/usr/bin", "/bin"):
        for entry in os.scandir(place):
            if entry.name != "tmux" and not os.path.lexists(folder / entry.name):
                (folder / entry.name).symlink_to(entry.path)
    return str(folder)


def command(rig, *arguments, **options):
    """The receipt of a command that succeeds."""
    return json.loads(rig.tailtower(arguments[0], "--json", *arguments[1:], **options).stdout)


def refusal(rig, *arguments, **options):
    done = rig.tailtower(*arguments, check=False, **options)
    assert done.returncode != 0, done.stdout
    return done.stderr


class PlainClaude(Claude):
    """As in any other terminal: the scenario can type into it, and tailtower cannot."""

    def __init__(self, rig, *flags, **options):
        self.flags = flags
        super().__init__(rig, **options)

    def start(self, *arguments):
        self.command = [*OUTSIDE, *self.command]
        super().start(*self.flags, *arguments)
