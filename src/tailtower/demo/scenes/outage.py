"""Fails on a provider's error."""

from tailtower.demo.desk import Desk
from tailtower.demo.dsh_log import DshLog
from tailtower.demo.projects.others import DOCS_SITE
from tailtower.demo.stage import Scene, Stage

GUIDE = """\
# Getting started

Install the command, then sign in:

    brew install parcelbird
    parcelbird login

Your first label takes about a minute. See [Shipping rates](./rates.md) for what it will cost.
"""
BROKEN_LINKS = """\
docs/getting-started.md:8   ./rates.md          not found
docs/webhooks.md:41         ./events.md#retry   no such heading
2 broken links in 64 pages"""


def scene(stage: Stage) -> Scene:
    log = stage.enter(DshLog(stage.home, stage.workspace("docs-site", "main"), at=stage.now)).attach()
    desk = Desk(log, DOCS_SITE | {"docs/getting-started.md": GUIDE})
    log.prompt("Find the broken links in the docs and mend them.")
    log.title("Mend broken links in the docs")
    yield 3
    yield from desk.run("npm run check-links", "Check every link", BROKEN_LINKS, 9, exit_code=1)
    yield from desk.search("^# Shipping rates", "docs/pricing/rates.md\nLine 1: # Shipping rates")
    yield from desk.read("docs/getting-started.md")
    log.say("Two links are broken. The rates page moved into `pricing/`, so that one is easy.")
    yield from desk.edit("docs/getting-started.md", "(./rates.md)", "(./pricing/rates.md)")
    while True:
        for attempt in range(1, 6):
            log.retry(503, attempt)
            yield 2**attempt / 4
        log.fail(503)
        yield 1800
        log.prompt("Try again.")
        yield 1
