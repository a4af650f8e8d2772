"""A usage report as the command makes it, in this process."""

from tailtower.cli.usage import current_tally
from tailtower.config.file import load_config
from tailtower.model.usage import UsageQuery


def reported(**query):
    with current_tally(load_config()) as tally:
        return tally.report(UsageQuery(**query), {})


def outputs(report):
    return {row.name or row.key: row.tokens.output for row in report.rows}


def output():
    return reported().totals.tokens.output
