"""The searches and reports that the site can answer, as the page asks for them."""

from collections.abc import Iterator

# The search page's own examples come first.
SEARCHES = ("coupon total", '"rate limit"', "migrat", "cart/total.ts", "导出", "coupon", "invoice", "retry", "test")
SEARCH_LIMITS = (6, 40, 200)
DIGEST_HOURS = (0, 1, 8, 24)
# 0 is all time.
USAGE_DAYS = (0, 1, 7, 30, 90)


def usage_questions() -> Iterator[tuple[int, dict[str, str | int]]]:
    """None is by week or month: days can be moved to another date, and those cannot."""
    yield 0, {"by": "blocks", "limit": 20}
    for days in USAGE_DAYS:
        yield days, {"by": "session", "limit": 6}
        for by in ("daily", "blocks"):
            for split in ("model", "agent"):
                yield days, {"by": by, "split": split}
        for by in ("session", "project", "model"):
            yield days, {"by": by, "limit": 51}
