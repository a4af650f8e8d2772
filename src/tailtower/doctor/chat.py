"""Each chat link, who may use it, and the messenger's model. It is imported only if one of them is set up."""

import asyncio
import contextlib
from collections.abc import Awaitable, Iterator
from typing import NamedTuple

from tailtower.app.client import Client
from tailtower.app.running import Running, all_running
from tailtower.chat.faults import PASSING_FAULTS, describe
from tailtower.chat.http_session import http_session
from tailtower.chat.links import make_channel
from tailtower.chat.notify.push import link_name, service_for
from tailtower.config.folders import data_dir
from tailtower.config.schema import Chat, ChatPlatform, Config, Messenger
from tailtower.doctor.findings import Finding, Section, counted, ok
from tailtower.model.chat import Link
from tailtower.model.chat_page import ChatStatus
from tailtower.model.errors import TailtowerError
from tailtower.store.chat import ChatStore, Pairing
from tailtower.store.durable import open_durable

CHECK_SECONDS = 15


class _Held(NamedTuple):
    server: Running
    link: Link


async def check_chat(config: Config) -> Section:
    servers = [one for one in all_running() if not one.is_demo]
    links, pairings = await asyncio.to_thread(_health, servers), _pairings()
    platforms = {name: settings for name, settings in config.chat.items() if settings.enabled}
    checks: list[Awaitable[list[Finding]]] = [
        _platform(name, settings, links.get(name), bool(servers), pairings) for name, settings in platforms.items()
    ]
    checks += [_push(url, number, links.get(link_name(number))) for number, url in enumerate(config.notify.push, 1)]
    checks += [_model(config.messenger)] if config.messenger.model else []
    findings = [finding for found in await asyncio.gather(*checks) for finding in found]
    findings += [ok(f"{name}: switched off") for name in config.chat if name not in platforms]
    holders = [held.server for held in links.values()] or servers
    may_act = all(one.allows_control for one in holders) if holders else config.server.allow_control
    if (platforms or config.messenger.model) and not may_act:
        remedy = "Run `tailtower config set server.allow_control true`, and restart tailtower."
        findings.append(Finding("warning", "Control is off: chat can read, but not approve, send or run", remedy))
    return Section("Chat", findings)


def _health(servers: list[Running]) -> dict[str, _Held]:
    """Each link as the server that holds it tells."""
    links: dict[str, _Held] = {}
    for server in servers:
        with contextlib.suppress(TailtowerError):
            told = Client(server).get("/api/chat", ChatStatus).links
            links |= {link.platform: _Held(server, link) for link in told if link.state != "elsewhere"}
    return links


def _pairings() -> list[Pairing]:
    try:
        with contextlib.closing(open_durable(data_dir())) as database:
            return ChatStore(database).pairings()
    except TailtowerError:  # The check of the storage reports it.
        return []


async def _platform(
    name: ChatPlatform, settings: Chat, held: _Held | None, is_served: bool, pairings: list[Pairing]
) -> list[Finding]:
    findings = [_told(*held) if held else await _tried(name, settings)]
    if is_served and not held:
        remedy = "Restart it, or confirm the edit in the page's chat settings."
        findings.append(Finding("warning", f"{name}: the running tailtower has not taken it up", remedy))
    return [*findings, *_admitted(name, settings, {one.sender for one in pairings if one.platform == name})]


def _told(server: Running, link: Link) -> Finding:
    name, where = link.platform, f"in the tailtower on port {server.port}"
    if link.problem:
        return Finding("problem", f"{name}: {link.state} {where}: {link.problem}", _remedy(name))
    if link.state == "up":
        return ok(f"{name}: up {where}")
    return Finding("warning", f"{name}: still connecting {where}", f"Look again shortly. {_remedy(name)}")


async def _tried(name: ChatPlatform, settings: Chat) -> Finding:
    try:
        async with http_session() as http:
            channel = await asyncio.to_thread(make_channel, name, settings, http)
            bot = await asyncio.wait_for(channel.check(), CHECK_SECONDS)
    except (TailtowerError, *PASSING_FAULTS) as error:
        return Finding("problem", f"{name}: {describe(error)}", _remedy(name))
    return ok(f"{name}: answers as {bot}. It connects while `tailtower serve` runs")


def _admitted(name: str, settings: Chat, paired: set[str]) -> Iterator[Finding]:
    if senders := {*filter(None, settings.allow), *paired}:
        yield ok(f"{name}: admits {counted(len(senders), 'sender')}")
    else:
        remedy = f"Run `tailtower pair`, or add your sender id to chat.{name}.allow."
        yield Finding("warning", f"{name}: the allow list is empty, so it admits nobody", remedy)
    if "*" in (*settings.allow, *settings.groups):
        yield Finding("warning", f"{name}: * is no wildcard, and admits nobody", "Name each sender and group by id.")


def _remedy(name: str) -> str:
    if name == "cc_connect":
        return "See that cc-connect is on PATH, and check each platform's options in `tailtower bridge add`."
    return f"Check the credentials in [chat.{name}], the network, and any proxy variables."


async def _push(url: str, number: int, failing: _Held | None) -> list[Finding]:
    """It sends nothing: a service has no way to be tried but a real push."""
    remedy = "Check it against apprise's page for the service, and check the network."
    try:
        await asyncio.to_thread(service_for, url, number)
    except TailtowerError as error:
        return [Finding("problem", str(error), remedy)]
    if failing:
        return [Finding("problem", f"{failing.link.problem}, in the tailtower on port {failing.server.port}", remedy)]
    return [ok(f"notify.push number {number} is a URL that apprise knows. Nothing was sent to it")]


async def _model(settings: Messenger) -> list[Finding]:
    from tailtower.chat.messenger import model

    try:
        return [ok(f"Messenger: {await model.Messenger(settings).check()} answers")]
    except TailtowerError as error:
        remedy = "Check model, base_url and api_key in [messenger]. The chat words work without it."
        return [Finding("problem", f"Messenger: {error}", remedy)]
