"""Facts about a session's process that decide what can be done to it. They are asked often, and cost little."""

from tailtower.model.session import Session
from tailtower.processes.births import start_time
from tailtower.sources.launch import option
from tailtower.sources.processes import command_of
from tailtower.sources.recipes.terminal import Terminal
from tailtower.tower.tower import Tower


def is_busy(session: Session) -> bool:
    return session.in_turn or session.reason == "background_job"


def is_unseen(tower: Tower, session: Session) -> bool:
    """Whether a process that cannot be ended from here may be writing it."""
    if session.pid is not None:
        return False
    signal = tower.signals.by_id.get(session.id)
    if signal is None or signal.alive is None:
        return session.in_turn or bool(signal and signal.pid)
    return signal.alive


def is_headless(session: Session, recipe: Terminal) -> bool:
    """It may have been started from a pane, and still has no screen there."""
    command = command_of(session.pid, start_time(session.pid)) if session.pid else []
    return option(command[1:], *recipe.headless) is not None
