"""python -m stress.fuzz [TARGET] [--seconds N] [--seed N]"""

import argparse
import contextlib
import itertools
import os
import pprint
import shutil
import signal
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from pkgutil import resolve_name
from unittest import mock

from stress.fuzz.case import Case, TooSlowError

TARGETS = {
    "decoders": "stress.fuzz.decoders:run",
    "junk": "stress.fuzz.decoders:run_junk",
    "tower": "stress.fuzz.tower:run",
    "secrets": "stress.fuzz.redactor:run_secrets",
    "redactor": "stress.fuzz.redactor:run_growth",
    "frames": "stress.fuzz.frames:run",
    "words": "stress.fuzz.texts:run_words",
    "markup": "stress.fuzz.texts:run_markup",
    "screens": "stress.fuzz.screens:run",
}
LONGEST_CASE_SECONDS = 5


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m stress.fuzz")
    parser.add_argument("target", nargs="?", choices=TARGETS, help="all, if none is named")
    parser.add_argument("--seconds", type=float, default=10, help="of CPU time for each target")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--case", type=int, help="run this one case again")
    parser.add_argument("--out", type=Path, default=Path("build/fuzz"), help="where findings are saved")
    options = parser.parse_args()
    failed = False
    print("| Target | Cases | Findings |\n|---|---:|---:|")
    for target in [options.target] if options.target else TARGETS:
        numbers = _for_seconds(options.seconds) if options.case is None else [options.case]
        cases, found = fuzz(target, options.seed, numbers, options.out)
        print(f"| `{target}` | {cases:,} | {len(found)} |", flush=True)
        failed |= bool(found)
    return failed


def fuzz(target: str, seed: int, numbers: Iterable[int], out: Path) -> tuple[int, Counter[str]]:
    """How many cases ran, and how many of them showed each finding."""
    run, cases, found = resolve_name(TARGETS[target]), 0, Counter[str]()
    for number in numbers:
        with _scratch_home() as home:
            case = Case(f"{target}/{seed}/{number}", home)
            with case.trying(), _time_limit():
                run(case)
            if new := sorted(case.findings.keys() - found.keys()):
                folder = out / f"{target}-{seed}-{number}"
                _save(case, folder, f"python -m stress.fuzz {target} --seed {seed} --case {number}")
                print(*(f"{folder}: {title}" for title in new), sep="\n", file=sys.stderr)
        found.update(case.findings.keys())
        cases += 1
    return cases, found


def _for_seconds(seconds: float) -> Iterator[int]:
    end = time.process_time() + seconds
    yield from itertools.takewhile(lambda _: time.process_time() < end, itertools.count())


@contextlib.contextmanager
def _scratch_home() -> Iterator[Path]:
    kept = {name: os.environ[name] for name in ("PATH", "SYSTEMROOT") if name in os.environ}
    homes = ("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "WIN_PD_OVERRIDE_LOCAL_APPDATA")
    with (
        tempfile.TemporaryDirectory(prefix="fuzz", ignore_cleanup_errors=True) as home,
        mock.patch.dict(os.environ, kept | dict.fromkeys(homes, home), clear=True),
    ):
        yield Path(home).resolve()


@contextlib.contextmanager
def _time_limit() -> Iterator[None]:
    def expire(*_: object) -> None:
        raise TooSlowError

    if sys.platform == "win32":
        yield
        return
    signal.signal(signal.SIGVTALRM, expire)
    signal.setitimer(signal.ITIMER_VIRTUAL, LONGEST_CASE_SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)


def _save(case: Case, folder: Path, command: str) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(case.home, folder / "home", ignore=shutil.ignore_patterns("tailtower.db*", ".cache"))
    parts = [command, *case.findings.values(), pprint.pformat(case.inputs, width=120)]
    (folder / "finding.txt").write_text("\n\n".join(parts) + "\n", "utf-8", "backslashreplace")


if __name__ == "__main__":
    sys.exit(main())
