"""Measures the privacy door: recall, false alarms, speed and first use.

    python -m benchmarks.redaction [FOLDER ...]

Real text comes from Python's standard library, this project's lock files and recordings, and any folders given.
"""

import random
import subprocess
import sys
import sysconfig
import time
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

import msgspec

from tailtower.config.schema import Privacy
from tailtower.model.events import Call, Event, Reply, Result
from tailtower.model.session import EventPage
from tailtower.privacy.door import Door
from tests.privacy.scoring import false_alarms, leaks, templates, vendor_templates

ROOT = Path(__file__).parent.parent
PIECE = 4096
PIECES_PER_SOURCE = 1000
SEEDS = range(100, 110)
FIRST_USE = """
import time, psutil
import tailtower.model.session
from tailtower.config.schema import Privacy
from tailtower.model.events import Reply
text = open(psutil.__file__, encoding="utf-8").read(1000)
before, start = psutil.Process().memory_info().rss, time.process_time()
from tailtower.privacy.door import Door
Door("stream", Privacy(), ["a-made-up-token"]).show(Reply(text))
print(time.process_time() - start, psutil.Process().memory_info().rss - before)
"""
# A page's first showing in a new process, and how late a loop that ticks each millisecond runs during the warm-up.
FIRST_PAGE = """
import sys, threading, time, msgspec, psutil
from tailtower.config.schema import Privacy
from tailtower.model.events import Event
from tailtower.model.session import EventPage
from tailtower.privacy.door import Door
page = EventPage(msgspec.json.decode(sys.stdin.buffer.read(), type=list[Event]), more=False)
door, delay = Door("stream", Privacy(), ["a-made-up-token"]), 0
before, start = psutil.Process().memory_info().rss, time.process_time()
if sys.argv[1] == "warm":
    door.prime()
    threading.Thread(target=door.warm_up).start()
    tick = time.perf_counter()
    while threading.active_count() > 1:
        time.sleep(0.001)
        delay, tick = max(delay, time.perf_counter() - tick - 0.001), time.perf_counter()
warmed = time.process_time()
door.show(page)
print(time.process_time() - warmed, warmed - start, delay, psutil.Process().memory_info().rss - before)
"""


def pieces_of(files: Iterable[Path]) -> list[str]:
    paths = sorted(path for path in files if path.is_file())
    random.Random(1).shuffle(paths)
    pieces: list[str] = []
    for path in paths:
        text = path.read_text(encoding="utf-8", errors="replace")[: 25 * PIECE]
        pieces += [text[start : start + PIECE] for start in range(0, len(text) - PIECE, PIECE)]
        if len(pieces) >= PIECES_PER_SOURCE:
            break
    return pieces


def seconds(work: Callable[[], object]) -> float:
    """CPU time, best of five."""
    times = []
    for _ in range(5):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def report_corpus(stream: Door, secrets: Door) -> None:
    for label, count, mask, texts in (
        ("vendor keys missed", leaks, secrets.mask, vendor_templates()),
        ("other secrets missed", leaks, secrets.mask, templates("secrets")),
        ("identity missed", leaks, stream.mask, templates("identity")),
        ("harmless touched", false_alarms, stream.mask, templates("harmless")),
    ):
        runs = [count(mask, texts, seed) for seed in SEEDS]
        total, wrong = sum(total for total, _ in runs), sum(len(wrong) for _, wrong in runs)
        print(f"{label:22} {wrong:4} of {total:6} ({wrong / total:.2%}), from {len(texts)} templates")


def report_text(name: str, pieces: list[str], stream: Door, secrets: Door) -> None:
    size = sum(len(piece.encode()) for piece in pieces)
    speed = size / seconds(lambda: [stream.mask(piece) for piece in pieces]) / 1e6
    lines = sum(piece.count("\n") + 1 for piece in pieces)
    touched = [
        sum("▓" in line for piece in pieces for line in door.mask(piece).split("\n")) for door in (stream, secrets)
    ]
    shares = " and ".join(f"{count / lines:.3%}" for count in touched)
    print(f"{name:22} {size / 1e6:4.1f} MB at {speed:3.0f} MB/s; lines touched at stream and secrets: {shares}")


def report_show(pieces: list[str], door: Door) -> None:
    events: list[Event] = []
    for number, piece in enumerate(pieces[:200]):
        path, text = f"/home/dev/work/shop/src/module_{number}.py", piece[:1000]
        kinds = (
            Reply(text),
            Call("Bash", "command", text, description="Run the checks", input={"timeout": 60}),
            Result(None, "Read", "read", path, output=text),
        )
        events.append(kinds[number % 3])
    page = EventPage(events, more=False)
    huge = Result(None, "Bash", "command", "make", output="".join(pieces[:250]) * 50)
    print(f"200 events of 1 KB     {seconds(lambda: door.show(page)) * 1e3:.1f} ms")
    print(f"one 50 MB output       {seconds(lambda: door.show(huge)) * 1e3:.2f} ms")
    runs = [subprocess.check_output([sys.executable, "-c", FIRST_USE], text=True).split() for _ in range(5)]
    cpu, memory = min((float(cpu), int(memory)) for cpu, memory in runs)
    print(f"first use              {cpu * 1e3:.0f} ms, {memory / 1e6:.1f} MB, imports included")
    for mode in ("cold", "warm"):
        command, given = [sys.executable, "-c", FIRST_PAGE, mode], msgspec.json.encode(events)
        figures = [map(float, subprocess.check_output(command, input=given).split()) for _ in range(5)]
        shown, warming, delay, held = map(min, zip(*figures, strict=True))
        print(
            f"first page, {mode}       {shown * 1e3:.0f} ms, {held / 1e6:.1f} MB; "
            f"warm-up {warming * 1e3:.0f} ms, longest delay {delay * 1e3:.1f} ms"
        )


def report_growth() -> None:
    """Text made of nothing but near misses, under a user's pattern that is slow to search again and again."""
    door = Door("stream", Privacy(patterns=("a.*b|a",)))
    for unit in ("pin:", ".env ", "a", "\\", "eyJ", "1.", "://a:", "\x1b[0m", "token a1b2c3d4e5f6a7b8 ", "password"):
        small, large = (seconds(partial(door.mask, unit * (size // len(unit)))) for size in (16_000, 64_000))
        print(f"{unit!r:10} repeated {0.064 / large:6.2f} MB/s; 4 times the text, {large / small:.1f} times the time")


def main() -> None:
    stream, secrets = Door("stream", Privacy()), Door("secrets", Privacy())
    report_corpus(stream, secrets)
    library = Path(sysconfig.get_path("stdlib"))
    sources = {
        "standard library": pieces_of(path for path in library.rglob("*.py") if "site-packages" not in path.parts),
        "lock files": pieces_of([ROOT / "uv.lock", ROOT / "web" / "package-lock.json"]),
        "agents' raw logs": pieces_of((ROOT / "tests" / "recordings").rglob("*.jsonl")),
    }
    for folder in map(Path, sys.argv[1:]):
        files = (path for path in folder.rglob("*") if path.suffix in (".py", ".js", ".ts", ".md", ".log"))
        sources[folder.name] = pieces_of(files)
    mixed = [piece for pieces in sources.values() for piece in pieces]
    random.Random(1).shuffle(mixed)
    for name, pieces in {**sources, "all of them": mixed}.items():
        report_text(name, pieces, stream, secrets)
    report_show(mixed, stream)
    report_growth()


if __name__ == "__main__":
    main()
