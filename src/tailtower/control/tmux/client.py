"""The tmux commands that tailtower uses. A pane is always named by its id: a session's name may match another's."""

import asyncio
import os
import secrets
import shlex
import shutil
from typing import NamedTuple

from tailtower.model.errors import TailtowerError
from tailtower.model.steering import Screen
from tailtower.sources.panes import Pane

TIMEOUT_SECONDS = 5
ROWS_ABOVE = 60
_FACTS = "pane_pid pane_dead pane_in_mode pane_synchronized pane_input_off cursor_flag cursor_y pane_width pane_height"


class Capture(NamedTuple):
    """`text` holds colour codes. A `diverted` pane would drop keys, or copy them to other panes."""

    text: str
    leader: int
    dead: bool
    diverted: bool
    cursor_shown: bool
    cursor_row: int
    columns: int
    rows: int


async def tmux(socket: str | None, *arguments: str, text: str = "") -> str:
    """With no socket, the server that a plain `tmux` reaches or starts."""
    program = shutil.which("tmux")
    if program is None:
        raise TailtowerError("tmux is not on PATH")
    # A server that this starts hands its variables to every pane.
    variables = {name: value for name, value in os.environ.items() if not name.startswith("TAILTOWER_")}
    pipe = asyncio.subprocess.PIPE
    command = [program, "-u", *(("-S", socket) if socket else ()), *arguments]
    client = await asyncio.create_subprocess_exec(*command, stdin=pipe, stdout=pipe, stderr=pipe, env=variables)
    try:
        async with asyncio.timeout(TIMEOUT_SECONDS):
            printed, complaint = await client.communicate(text.encode())
    except TimeoutError:
        raise TailtowerError(f"tmux did not answer within {TIMEOUT_SECONDS} s") from None
    finally:
        if client.returncode is None:
            client.kill()
            await client.wait()
    if client.returncode:
        raise TailtowerError(f"tmux failed: {' '.join(complaint.decode(errors='replace').split())}")
    return printed.decode(errors="replace")


async def capture(pane: Pane) -> Capture:
    wanted = ",".join(f"#{{{name}}}" for name in _FACTS.split())
    printed = await tmux(pane.socket, "display", "-pt", pane.id, wanted, ";", "capture-pane", "-pet", pane.id)
    facts, _, text = printed.partition("\n")
    leader, dead, in_mode, synchronized, input_off, shown, row, columns, rows = (int(n or 0) for n in facts.split(","))
    return Capture(text, leader, bool(dead), any((in_mode, synchronized, input_off)), bool(shown), row, columns, rows)


async def screen(pane: Pane) -> Screen:
    """In one command, so that nothing scrolls between the rows above and the screen itself."""
    size = ("display", "-pt", pane.id, "#{pane_width} #{pane_height}")
    both = ("capture-pane", "-pt", pane.id, "-S", str(-ROWS_ABOVE), ";", "capture-pane", "-pet", pane.id)
    facts, *lines = (await tmux(pane.socket, *size, ";", *both)).removesuffix("\n").split("\n")
    columns, rows = map(int, facts.split())
    return Screen("\n".join(lines[-rows:]), columns, rows, "".join(f"{row}\n" for row in lines[: -2 * rows]))


async def paste(pane: Pane, text: str) -> None:
    """Through standard input, where nothing is read as a key's name, a flag or a separator."""
    buffer = f"tailtower-{secrets.token_hex(8)}"
    load = ("load-buffer", "-b", buffer, "-")
    await tmux(pane.socket, *load, ";", "paste-buffer", "-pd", "-b", buffer, "-t", pane.id, text=text)


async def press(pane: Pane, *keys: str) -> None:
    await tmux(pane.socket, "send-keys", "-t", pane.id, *keys)


def attach_command(pane: Pane) -> str:
    folder = os.path.realpath(os.environ.get("TMUX_TMPDIR") or "/tmp")
    usual = pane.socket == f"{folder}/tmux-{os.getuid()}/default"  # type: ignore[attr-defined, unused-ignore]
    return shlex.join(["tmux", *(() if usual else ("-S", pane.socket)), "attach", "-t", pane.id])
