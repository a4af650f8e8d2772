"""Finished hours ago."""

from tailtower.demo.claude_log import ClaudeLog
from tailtower.demo.desk import Desk
from tailtower.demo.projects.others import PARCELBIRD_CLI
from tailtower.demo.stage import Scene, Stage

CHANGELOG = """\
# Changelog

## 2.3.1

- Fixed a crash on an empty address book.
"""
COMMITS = """\
9f2c1ab Print labels in batches
41d07e3 Add --json to the track command
c88e5f0 Retry rate lookups after a timeout
7b31d92 Drop Node 18"""
ENTRY = """\
## 2.4.0

- **New:** `label --batch` prints a whole CSV file of labels.
- **New:** `track --json`, for scripts.
- **Fixed:** a rate lookup that times out is tried again.
- **Breaking:** Node 20 or later is required.

"""
ANNOUNCEMENT = """\
# parcelbird 2.4.0

Print a whole day's labels with **one command**:

```sh
parcelbird label --batch orders.csv
```

`track --json` gives scripts the same facts as the table, and a rate
lookup that times out is now tried again.

## Before you upgrade

Node 20 or later is required. See the [changelog](../../CHANGELOG.md).
"""


def scene(stage: Stage) -> Scene:
    folder = stage.workspace("parcelbird-cli", "main")
    log = stage.enter(ClaudeLog(stage.home, folder, model="claude-sonnet-5-6", mode="acceptEdits", at=stage.now))
    desk = Desk(log, PARCELBIRD_CLI | {"CHANGELOG.md": CHANGELOG})
    log.prompt("Write the changelog for 2.4.0 from the commits since the last tag.")
    log.title("Changelog for 2.4.0")
    yield 3
    yield from desk.run("git log --oneline v2.3.1..HEAD", "List the commits since 2.3.1", COMMITS, 0.3)
    yield from desk.read("CHANGELOG.md")
    yield from desk.edit("CHANGELOG.md", "## 2.3.1", ENTRY + "## 2.3.1")
    log.say("I'll draft the announcement too, and set the version to match.")
    yield from desk.create("docs/releases/2.4.0.md", ANNOUNCEMENT)
    yield from desk.edit("package.json", '"version": "2.3.1"', '"version": "2.4.0"')
    yield from desk.run("npm pack --dry-run", "Check what would be published", "parcelbird-2.4.0.tgz", 3)
    yield from desk.answer(
        "The entry for 2.4.0 is in `CHANGELOG.md`: two features, a fix and a breaking change.\n\n"
        "> Dropping Node 18 breaks some users, so semantic versioning would call this release **3.0.0**."
    )
    stage.leave(log)
