"""The usage report. It loads neither the parser nor a tower unless it must."""

import atexit
import contextlib
import gc
import sys
from collections.abc import Callable, Iterator
from functools import partial

from tailtower.cli import log_to_stderr
from tailtower.cli.moments import time_range
from tailtower.cli.quick import arguments_for
from tailtower.cli.terminal import ProgressLine, check_host, print_json, tell_missing
from tailtower.config.file import load_config
from tailtower.config.schema import Config
from tailtower.model.errors import TailtowerError
from tailtower.model.text import PrivacyLevel
from tailtower.model.usage import Grouping, Split, UsageQuery, UsageReport
from tailtower.tower.usage.tally import Tally


def usage(
    by: Grouping = "daily",
    /,
    *,
    since: str | None = None,
    until: str | None = None,
    agent: str | None = None,
    project: str | None = None,
    model: str | None = None,
    host: str | None = None,
    split: Split | None = None,
    json: bool = False,
    csv: bool = False,
    redact: PrivacyLevel = "off",
) -> None:
    """Show tokens and cost by day, week, month, session, project, model or five-hour block.

    Parameters
    ----------
    by
        What a row is.
    since
        A date, a time, or a span back from now such as 7d. Without it, all history.
    until
        Likewise. A date includes that day.
    agent
        Only this agent.
    project
        Only this project, by name or folder.
    model
        Only this model.
    host
        Only this member of the fleet.
    split
        Break each row down by model or by agent.
    json
        Print JSON.
    csv
        Print CSV.
    redact
        Mask at this privacy level.
    """
    if json and csv:
        raise TailtowerError("give --json or --csv, not both")
    start, end = time_range(since, until)
    query = UsageQuery(by=by, since=start, until=end, split=split, agent=agent, project=project, model=model, host=host)
    config = load_config()
    check_host(host, config)
    if config.fleet.url:
        report, unread = _of_fleet(query, config, redact), 0
    else:
        report, unread = _of_this_machine(query, config, redact)
    if json:
        print_json(report)
    elif csv:
        from tailtower.history.usage_csv import as_csv

        sys.stdout.buffer.write(as_csv(report))
        sys.stdout.buffer.flush()
    else:
        from tailtower.terminal.usage_table import print_report

        print_report(report)
    if unread:
        print(f"tailtower: logs that could not be read: {unread}", file=sys.stderr)
    elif report.partial:
        print("tailtower: a member is still reading its logs, so the totals may grow", file=sys.stderr)
    tell_missing(report.missing)


def quick(words: list[str]) -> Callable[[], None] | None:
    if (given := arguments_for(usage, words)) is None:
        return None
    gc.disable()  # The process is about to end, and collecting would take a tenth of its time.
    atexit.register(gc.freeze)
    log_to_stderr()
    return partial(usage, *given.args, **given.kwargs)


@contextlib.contextmanager
def current_tally(config: Config) -> Iterator[Tally]:
    with contextlib.closing(Tally(config)) as tally:
        with ProgressLine() as line:
            tally.catch_up(line.show_logs)
        yield tally


def _of_this_machine(query: UsageQuery, config: Config, redact: PrivacyLevel) -> tuple[UsageReport, int]:
    """With how many logs could not be read."""
    titles = _titles(config) if query.by == "session" else {}
    with current_tally(config) as tally:
        report = tally.report(query, titles)
    if redact != "off" or titles:  # The door also clips a title.
        from tailtower.config.secrets import secret_values
        from tailtower.privacy.door import Door

        report = Door(redact, config.privacy, secret_values(config)).show(report)
    return report, len(tally.unread)


def _of_fleet(query: UsageQuery, config: Config, redact: PrivacyLevel) -> UsageReport:
    import asyncio

    from tailtower.cli.local import whole_view

    async def ask() -> UsageReport:
        async with whole_view(redact, query.host, config) as (sessions, door, _):
            return door.show(await sessions.usage(query))

    return asyncio.run(ask())


def _titles(config: Config) -> dict[str, str | None]:
    """The ledger holds no text, so these take a tower. Where none can start, the numbers stand without them."""
    import asyncio

    from tailtower.cli.local import local_tower

    async def read() -> dict[str, str | None]:
        async with local_tower("off", config) as (tower, _):
            return tower.titles()

    try:
        return asyncio.run(read())
    except TailtowerError as error:
        print(f"tailtower: no titles: {error}", file=sys.stderr)
        return {}
