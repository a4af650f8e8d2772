"""The command `service`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import App, Parameter, validators

from tailtower.model.errors import TailtowerError
from tailtower.model.plain import plain, plain_line

if TYPE_CHECKING:
    from tailtower.autostart.service import Status

Force = Annotated[bool, Parameter(help="Go on although agents that the service owns are at work, and end them.")]
INSTALL = "`tailtower service install` starts tailtower at login"

app = App(name="service", help="Start tailtower at login, and again after a crash.")


@app.command
def install(*, force: Force = False) -> None:
    """Start tailtower now and at each login, with this shell's PATH and the saved settings."""
    from tailtower.autostart import service

    plan = service.plan()
    _say(*(plan.changes or ["It is installed already."]), *plan.notes)
    _outcome(service.install(force=force))


@app.command
def remove(*, force: Force = False) -> None:
    """Stop the service, and start it no more. The config, the pairings and the history stay."""
    from tailtower.autostart import service

    _say("The service is removed." if service.remove(force=force) else "The service was not installed.")


@app.command
def restart(*, force: Force = False) -> None:
    """Start the service afresh, as after an upgrade or a change of rights in the config."""
    from tailtower.autostart import service

    _outcome(service.restart(force=force))


@app.command
def status(*, json: bool = False) -> None:
    """Say whether the service is installed and running.

    Parameters
    ----------
    json
        Print a JSON object.
    """
    from tailtower.autostart import service
    from tailtower.cli.terminal import print_json

    found = service.status()
    if json:
        print_json(found)
    elif found.installed:
        _say(f"The service is {found.summary}.", *([f"Problem: {found.problem}"] if found.problem else []))
        _say(f"At login: {'starts' if found.enabled else 'switched off'} ({found.unit})", f"Log: {found.log}")
        _say(*service.left_out_notes(found.left_out))
    else:
        _say(f"The service is not installed: {found.summary if found.state == 'foreign' else INSTALL}.")


@app.command
def log(*, lines: Annotated[int, Parameter(name=("--lines", "-n"), validator=validators.Number(gte=1))] = 50) -> None:
    """Print the end of the service's log.

    Parameters
    ----------
    lines
        How many lines.
    """
    from tailtower.autostart.files import Folder

    folder = Folder()
    texts = [path.read_text("utf-8", "replace") for path in (folder.older_log, folder.log) if path.exists()]
    if not texts:
        raise TailtowerError("the service has no log: it has not run")
    print(*plain("".join(texts)).splitlines()[-lines:], sep="\n")


@app.command(show=False)
def run(folder: Path, /) -> None:
    """What the system starts."""
    from tailtower.autostart.files import Folder
    from tailtower.autostart.keeper import keep

    keep(Folder(folder))


@app.command(show=False)
def serve(*, alone: bool = False) -> None:
    """What `run` starts, or with --alone what `tailtower start` does."""
    from tailtower.autostart import kept

    sys.exit(kept.serve_alone() if alone else kept.serve())


def _outcome(found: "Status") -> None:
    found.check_started()
    _say(f"The service is {found.summary}. `tailtower open` opens its page.")


def _say(*lines: str) -> None:
    for line in lines:
        print(plain_line(line), flush=True)
