"""Many agents, one in each way of standing."""

import time
from contextlib import ExitStack, contextmanager

from tailtower.demo.claude_log import ClaudeLog
from tailtower.demo.dsh_log import DshLog

COMMAND = "psql -c 'drop table <b>carts</b>' && " + "echo padding; " * 900 + "echo the-very-end"
OPTIONS = [{"label": "Standard", "description": "20 percent"}, {"label": "Reduced", "description": "5 percent"}]


def card(page, title):
    return page.locator(".card").filter(has=page.get_by_role("heading", name=title))


def finished(home, prompt, hours_ago, cwd="/work/archive"):
    log = ClaudeLog(home, cwd, at=time.time() - hours_ago * 3600)
    log.prompt(prompt)
    log.end("All done.")
    return log


def repository(home):
    """A repository and a worktree of it."""
    main, tree = home / "shop", home / "shop-tax"
    inner = main / ".git/worktrees/tax"
    inner.mkdir(parents=True)
    tree.mkdir()
    (main / ".git/HEAD").write_text("ref: refs/heads/main\n")
    (inner / "HEAD").write_text("ref: refs/heads/tax\n")
    (inner / "commondir").write_text("../..\n")
    (tree / ".git").write_text(f"gitdir: {inner}\n")
    return main, tree


@contextmanager
def crowd(home):
    """The logs, by title."""
    main, tree = repository(home)
    logs = {}
    with ExitStack() as stack:

        def start(title, cwd, kind=ClaudeLog, **options):
            time.sleep(0.005)  # Logs count milliseconds, and the page orders by time.
            log = logs[title] = stack.enter_context(kind(home, cwd, **options).attach())
            log.prompt(title)
            return log

        log = start("Drop the old carts", main)
        log.result(log.edit("cart.py", "a\n", "a", "b"))
        log.ask_permission(log.run(COMMAND))
        log = start("Add a tax", tree, branch="tax")
        log.call("AskUserQuestion", {"questions": [{"question": "Which rate?", "options": OPTIONS}]})
        log.set_status("waiting", "input needed")
        start("Translate the docs", "/work/docs").fail(402)

        log = start("Make the suite pass", main)
        log.title("Green suite")
        log.result(log.edit("cart.py", "b\n", "b", "c\nd"))
        log.result(log.run("pytest -q"), exit_code=1)
        log.set_mode("bypassPermissions")
        log.say("One test fails, so I will run the slow ones.")
        log.run("./soak --hours 2")
        start("Round the totals", tree, branch="tax").end("Totals are rounded.")
        log = start("Migrate the database", "/work/api", DshLog)
        log.run("migrate")
        log.close()
        start("Profile the search", "/work/api").fail(429)
        log = start("Rewrite it in Rust", "/work/api")
        log.say("Starting on it.")
        log.run("cargo init")
        log.set_status("idle")
        logs["Two days old"] = finished(home, "Two days old", 48)
        logs["Ten days old"] = finished(home, "Ten days old", 240)
        yield logs
