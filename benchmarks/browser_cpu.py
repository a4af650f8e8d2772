"""The CPU time that a page and its browser have used."""

from collections.abc import Callable

import psutil
from playwright.sync_api import Page


def cpu_meter(page: Page) -> Callable[[], tuple[float, float]]:
    """Each reading is in seconds: of the page's main thread, and of all the browser's processes."""
    devtools = page.context.new_cdp_session(page)
    devtools.send("Performance.enable", {"timeDomain": "threadTicks"})
    browser = [child for child in psutil.Process().children(recursive=True) if "chrom" in child.name()]

    def used() -> tuple[float, float]:
        metrics = {one["name"]: one["value"] for one in devtools.send("Performance.getMetrics")["metrics"]}
        return metrics["TaskDuration"], sum(sum(process.cpu_times()[:2]) for process in browser)

    return used
