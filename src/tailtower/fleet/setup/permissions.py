"""What each member may do on NATS, as the `accounts` of nats-server's config.

JetStream answers to whatever reply subject a request names, and the server checks no permission on that. In a shared
account a member could so have an answer stored under another's key, or taken as an order to purge the bucket. Each
member therefore has an account of its own, from which only its own subjects lead to the account with the bucket.
"""

from collections.abc import Mapping
from typing import Any

from tailtower.fleet import subjects
from tailtower.fleet.bucket import PREFIX, STREAM

HUB = "tailtower"
# `fleet remove` connects under this name, which is no member's, to clear a member's keys.
KEEPER, KEEPER_USER = "_keeper", "keeper@tailtower.invalid"
LIMITS = {"max_file": 1 << 30, "max_mem": 64 << 20, "max_streams": 1, "max_consumers": 1000}
# What a watch needs of JetStream's API. Nothing here sends a stored value to a reply subject.
WATCHING = (f"STREAM.INFO.{STREAM}", f"CONSUMER.CREATE.{STREAM}")
FLOW_CONTROL = f"$JS.FC.{STREAM}.>"


def accounts(users: Mapping[str, str], founder: str) -> dict[str, Any]:
    """`users` holds each member's NATS user."""
    members = {f"member-{name}": _member(name, user, name == founder) for name, user in users.items()}
    members["keeper"] = _account(
        KEEPER_USER,
        requests=[*WATCHING, f"STREAM.CREATE.{STREAM}", f"STREAM.PURGE.{STREAM}"],
        sends=[f"{PREFIX}>", FLOW_CONTROL],
        hears=[f"{subjects.inbox(KEEPER)}.>"],
    )
    importers: dict[tuple[str, str], list[str]] = {}
    for account, member in members.items():
        for one in member["imports"]:
            kind = "service" if "service" in one else "stream"
            importers.setdefault((kind, one[kind]["subject"]), []).append(account)
    exports = [{kind: subject, "accounts": names} for (kind, subject), names in importers.items()]
    return {HUB: {"jetstream": LIMITS, "exports": exports}, **members}


def _member(name: str, user: str, is_founder: bool) -> dict[str, Any]:
    keys = [f"{PREFIX}{name}.>", PREFIX + subjects.lease_key("*")]
    return _account(
        user,
        requests=[*WATCHING, *[f"STREAM.CREATE.{STREAM}"] * is_founder],
        sends=[*keys, subjects.ask(name, "*"), subjects.answer(name, "*", "*", "*"), FLOW_CONTROL],
        hears=[f"{subjects.inbox(name)}.>", subjects.ask("*", name), subjects.answer("*", name, "*", "*")],
    )


def _account(user: str, *, requests: list[str], sends: list[str], hears: list[str]) -> dict[str, Any]:
    # The server itself answers $JS.API in every account, so these requests leave under another name.
    detours = {f"$JS.API.{request}": f"hub.{request}" for request in requests}
    rights = {"publish": {"allow": [*sends, *detours, *detours.values()]}, "subscribe": {"allow": hears}}
    return {
        "users": [{"user": user, "permissions": rights}],
        "mappings": detours,
        "imports": [
            *({"service": _in_hub(request), "to": detour} for request, detour in detours.items()),
            *({"service": _in_hub(subject)} for subject in sends),
            *({"stream": _in_hub(subject)} for subject in hears),
        ],
    }


def _in_hub(subject: str) -> dict[str, str]:
    return {"account": HUB, "subject": subject}
