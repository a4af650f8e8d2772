"""The commands. Each is loaded only when it is run."""

import io
import os
import sys
from importlib import import_module

COMMANDS = {
    "serve": "serve:serve",
    "demo": "serve:demo",
    "start": "serve:start_server",
    "open": "serve:open_page",
    "sessions": "sessions:sessions",
    "hud": "hud:hud",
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
    **{name: f"steer:{name}" for name in ("send", "run", "takeover", "resume", "stop", "end", "ask")},
    **{name: f"decide:{name}" for name in ("approve", "reject", "answer")},
    "pair": "pair:pair",
    "fleet": "fleet:app",
    "audit": "audit:audit",
    "redact": "redact:redact",
    "doctor": "doctor:doctor",
    "init": "init:init",
    "config": "config:app",
    "service": "service:app",
    "hook": "hook:app",
    "dsh-plugin": "dsh_plugin:app",
    "bridge": "bridge:app",
    "acp": "acp:acp",
}
# These parse their usual words themselves: loading the parser would take longer than their work.
QUICK = ("status", "usage")


def main() -> None:
    from tailtower.model.errors import TailtowerError

    for name in ("stdout", "stderr"):
        if (stream := getattr(sys, name)) is None:  # Closed, or there is no console.
            setattr(sys, name, open(os.devnull, "w"))  # noqa: SIM115
        elif isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    status = 0
    try:
        status = _run(sys.argv[1:])
    except* BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Or the flush at exit fails again.
    except* (TailtowerError, OSError) as failures:
        _complain(failures.exceptions[0])
        status = 1
    except* KeyboardInterrupt:
        status = 130
    sys.exit(status)


def log_to_stderr() -> None:
    import logging

    logging.basicConfig(format="tailtower: %(message)s")


def _run(words: list[str]) -> int:
    if words and words[0] in QUICK and (command := import_module(f"tailtower.cli.{words[0]}").quick(words[1:])):
        command()
        return 0
    from cyclopts import App, CycloptsError, Parameter

    from tailtower import __version__

    log_to_stderr()
    app = App(
        name="tailtower",
        help="tail -f and a control tower for AI coding agents. With no command, it serves the page.",
        version=__version__,
        default_parameter=Parameter(negative=()),
    )
    if not words or (words[0].startswith("-") and words[0] not in (*app.help_flags, *app.version_flags)):
        words = ["serve", *words]
    for name in [words[0]] if words[0] in COMMANDS else COMMANDS:
        module, _, function = COMMANDS[name].partition(":")
        app.command(getattr(import_module(f"tailtower.cli.{module}"), function), name=name)
    try:
        app(words, exit_on_error=False, print_error=False)
    except CycloptsError as error:
        _complain(error)
        return 2
    return 0


def _complain(error: BaseException) -> None:
    from tailtower.model.plain import plain_line

    print(f"tailtower: {plain_line(str(error))}", file=sys.stderr)
