"""A person at a pseudo-terminal of 80 columns."""

import json
import os
import re
import select
import signal
import time

from tailtower.model.plain import plain
from tests import needs

QUESTION = r"  \? ([^\n]*?) \[[^\n]*\] $"


class Terminal:
    def __init__(self, launcher, words, fresh):
        self._launcher, (self._keyboard, self._line) = launcher, needs.terminal()
        import termios

        termios.tcsetwinsize(self._line, (50, 80))
        self._bytes, self._read, self.status = b"", 0, None
        order = {"terminal": os.ttyname(self._line), "variables": dict(os.environ), "words": words, "fresh": fresh}
        launcher.stdin.write(json.dumps(order).encode() + b"\n")
        self._pid = int(launcher.stdout.readline())

    @property
    def text(self):
        return plain(self._bytes.decode(errors="ignore"))

    def expect(self, pattern):
        """In what has been shown since the last key."""
        deadline = time.monotonic() + 30
        while not (found := re.search(pattern, plain(self._bytes[self._read :].decode(errors="ignore")))):
            assert self.status is None, f"it ended before {pattern!r}:\n{self.text}"
            assert time.monotonic() < deadline, f"no {pattern!r}:\n{self.text}"
            self._look()
        return found

    def press(self, keys):
        self._read = len(self._bytes)
        os.write(self._keyboard, keys.encode())

    def answer(self, question, typed=""):
        assert question in self.expect(QUESTION)[1], self.text
        self.press(f"{typed}\r")

    def enter_until(self, question):
        while question not in self.expect(QUESTION)[1]:
            self.press("\r")

    def finish(self, **answers):
        """Presses Enter to the end, but for questions that hold one of these words."""
        while found := self.expect(f"{QUESTION}|tailtower init   ")[1]:
            self.press(next((typed for word, typed in answers.items() if word in found), "") + "\r")
        return self.ends(0)

    def ends(self, status):
        deadline = time.monotonic() + 30
        while self.status is None:
            assert time.monotonic() < deadline, self.text
            self._look()
        assert self.status == status, self.text
        assert "Traceback" not in self.text
        import termios

        assert termios.tcgetattr(self._line)[3] & termios.ECHO
        assert self._bytes.rfind(b"\x1b[?25l") <= self._bytes.rfind(b"\x1b[?25h"), "the cursor is left hidden"
        return " ".join(self.text.split())

    def close(self):
        if self.status is None:
            os.kill(self._pid, signal.SIGKILL)
            self._launcher.stdout.readline()
        os.close(self._keyboard)
        os.close(self._line)

    def _look(self):
        ready = select.select([self._keyboard, self._launcher.stdout], [], [], 1)[0]
        if self._keyboard in ready:
            self._bytes += os.read(self._keyboard, 65536)
        elif ready:
            self.status = int(self._launcher.stdout.readline())
