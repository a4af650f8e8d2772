"""The agents on this machine, and the folders that they work in."""

import asyncio
import contextlib
import os
from collections import Counter
from collections.abc import AsyncIterator, Iterable
from pathlib import Path

from rich.text import Text

from tailtower.config.file import load_config
from tailtower.config.schema import Config
from tailtower.control.owned.agents import agents_of
from tailtower.model.language import t
from tailtower.model.session import Session, SessionQuery
from tailtower.onboarding.screen import Screen
from tailtower.tower.tower import Tower


@contextlib.asynccontextmanager
async def read_tower(config: Config) -> AsyncIterator[Tower]:
    tower = Tower(config)
    try:
        await tower.settle()
        yield tower
    finally:
        await tower.close()


def show_agents(screen: Screen) -> list[Path]:
    """Returns the folders of their sessions, the most used first."""
    with screen.busy(t("Reading your agents' logs", "正在读取智能体的日志")):
        labels, startable, sessions = asyncio.run(_survey(load_config()))
    counts = Counter(session.source for session in sessions)
    found = [name for name in labels if counts[name] or name in startable]
    rows: list[list[str | Text]] = [
        [
            Text.assemble(("✓ ", "green"), labels[name]),
            t(f"{counts[name]:,} session{'s' * (counts[name] != 1)}", f"{counts[name]:,} 个会话"),
            Text(t("tailtower can start it", "可由 tailtower 启动") if name in startable else "", "dim"),
        ]
        for name in found
    ]
    if rows:
        screen.rows(rows, gap=3)
    if others := ", ".join(label for name, label in labels.items() if name not in found):
        screen.note(
            t(f"No sessions yet: {others}. Each shows up once it runs.", f"暂无会话：{others}。运行后会自动出现。")
        )
    return work_folders(session.project.root if session.project else session.cwd for session in sessions)


def work_folders(used: Iterable[str | None]) -> list[Path]:
    """Never the home folder or one above it, which would allow everything."""
    ranked = (Path(folder) for folder, _ in Counter(used).most_common() if folder)
    return [folder for folder in ranked if folder.is_absolute() and os.path.isdir(folder) and not holds_home(folder)]


def holds_home(folder: Path) -> bool:
    return Path.home().resolve().is_relative_to(folder.resolve())


async def _survey(config: Config) -> tuple[dict[str, str], set[str], list[Session]]:
    async with read_tower(config) as tower:
        sources, sessions = tower.catalog.sources, (await tower.query(SessionQuery())).sessions
    agents = agents_of(sources, config.agents)
    labels = {name: one.label for name, one in sources.items()}
    labels |= {name: one.label for name, one in agents.items() if name not in labels}
    return labels, {name for name, agent in agents.items() if agent.program()}, sessions
