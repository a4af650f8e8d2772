"""The commands. Each is loaded only when it is run."""

import errno
import io
import os
import sys
from collections.abc import Iterable
from importlib import import_module
from typing import TYPE_CHECKING

from tailtower import __version__

if TYPE_CHECKING:
    from cyclopts import App

COMMANDS = {
    "serve": "serve:serve",
    "demo": "serve:demo",
    "start": "serve:start_server",
    "open": "serve:open_page",
    "hud": "hud:hud",
    "sessions": "sessions:sessions",
    "status": "status:status",
    "top": "top:top",
    "rename": "sessions:rename",
    "read": "conversation:read",
    "tail": "conversation:tail",
    "usage": "usage:usage",
    "forget": "forget:forget",
    "search": "search:search",
    "digest": "digest:digest",
    "export": "export:export",
    "redact": "redact:redact",
    **{name: f"steer:{name}" for name in ("send", "run", "takeover", "resume", "stop", "end", "ask")},
    **{name: f"decide:{name}" for name in ("approve", "reject", "answer")},
    "audit": "audit:audit",
    "pair": "pair:pair",
    "fleet": "fleet:app",
    "doctor": "doctor:doctor",
    "init": "init:init",
    "config": "config:app",
    "service": "service:app",
    "completion": "completion:completion",
    "hook": "hook:app",
    "dsh-plugin": "dsh_plugin:app",
    "bridge": "bridge:app",
    "acp": "acp:acp",
}
# Where in that list each section of --help begins.
SECTIONS = {"serve": "Serving", "sessions": "Looking", "send": "Acting", "pair": "Setting up"}
# The modules that read these commands' usual words without the parser.
QUICK = {"serve": "server_flags", "status": "status", "usage": "usage"}


def main() -> None:
    from tailtower.model.errors import TailtowerError

    for name in ("stdout", "stderr"):
        if (stream := getattr(sys, name)) is None:  # Closed, or there is no console.
            setattr(sys, name, open(os.devnull, "w", encoding="utf-8"))  # noqa: SIM115
        elif isinstance(stream, io.TextIOWrapper):
            # Windows would give a pipe or file its legacy code page, which loses letters and which no status bar reads.
            is_legacy = sys.platform == "win32" and not os.environ.get("PYTHONIOENCODING")
            stream.reconfigure(encoding="utf-8" if is_legacy else None, errors="replace")
    if sys.platform == "win32":
        # Or a program named without a path, such as the `node` of npm's commands, could come from a workspace.
        os.environ["NODEFAULTCURRENTDIRECTORYINEXEPATH"] = "1"
    status = 0
    try:
        status = _run(sys.argv[1:])
    except* (TailtowerError, OSError) as failures:
        if causes := [one for one in failures.exceptions if not _is_closed_pipe(one)]:
            _complain(causes[0])
            status = 1
        else:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Or the flush at exit fails again.
    except* KeyboardInterrupt:
        status = 130
    sys.exit(status)


def log_to_stderr() -> None:
    import logging

    logging.basicConfig(format="tailtower: %(message)s")


def parser(names: Iterable[str] = COMMANDS) -> "App":
    from cyclopts import App, Group, Parameter

    app = App(
        name="tailtower",
        help="tail -f and a control tower for AI coding agents. With no command, it serves the page.",
        version=__version__,
        default_parameter=Parameter(negative=()),
    )
    for name in names:
        module, _, function = COMMANDS[name].partition(":")
        app.command(getattr(import_module(f"tailtower.cli.{module}"), function), name=name)
    if names is COMMANDS:
        for place, name in enumerate(COMMANDS):
            if name in SECTIONS:
                section = Group(SECTIONS[name], sort_key=place)
            app[name].group = section
        for flag in ("--help", "--version"):
            app[flag].group = "Flags"
    return app


def _run(words: list[str]) -> int:
    if words == ["--version"]:
        print(__version__)
        return 0
    if not words or (words[0].startswith("-") and words[0] not in ("--help", "-h", "--version")):
        words = ["serve", *words]
    if words[0] in QUICK and (command := import_module(f"tailtower.cli.{QUICK[words[0]]}").quick(words[1:])):
        command()
        return 0
    from cyclopts import CycloptsError

    log_to_stderr()
    app = parser(words[:1] if words[0] in COMMANDS else COMMANDS)
    try:
        app(words, exit_on_error=False, print_error=False)
    except CycloptsError as error:
        _complain(error)
        return 2
    return 0


def _is_closed_pipe(error: BaseException) -> bool:
    """Windows calls a write to one an invalid argument."""
    if sys.platform == "win32" and isinstance(error, OSError) and not (error.filename or sys.stdout.isatty()):
        return isinstance(error, BrokenPipeError) or error.args == (errno.EINVAL, os.strerror(errno.EINVAL))
    if isinstance(error, BaseExceptionGroup):
        return all(map(_is_closed_pipe, error.exceptions))
    return isinstance(error, BrokenPipeError)


def _complain(error: BaseException) -> None:
    from tailtower.model.plain import plain_line

    print(f"tailtower: {plain_line(str(error))}", file=sys.stderr)
