"""The command `init`."""

import sys

from tailtower.app.person import on_terminal
from tailtower.config.folders import config_path


def init(*, force: bool = False) -> None:
    """Set tailtower up, step by step. With no terminal, write a config file that explains every setting.

    Parameters
    ----------
    force
        Replace the file if there is one. On a terminal it asks first, and keeps a copy.
    """
    if on_terminal() and sys.stdout.isatty():
        from tailtower.cli.doctor import check_all
        from tailtower.onboarding.steps import walk_through

        walk_through(check_all, force=force)
        return
    from tailtower.config.edit import write_default

    write_default(force=force)
    print(f"Wrote {config_path()}")
