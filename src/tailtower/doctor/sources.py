"""For each source: where it looked, what it found, and what it could not read."""

import asyncio
import os
import re
from collections import Counter
from collections.abc import Iterator

from tailtower.doctor.findings import Finding, Section, counted, ok
from tailtower.sources.processes import is_local_device
from tailtower.sources.registry import declared
from tailtower.state.summary import Summary
from tailtower.tower.tower import Tower
from tailtower.tower.watcher import Watcher

SHOWN = 5


def check_sources(tower: Tower, notifications: bool) -> list[Section]:
    watcher = Watcher(asyncio.get_running_loop(), lambda _: None)
    try:
        watcher.watch(tower.catalog.watched_folders() if notifications else {})
        return [
            Section(
                f"{source.label} ({name})" if (source := tower.catalog.sources.get(name)) else name,
                [*_folders(tower, name, watcher, notifications), *_failures(tower, name), *_logs(tower, name)],
            )
            for name in declared()
        ]
    finally:
        watcher.close()


def _folders(tower: Tower, name: str, watcher: Watcher, notifications: bool) -> Iterator[Finding]:
    for root in tower.catalog.roots.get(name, ()):
        if not os.path.isdir(root):
            added = tower.catalog.configured[name]
            # An agent's folder may lack some of its roots, such as an archive.
            if root in added and not any(other.parent == root.parent and other.is_dir() for other in added):
                yield Finding("problem", f"{root}: not found", f"Correct or remove it in sources.{name}.folders.")
            else:
                yield ok(f"{root}: not there")
            continue
        inside = os.path.join(root, "")
        logs = counted(sum(log.path.startswith(inside) for log in tower.index.logs.values()), "log")
        if not notifications:
            yield ok(f"{root}: {logs}, polled, as watch.notifications says")
        elif not is_local_device(root.stat().st_dev):
            yield ok(f"{root}: {logs}, polled, since this mount may send no notifications")
        elif watcher.watches(root):
            yield ok(f"{root}: {logs}, watched by notifications")
        else:
            remedy = "Check the folder's permissions. On Linux, raise fs.inotify.max_user_watches with sysctl."
            yield Finding("warning", f"{root}: {logs}, polled, since notifications were refused", remedy)


def _failures(tower: Tower, name: str) -> Iterator[Finding]:
    for (source, attempt), cause in tower.catalog.problems.items():
        if source == name:
            remedy = "Check that you may read it." if os.sep in attempt else "Upgrade the package of this source."
            yield Finding("problem", f"Cannot {attempt}: {cause}", remedy)
    for log_id, cause in tower.index.failures.items():
        if (log := tower.index.logs.get(log_id)) and log.source == name:
            yield Finding("problem", f"Cannot read {log.path}: {cause}", "Check that you may read it.")


def _logs(tower: Tower, name: str) -> Iterator[Finding]:
    summaries: dict[str, Summary] = {
        log_id: entry.summary for log_id, entry in tower.index.entries.items() if log_id.startswith(f"{name}:")
    }
    if not summaries:
        return
    subagents = sum(tower.board.parent(log_id) is not None for log_id in summaries)
    empty = sum(summary.empty and not tower.board.parent(log_id) for log_id, summary in summaries.items())
    yield ok(
        f"{counted(len(summaries) - subagents - empty, 'session')}, {counted(subagents, 'subagent')}, {empty} empty"
    )
    versions = filter(None, (summary.facts.agent_version for summary in summaries.values()))
    newest = max(versions, key=lambda version: [int(part) for part in re.findall(r"\d{1,9}", version)], default=None)
    yield ok(f"Newest version seen: {newest}" if newest else "Its logs name no version")
    unknown = sum((Counter(summary.facts.unknown) for summary in summaries.values()), Counter[str]())
    if unknown:
        types = ", ".join(f"{record_type} ({count})" for record_type, count in unknown.most_common())
        yield Finding("warning", f"Unknown record types, passed over: {types}", "A newer tailtower may know them.")
    damaged = Counter({log_id: summary.unreadable for log_id, summary in summaries.items() if summary.unreadable})
    if damaged:
        worst = ", ".join(f"{log_id} ({count})" for log_id, count in damaged.most_common(SHOWN))
        text = f"{counted(damaged.total(), 'unreadable line')} in {counted(len(damaged), 'log')}: {worst}"
        yield Finding("warning", text, "`tailtower read ID --full` shows where. The rest of each log loads.")
    if not unknown and not damaged:
        yield ok("No unknown record types, no unreadable lines")
