"""Taking usage out of the ledger for good."""

import sqlite3
import time

from tailtower.app.person import agrees, on_terminal
from tailtower.cli.moments import time_range
from tailtower.cli.usage import current_tally
from tailtower.config.file import load_config
from tailtower.model.errors import TailtowerError
from tailtower.model.names import resolve
from tailtower.model.usage import UsageQuery
from tailtower.store.ledger import forget_replies
from tailtower.terminal.table import cost_words
from tailtower.tower.usage.charges import lineage, spent


def forget(
    id: str | None = None,  # noqa: A002
    /,
    *,
    project: str | None = None,
    since: str | None = None,
    until: str | None = None,
    yes: bool = False,
) -> None:
    """Take the usage of a session, a project or a stretch of time out of the reports for good. Logs are not touched.

    Parameters
    ----------
    id
        A full id, a native id, a nickname or a prefix. Its subagents go with it.
    project
        A project's name or folder.
    since
        A date, a time, or a span back from now such as 7d.
    until
        Likewise. A date includes that day.
    yes
        Do not ask first.
    """
    if id is None and project is None and since is None and until is None:
        raise TailtowerError("say what to forget: an ID, --project, --since or --until")
    start, end = time_range(since, until)
    with current_tally(load_config()) as tally:
        charges = tally.charges(UsageQuery(since=start, until=end, project=project))
        chosen = charges.chosen()
        if id is not None:
            named = charges.accounts[resolve(id, charges.accounts, tally.nicknames)]
            chosen = [charge for charge in chosen if named in lineage(charge.account, charges.accounts)]
        if not chosen:
            print("There is no such usage to forget.")
            return
        total, sessions = spent(chosen), len({charge.top.id for charge in chosen})
        cost = cost_words(total.cost_usd, total.unpriced_tokens)
        words = f"{total.tokens.total:,} tokens ({cost}) of {sessions:,} session{'s' * (sessions != 1)}"
        # What is spent from now on counts. A log's clock may run ahead of this one.
        newest = max(time.time(), *(charge.used.last + 0.001 for charge in chosen))
        if not yes:
            _confirm(words)
        if not tally.on_disk:
            raise TailtowerError("nothing was forgotten: the ledger cannot be written")
        ids = None if id is None and project is None else {charge.account.id for charge in chosen}
        try:
            forget_replies(tally.database, ids, start, newest if end is None else min(end, newest))
        except sqlite3.Error as error:
            raise TailtowerError(f"nothing was forgotten: {error}") from error
    print(f"Forgot {words}.")


def _confirm(words: str) -> None:
    if not on_terminal():
        raise TailtowerError(f"this would forget {words} for good: add --yes")
    if not agrees(f"Forget {words} for good?"):
        raise TailtowerError("nothing was forgotten")
