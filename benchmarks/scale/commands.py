"""The commands, from their launch. Each runs once."""

import contextlib
import json
import os
import subprocess
import time
from collections.abc import Iterator
from typing import get_args

import psutil

from benchmarks.history import KINDS
from benchmarks.scale.bench import Bench, Row
from benchmarks.server import COMMAND
from benchmarks.terminal import pseudo_terminal, seconds_until
from tailtower.model.usage import Grouping


@contextlib.contextmanager
def running(bench: Bench, interface: str, words: str, **streams: int) -> Iterator[tuple[Row, psutil.Popen]]:
    command = [*COMMAND, *words.replace("ID", bench.largest.id).split()]
    variables = {**bench.variables, "TERM": "xterm-256color"}
    streams = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams
    with bench.row(interface, f"`{words}`") as row, psutil.Popen(command, env=variables, **streams) as row.process:
        try:
            yield row, row.process
        finally:
            with contextlib.suppress(psutil.NoSuchProcess):
                row.process.kill()


def run(bench: Bench, interface: str, words: str) -> bytes:
    with running(bench, interface, words) as (_, process):
        output, errors = process.communicate()
    # The doctor finds fault with a folder for a source that the history lacks.
    if not output or (process.returncode and words != "doctor"):
        raise SystemExit(f"{words} failed: {errors.decode()}")
    return output


def measure(bench: Bench, interface: str) -> None:
    for words in ("status", "status ID", "sessions", "sessions --all --json", "read ID", "digest", "search timeout"):
        run(bench, interface, words)
    run(bench, interface, "doctor")
    for by in get_args(Grouping):
        report = json.loads(run(bench, interface, f"usage {by} --json"))
        if bench.is_fresh:
            _check_usage(bench, report["totals"]["tokens"])
    with running(bench, interface, "tail ID") as (row, process):
        row.note = "to its first line"
        if not process.stdout.readline():
            raise SystemExit(f"tail failed: {process.stderr.read().decode()}")
    with pseudo_terminal() as (terminal, streams), running(bench, interface, "top", **streams) as (row, _):
        row.note = "to its first frame"
        seconds_until(terminal, b"Count aloud")
    if not bench.server:  # A server makes no difference to these.
        for words in ("export ID", "read ID --full", "read ID --full --json"):
            _whole_log(bench, interface, words)


def _whole_log(bench: Bench, interface: str, words: str) -> None:
    with running(bench, interface, words) as (row, process):
        began, size = None, 0
        while piece := os.read(process.stdout.fileno(), 1 << 20):
            began, size = began or time.perf_counter(), size + len(piece)
            if (taken := time.perf_counter() - began) > bench.patience:
                row.note = f"cut off, at {size / taken / 1e6:.1f} MB/s of output"
                return
        if process.wait():
            raise SystemExit(f"{words} failed: {process.stderr.read().decode()}")


def _check_usage(bench: Bench, found: dict[str, int]) -> None:
    counted = [*bench.truth.values(), *(log.truth for log in bench.written)]
    if found != (expected := {kind: sum(one[kind] for one in counted) for kind in KINDS}):
        raise SystemExit(f"The usage is {found}, not {expected}")
