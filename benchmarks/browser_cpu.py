"""The CPU time that a page and its browser have used."""

import time
from collections.abc import Callable

import psutil
from playwright.sync_api import Page

CPU_SECONDS = 20


def cpu_meter(page: Page) -> Callable[[], tuple[float, float]]:
    """Each reading is in seconds: of the page's main thread, and of all the browser's processes."""
    devtools = page.context.new_cdp_session(page)
    devtools.send("Performance.enable", {"timeDomain": "threadTicks"})
    browser = _browser_processes()

    def used() -> tuple[float, float]:
        metrics = {one["name"]: one["value"] for one in devtools.send("Performance.getMetrics")["metrics"]}
        return metrics["TaskDuration"], _cpu_seconds(browser)

    return used


def browser_cpu(page: Page) -> float:
    """Per cent of one core, over all of the browser's processes, once the page has settled."""
    page.wait_for_timeout(3000)
    browser = _browser_processes()
    before = _cpu_seconds(browser)
    time.sleep(CPU_SECONDS)
    return (_cpu_seconds(browser) - before) / CPU_SECONDS * 100


def _browser_processes() -> list[psutil.Process]:
    return [child for child in psutil.Process().children(recursive=True) if "chrom" in child.name()]


def _cpu_seconds(processes: list[psutil.Process]) -> float:
    return sum(sum(process.cpu_times()[:2]) for process in processes)
