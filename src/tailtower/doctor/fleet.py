"""The link to the fleet, its members, and who may steer this one. It is imported only with a `[fleet]`."""

import time
from collections.abc import Iterator

from tailtower.app.fleet_look import members_now
from tailtower.config.schema import Fleet
from tailtower.doctor.findings import Finding, Section, ok
from tailtower.fleet.address import parse_address
from tailtower.fleet.credentials import lacking, wants_tls
from tailtower.model.errors import TailtowerError
from tailtower.model.fleet import Member

REMEDY = "Check that nats-server runs, and the [fleet] settings. `tailtower fleet join FILE` writes them anew."


async def check_fleet(settings: Fleet) -> Section:
    try:
        address = parse_address(str(settings.url))
        own, *others = await members_now(settings)
    except TailtowerError as error:
        return Section("Fleet", [Finding("problem", str(error), REMEDY)])
    if own.problem:
        return Section("Fleet", [Finding("problem", own.problem, REMEDY)])
    findings = [ok(f"{own.name} reaches {address} {'with' if wants_tls(settings, address) else 'without'} TLS")]
    if absent := lacking(settings, address):
        text = f"fleet.allow_insecure lets sessions travel without {' and '.join(absent)}"
        findings.append(Finding("warning", text, "Use `tailtower fleet init`, or a tunnel to a loopback port."))
    return Section("Fleet", [*findings, *map(_member, others), *_steering(settings, [own, *others])])


def _member(member: Member) -> Finding:
    if member.reachable:
        return ok(f"{member.name} is reachable")
    since = time.strftime(" since %Y-%m-%d %H:%M", time.localtime(member.last_seen)) if member.last_seen else ""
    return Finding("warning", f"{member.name} is unreachable{since}", "Start tailtower there.")


def _steering(settings: Fleet, members: list[Member]) -> Iterator[Finding]:
    if not settings.steered_by:
        yield ok("No other member may steer this machine")
        return
    yield ok(f"{', '.join(settings.steered_by)} may steer this machine while it allows control")
    for name in sorted(set(settings.steered_by) - {member.name for member in members}):
        yield Finding("warning", f"fleet.steered_by names {name}, which the fleet has not seen", "Check its spelling.")
