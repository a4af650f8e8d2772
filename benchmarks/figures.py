"""How results are printed."""

import statistics
from pathlib import Path


def report(name: str, value: str) -> None:
    print(f"{name:<43} {value}", flush=True)


def spread(delays: list[float]) -> str:
    if len(delays) < 10:
        return f"too few samples ({len(delays)}): use a larger history"
    slow = statistics.quantiles(delays, n=20, method="inclusive")[-1]
    return (
        f"median {statistics.median(delays) * 1000:.1f} ms, 95th percentile {slow * 1000:.1f} ms ({len(delays)} lines)"
    )


def megabytes(folder: Path) -> str:
    return f"{sum(file.stat().st_size for file in folder.rglob('*') if file.is_file()) / 1e6:.1f} MB"


def extremes(seconds: list[float]) -> str:
    best, middle, worst = (1000 * pick(seconds) for pick in (min, statistics.median, max))
    return f"best {best:.0f} ms, median {middle:.0f} ms, worst {worst:.0f} ms"
