"""Times the HUD from a log's write to new pixels on an X server, and measures its CPU at rest and while it pulses.

    python -m benchmarks.hud

It needs Xvfb, openbox and dbus-daemon. The pixels are read by this process, over its own connection.
"""

import os
import time

import psutil

from benchmarks.figures import extremes, report
from benchmarks.scratch import scratch_home
from tailtower.demo.claude_log import ClaudeLog
from tailtower.desktop.launch import application
from tests.support.desktop import Desktop
from tests.support.server import Served

SAMPLES, CPU_SECONDS = 30, 20
# The headline's target, without the dot and the clock.
TARGET = 80, 10, 150, 24


def report_cpu(what: str, pid: int) -> None:
    process = psutil.Process(pid)
    time.sleep(2)
    before = sum(process.cpu_times()[:2])
    time.sleep(CPU_SECONDS)
    share = (sum(process.cpu_times()[:2]) - before) / CPU_SECONDS
    report(what, f"{share:.2%} of a core, {process.memory_info().rss / 1e6:.0f} MB")


def report_delay(desktop: Desktop, card: int, log: ClaudeLog) -> None:
    os.environ.update(desktop.env)
    app, seconds = application(), []
    screen = app.primaryScreen()
    for number in range(SAMPLES):
        time.sleep(0.3)
        before = screen.grabWindow(card, *TARGET).toImage()
        started = time.perf_counter()
        log.run(f"make part{number}")
        while screen.grabWindow(card, *TARGET).toImage() == before:
            time.sleep(0.001)
        seconds.append(time.perf_counter() - started)
    report("Log to pixels", extremes(seconds))
    app.shutdown()


def main() -> None:
    with scratch_home() as home, Served(), Desktop(home) as desktop:
        hud = desktop.hud()
        card = desktop.card("All quiet")
        report_cpu("at rest", hud.pid)
        logs = [desktop.enter_context(ClaudeLog(home, "/srv/shop").attach()) for _ in range(4)]
        for log in logs:
            log.prompt("Build it")
            for part in "abc":
                log.run(f"make {part}")
            time.sleep(0.1)
        desktop.card("4 working")
        report_cpu("pulsing, with four clocks", hud.pid)
        report_delay(desktop, card, logs[-1])


if __name__ == "__main__":
    main()
