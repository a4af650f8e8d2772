"""Lines from the person at the terminal."""

import getpass
import select
import sys
import time

from tailtower.model.plain import plain

QUOTES = {'"': '"', "'": "'", "`": "`", "“": "”", "‘": "’"}
# The rest of a paste can arrive a moment after its first line.
PASTE_SECONDS = 0.03
WAKE_SECONDS = 0.2


def read_line() -> str:
    # Python would hold a Ctrl+C that comes just before a read until that read ends.
    while sys.platform != "win32" and not select.select([sys.stdin], [], [], WAKE_SECONDS)[0]:
        pass
    if not (line := sys.stdin.readline()).endswith("\n"):
        raise EOFError
    return _whole(line)


def read_unseen(prompt: str) -> str:
    """getpass shows the prompt only once the echo is off, and puts the echo back whatever happens."""
    return _whole(getpass.getpass(prompt))


def pressed_enter() -> bool:
    """It never waits, and takes up what was typed."""
    if sys.platform == "win32":
        import msvcrt

        # A console tells of each key, so reading a line would wait after a stray one.
        return "\r" in [msvcrt.getwch() for _ in iter(msvcrt.kbhit, False)]
    if ready := bool(select.select([sys.stdin], [], [], 0)[0]):
        read_line()
    return ready


def cleaned(typed: str) -> str:
    """Without the spaces, quotes and invisible marks that come along when a value is copied."""
    text = plain(typed).replace("\ufeff", "").replace("\u200b", "").strip()
    return text[1:-1].strip() if len(text) > 1 and QUOTES.get(text[0]) == text[-1] else text


def _whole(line: str) -> str:
    """A pasted CRLF is two presses of Enter, and the second must not answer the next question."""
    if line.strip():
        time.sleep(PASTE_SECONDS)
        if sys.platform == "win32":
            import msvcrt

            while msvcrt.kbhit():
                msvcrt.getwch()
        else:
            import termios

            termios.tcflush(sys.stdin, termios.TCIFLUSH)
    return cleaned(line)
