"""Hands work to a subagent."""

import itertools

from tailtower.demo.claude_log import ClaudeLog
from tailtower.demo.colours import green, red
from tailtower.demo.desk import Desk
from tailtower.demo.projects.others import MOBILE_APP
from tailtower.demo.stage import LONG_THINK, Scene, Stage

# A screen, the button on it that has only an icon, and the label that it should have.
SCREENS = (
    ("Inbox", "archive", "Archive message"),
    ("Player", "skip", "Skip 30 seconds"),
    ("Search", "close", "Clear search"),
)


def scene(stage: Stage) -> Scene:
    folder = stage.workspace("mobile-app", "a11y/labels")
    log = stage.enter(ClaudeLog(stage.home, folder, mode="auto", branch="a11y/labels", at=stage.now)).attach()
    log.context = 44_000
    for screen, icon, label in itertools.cycle(SCREENS):
        path, button = f"src/screens/{screen}.tsx", f'<IconButton icon="{icon}" onPress={{{icon}}}'
        desk = Desk(log, MOBILE_APP | {path: _source(screen, icon, button)})
        log.prompt(f"Make the {screen} screen usable with a screen reader.")
        log.title("Screen reader audit")
        yield from desk.think("The audit means reading many components. A subagent can do that and report the gaps.")
        log.say(f"I'll have a subagent audit {screen} and the components that it uses, then fix what it finds.")
        task = f"Audit {path} for controls that a screen reader cannot name. Report the file and line. Change nothing."
        call, auditor = log.delegate(f"Audit the {screen} screen", task, model="claude-haiku-5-5")
        report = f"One gap: the `{icon}` button at `{path}:10` has only an icon, so it is announced as “button”."
        yield from _audit(Desk(stage.enter(auditor)), screen, path, button, report)
        stage.leave(auditor)
        log.result(call, report)
        yield LONG_THINK
        yield from desk.edit(path, button, f'{button} accessibilityLabel="{label}"')
        yield from desk.run(f"npm run test:a11y -- {screen}", "Check the screen again", green("✓ 0 violations"), 14)
        yield from desk.answer(f"Every control on {screen} has a name now. The `{icon}` button reads as “{label}”.")
        yield 20
        if log.context > 390_000:
            log.compact()


def _audit(desk: Desk, screen: str, path: str, button: str, report: str) -> Scene:
    yield 2
    yield from desk.read(path)
    yield from desk.search("<IconButton", f"{path}:10:      {button} />")
    yield from desk.think("An icon has no text to announce. The accessibility tests will show whether a label is set.")
    violation = f"{red('✗ 1 violation')}\n  button-name  {path}:10  Buttons must have an accessible name"
    yield from desk.run(f"npm run test:a11y -- {screen}", "Run the accessibility tests", violation, 32, exit_code=1)
    yield from desk.run("npm run contrast", "Check colour contrast", green("✓ 48 colour pairs meet WCAG AA"), 24)
    yield from desk.answer(report)


def _source(screen: str, icon: str, button: str) -> str:
    return f"""\
import {{ IconButton }} from "../components/IconButton";
import {{ ItemList, Screen }} from "../components/layout";
import {{ use{screen} }} from "../store";

export function {screen}() {{
  const {{ items, {icon} }} = use{screen}();
  return (
    <Screen title="{screen}">
      <ItemList items={{items}} />
      {button} />
    </Screen>
  );
}}
"""
