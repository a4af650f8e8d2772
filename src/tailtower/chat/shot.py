"""`shot`: a session's masked terminal, as a picture or else as text."""

import asyncio
import contextlib
import subprocess

import msgspec

from tailtower.chat.channel import ChannelError
from tailtower.chat.office import PAGE, Talk
from tailtower.chat.wording import state_words
from tailtower.model import events as e
from tailtower.model.chat import Code, Message, line
from tailtower.model.errors import ObstacleError
from tailtower.model.itself import module_command
from tailtower.model.language import t
from tailtower.model.plain import plain
from tailtower.model.session import Session
from tailtower.model.status import ACTION_WORDS, marker_words, one_line
from tailtower.model.steering import Screen

DRAWING_SECONDS = 20
EVENTS, ROWS, ROWS_OF_ONE, COLUMNS = 60, 40, 12, 72


async def shot(talk: Talk, session: Session) -> None:
    """A session with no pane is shown by the end of its log."""
    office, door = talk.office, talk.office.door()
    shown = door.show(session)
    heading = [line(f"📸 {state_words(shown)} · ", *office.named(shown))]
    try:
        screen = await asyncio.to_thread(door.show, await office.actions.screen(session.id))
    except ObstacleError as error:
        page = door.show(await office.sessions.events(session.id, EVENTS))
        screen = await asyncio.to_thread(_log_screen, page.events)
        why = t("No tmux pane: this is the end of its log.", "它不在 tmux 中，以下是日志的末尾。")
        if error.obstacle == "not_from_here":
            why = t(
                "Its machine shows no terminal here: this is the end of its log.",
                "那台机器不向本机显示终端，以下是日志的末尾。",
            )
        heading.append(line(why))
    if talk.room.platform != PAGE and (picture := await drawn(screen)):
        with contextlib.suppress(ChannelError):
            await office.outbox.send_image(talk.room, picture, "image/png", talk.incoming)
            screen = Screen("", 0, 0)
    text = "\n".join(row.rstrip() for row in plain(screen.text).split("\n")).strip("\n")
    await talk.say(Message([*heading, *[Code(text)] * bool(text)], session=session.id))


async def drawn(screen: Screen) -> bytes | None:
    command = module_command("tailtower.chat.picture")
    with contextlib.suppress(OSError, subprocess.SubprocessError):
        given = msgspec.json.encode(screen)
        ran = await asyncio.to_thread(
            subprocess.run, command, input=given, capture_output=True, timeout=DRAWING_SECONDS, check=True
        )
        return bytes(ran.stdout)
    return None


def _log_screen(events: list[e.Event]) -> Screen:
    """`events` must be masked already, since their text is cut here."""
    from rich.console import Console
    from rich.text import Text

    console, rows = Console(width=COLUMNS), list[str]()
    for event in events:
        text, colour = _words(event)
        own = [row.plain for row in Text(plain(text).strip("\n")).wrap(console, COLUMNS)] if text.strip() else []
        own = [*own[:2], "…", *own[3 - ROWS_OF_ONE :]] if len(own) > ROWS_OF_ONE else own
        rows += [""] * isinstance(event, e.Prompt) + [f"\x1b[{colour}m{row}\x1b[0m" for row in own]
    return Screen("\n".join(rows[-ROWS:]).lstrip("\n"), COLUMNS, ROWS)


def _words(event: e.Event) -> tuple[str, str]:
    """With the parameters of a colour code."""
    match event:
        case e.Prompt():
            return f"❯ {event.text}", "1;36"
        case e.Reply():
            return f"● {event.text}", "0"
        case e.Call():
            return f"→ {ACTION_WORDS[event.action]} {one_line(event.target, 2 * COLUMNS)}", "34"
        case e.Result() if event.outcome != "ok" or event.action == "command":
            rows = [*event.output.rstrip().split("\n")[-3:], *[f"✗ {event.outcome}"] * (event.outcome != "ok")]
            return "\n".join(f"  {row}" for row in rows if row), "2" if event.outcome == "ok" else "31"
    return marker_words(event, lambda text: one_line(text, 2 * COLUMNS)) or "", "33"
