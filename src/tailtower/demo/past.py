"""Some weeks of finished sessions, so that the demo has something to search and to add up."""

import random
import time

from tailtower.demo.agent_log import AgentLog
from tailtower.demo.claude_log import ClaudeLog
from tailtower.demo.dsh_log import DshLog
from tailtower.demo.stage import Stage
from tailtower.model.events import Tokens

DAY = 86_400
STEPS = 5
MODELS = ("claude-opus-5-6", "claude-sonnet-5-6", "claude-opus-5-6", "deepseek-v4-pro", "claude-sonnet-5-6")
# A project, its test command, and for each task the prompt and what came of it.
WORK = {
    ("storefront", "npm test"): {
        "Stack coupons on sale items": "A coupon applies after the sale price, and the total never goes below zero.",
        "Lazy-load product images": "Images below the fold load on scroll. The first paint no longer waits for them.",
        "Find the flaky cart test": "The cart test shared a fake clock with the coupon test. Each has its own now.",
        "Move prices to integer cents": "Every total is in cents, and is rounded once, in `formatPrice`.",
        "Add a guest checkout": "Guests pay with an email address alone, and can claim the order later.",
        "Upgrade the router": "All routes use the new loaders. Two redirects needed a trailing slash.",
    },
    ("billing-api", "pytest -q"): {
        "Retry failed webhooks": "A webhook is retried five times with backoff, and honours the rate limit header.",
        "Split the invoice migration": "The migration runs in batches of 5,000 rows and holds no long lock.",
        "Make refunds idempotent": "A second refund with the same key returns the first, so a retry is safe.",
        "Round tax for each line": "Tax is rounded for each line, and the invoice total is their sum.",
        "Add a rate limit to sign-in": "Sign-in allows ten tries a minute for each account, then answers 429.",
        "Trace slow statements": "One query in `monthly_statement` ran for each invoice. It is a single join now.",
    },
    ("order-service", "go test ./..."): {
        "修复订单分页重复": "分页改用游标，导出和列表都不会再出现重复的订单。",
        "Drain the queue on shutdown": "Workers finish the order in hand before they exit, with a timeout of 30 s.",
        "库存扣减加上幂等键": "重试不会重复扣减库存，并补上了并发测试。",
        "Cache shipping rates": "Rates are cached for ten minutes, which keeps us under the carrier's rate limit.",
    },
    ("mobile-app", "npm test"): {
        "Keep drafts while offline": "Drafts are saved on the device, and sent with a retry once it is online.",
        "Add a dark theme": "Colours come from tokens, and the theme follows the system's.",
        "Fix the crash on rotation": "The list kept a reference to the old screen. The test now rotates it twice.",
        "Shrink the app bundle": "Dropping unused locales took a fifth off the bundle.",
    },
}


def write_past(stage: Stage) -> None:
    """Each task is worked on for a few days running."""
    chance = random.Random(1)
    tasks = [(*project, *task) for project, some in WORK.items() for task in some.items()]
    chance.shuffle(tasks)
    for place, (project, command, prompt, answer) in enumerate(tasks):
        model, folder = MODELS[place % len(MODELS)], stage.home / "work" / project
        started = stage.now - (4 + place * 1.6) * DAY
        kind = DshLog if model.startswith("deepseek") else ClaudeLog
        with kind(stage.home, folder, model=model, at=started, seed=place) as log:
            for day in range(3):
                log.at = started + day * DAY + chance.uniform(0, DAY / 4)
                if day and time.localtime(log.at).tm_wday >= 5:
                    continue
                log.prompt("Carry on from where you stopped." if day else f"{prompt}.")
                _work(log, command, chance)
                log.end("The tests pass. There is more to tidy up.")
            log.title(prompt)
            log.prompt("Sum it up.")
            log.end(answer)


def _work(log: AgentLog, command: str, chance: random.Random) -> None:
    """A few large replies stand for the many small ones of a day's work."""
    size, missed = chance.uniform(0.25, 1), chance.uniform(0.03, 0.2)
    for _ in range(STEPS):
        prompt = int(size * chance.uniform(500_000, 900_000))
        fresh = int(prompt * missed)
        log.next_tokens = Tokens(input=fresh, output=int(size * 24_000), cache_read=prompt - fresh)
        log.wait(chance.uniform(60, 400))
        log.result(log.run(command, "Run the tests"), "All tests passed")
    log.compact()
