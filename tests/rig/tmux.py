"""A tmux server of the scenario's own."""

import os
import subprocess

import psutil

from tests import needs

# Before a command, so that it cannot tell that it runs in tmux.
OUTSIDE = ["env", "-u", "TMUX", "-u", "TMUX_PANE"]


class Tmux:
    def __init__(self, rig):
        self.rig = rig
        self.socket = rig.temp / f"tmux-{os.getuid()}" / "default"  # Where a plain `tmux` looks in this environment.
        self.socket.parent.mkdir(0o700, exist_ok=True)
        self.command = [needs.program("tmux", package="tmux"), "-u", "-S", self.socket, "-f", os.devnull]
        # In the foreground, so that every pane is a descendant of the test.
        rig.family.start([*self.command, "-D"], env=rig.environment, cwd=rig.folder)
        rig.until(lambda: self.run("-N", "set", "-g", "remain-on-exit", "on", check=False) is not None, "tmux to start")

    def run(self, *arguments, text=None, check=True):
        done = subprocess.run(
            [*self.command, *arguments],
            input=text or "",
            capture_output=True,
            encoding="utf-8",
            env=self.rig.environment,
            check=False,
        )
        assert not (check and done.returncode), f"tmux {arguments[0]}: {done.stderr}"
        return None if done.returncode else done.stdout

    def open(self, command, environment):
        variables = [part for name, value in environment.items() for part in ("-e", f"{name}={value}")]
        place = ["-x", "140", "-y", "45", "-c", self.rig.workspace]
        printed = self.run("new-session", "-d", "-P", "-F", "#{pane_id} #{pane_pid}", *place, *variables, *command)
        pane, pid = printed.split()
        return Pane(self, pane, psutil.Process(int(pid)))


class Pane:
    def __init__(self, tmux, pane_id, process):
        self.tmux = tmux
        self.id = pane_id
        self.process = process

    def screen(self):
        return self.tmux.run("capture-pane", "-p", "-t", self.id).rstrip()

    def see(self, text):
        self.tmux.rig.until(lambda: text in self.screen(), f"{text!r} on the screen")

    def press(self, *keys):
        self.tmux.run("send-keys", "-t", self.id, *keys)

    def paste(self, text):
        self.tmux.run("load-buffer", "-", ";", "paste-buffer", "-p", "-d", "-t", self.id, text=text)
