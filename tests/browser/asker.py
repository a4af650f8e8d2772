"""Sessions that ask through the real hook program. Only the agent is a stand-in: a written log and a status file."""

import json
import subprocess
import sys
from contextlib import ExitStack, contextmanager

from tailtower.control.hook.place import PROGRAM, hook_dir
from tailtower.demo.claude_log import ClaudeLog
from tests.support.server import Served, run, wait_until


class Asker:
    def __init__(self, log):
        self.log, self.id, self.hook, self.call = log, log.id, None, None

    def ask(self, tool="Bash", **arguments):
        self.call = self.log.call(tool, arguments)
        self.log.ask_permission(self.call)
        event = {"session_id": self.id.partition(":")[2], "tool_name": tool, "tool_input": arguments}
        command = [sys.executable, "-IS", hook_dir() / PROGRAM, "claude"]
        self.hook = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        with self.hook.stdin as given:
            given.write(json.dumps(event | {"cwd": str(self.log.cwd)}).encode())

    @property
    def is_undecided(self):
        return self.hook.poll() is None

    def decision(self):
        """What the hook printed. The agent then goes on."""
        self.hook.wait(20)
        printed = self.hook.stdout.read()
        self.go_on()
        return json.loads(printed)["hookSpecificOutput"]["decision"]

    def go_on(self):
        """As after an answer in the terminal."""
        self.log.set_status("busy")
        self.log.result(self.call)
        self.close()

    def close(self):
        if self.hook:
            self.hook.kill()
            self.hook.wait()
            self.hook.stdout.close()


@contextmanager
def asking(home, *flags):
    """A server with control, and a way to start sessions that ask it."""
    run("hook", "install")
    with Served("--allow-control", *flags) as server, ExitStack() as stack:
        wait_until(lambda: list(hook_dir().glob("*.address")))

        def start(title):
            log = stack.enter_context(ClaudeLog(home, "/work/shop").attach())
            log.prompt(title)
            server.wait_for(id=log.id)
            stack.callback((asker := Asker(log)).close)
            return asker

        yield server, start
