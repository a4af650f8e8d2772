"""Checking the set-up."""

import logging

from rich.console import Console
from rich.text import Text

from tailtower.cli.local import local_tower
from tailtower.cli.sessions import SessionRef
from tailtower.cli.terminal import print_json
from tailtower.config.schema import Config
from tailtower.doctor.explain import explain
from tailtower.doctor.findings import Finding, Section, counted, ok
from tailtower.doctor.hook import check_hooks
from tailtower.doctor.service import check_service
from tailtower.doctor.setup import check_config, check_port, check_tmux
from tailtower.doctor.sources import check_sources
from tailtower.model.errors import TailtowerError
from tailtower.model.plain import plain_line
from tailtower.store.durable import NewerFormatError

MARKS = {"ok": ("·", "dim"), "warning": ("!", "yellow"), "problem": ("✗", "bold red")}


async def doctor(ref: SessionRef | None = None, /, *, json: bool = False) -> None:
    """Check sources, config, tmux, hook, service, port, chat and fleet. Given a session, explain its state.

    Parameters
    ----------
    ref
        A full id, a native id, a nickname or a prefix.
    json
        Print a JSON array of sections.
    """
    logging.disable(logging.WARNING)  # The report says the same, with a remedy.
    if ref is None:
        sections = await check_all()
    else:
        async with local_tower("off") as (tower, door):
            sections = explain(tower, door.show(await tower.get(ref)))
    if json:
        print_json(sections)
    else:
        _print(sections)
    if problems := sum(finding.level == "problem" for section in sections for finding in section.findings):
        raise TailtowerError(f"doctor found {counted(problems, 'problem')}")


async def check_all() -> list[Section]:
    config, config_section = check_config()
    return [
        *await _sources(config),
        config_section,
        check_tmux(),
        check_hooks(),
        check_service(),
        check_port(config.server.port),
        await _chat(config),
        *await _fleet(config),
    ]


async def _sources(config: Config) -> list[Section]:
    try:
        async with local_tower("off", config) as (tower, _):
            return check_sources(tower, config.watch.notifications)
    except NewerFormatError as error:
        return [Section("Storage", [Finding("problem", str(error), "Keep the file: it holds all your usage.")])]
    except TailtowerError as error:
        remedy = "Free some space or mend its permissions. Move a damaged database aside to start a new one."
        return [Section("Storage", [Finding("problem", str(error), remedy)])]


async def _chat(config: Config) -> Section:
    if not config.wants_chat:
        return Section("Chat", [ok("No platform or model is switched on")])
    from tailtower.doctor.chat import check_chat

    return await check_chat(config)


async def _fleet(config: Config) -> list[Section]:
    if not config.fleet.url:
        return []
    from tailtower.doctor.fleet import check_fleet

    return [await check_fleet(config.fleet)]


def _print(sections: list[Section]) -> None:
    console = Console(soft_wrap=True)
    for section in sections:
        console.print(Text(plain_line(section.name), "bold"))
        for finding in section.findings:
            console.print(Text.assemble("  ", MARKS[finding.level], " ", plain_line(finding.text)))
            if finding.remedy:
                console.print(Text(f"    → {finding.remedy}", "cyan"))
