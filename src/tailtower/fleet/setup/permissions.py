"""What each member may do on NATS, as the `accounts` of nats-server's config.

JetStream answers to whatever reply subject a request names, and the server checks no permission on that. In a shared
account a member could so have an answer stored under another's key, or taken as an order to purge the bucket. Each
member therefore has an account of its own, from which only its own subjects lead anywhere.
"""

from collections.abc import Iterable, Mapping
from typing import Any

from tailtower.fleet import subjects
from tailtower.fleet.bucket import PREFIX, STREAM

HUB = "tailtower"
# `fleet remove` connects under this name, which is no member's, to clear a member's keys.
KEEPER, KEEPER_USER = "_keeper", "keeper@tailtower.invalid"
LIMITS = {"max_file": 1 << 30, "max_mem": 64 << 20, "max_streams": 1, "max_consumers": 1000}
# What a watch needs of JetStream's API. Nothing here sends a stored value to a reply subject.
WATCHING = (f"STREAM.INFO.{STREAM}", f"CONSUMER.CREATE.{STREAM}")
CREATING, PURGING = f"STREAM.CREATE.{STREAM}", f"STREAM.PURGE.{STREAM}"
FLOW_CONTROL = f"$JS.FC.{STREAM}.>"


def accounts(users: Mapping[str, str], founder: str) -> dict[str, Any]:
    """`users` holds each member's NATS user. An export reaches only those accounts that import it here."""
    services = [f"$JS.API.{request}" for request in (*WATCHING, CREATING, PURGING)] + [f"{PREFIX}>", FLOW_CONTROL]
    exports = [*({"service": subject} for subject in services), {"stream": f"{subjects.inbox('*')}.>"}]
    result = {
        HUB: {"jetstream": LIMITS, "exports": exports},
        "keeper": _account(KEEPER, KEEPER_USER, [*WATCHING, CREATING, PURGING], keys=[">"], peers=[]),
    }
    for name, user in users.items():
        requests = [*WATCHING, CREATING] if name == founder else list(WATCHING)
        keys, peers = [f"{name}.>", subjects.lease_key("*")], [other for other in users if other != name]
        result[f"member-{name}"] = _account(name, user, requests, keys, peers)
    return result


def _account(name: str, user: str, requests: list[str], keys: list[str], peers: Iterable[str]) -> dict[str, Any]:
    # The server itself answers $JS.API in every account, so these requests leave under another name.
    detours = {f"$JS.API.{request}": f"hub.{request}" for request in requests}
    stores, inbox = [*(PREFIX + key for key in keys), FLOW_CONTROL], f"{subjects.inbox(name)}.>"
    rights = {
        "publish": {"allow": [*stores, *detours, *detours.values(), *_calls(name, "*")]},
        "subscribe": {"allow": [inbox, *_calls("*", name)]},
    }
    return {
        "users": [{"user": user, "permissions": rights}],
        "mappings": detours,
        "exports": [{"stream": subject} for subject in _calls(name, "*")],
        "imports": [
            *({"service": _of(HUB, request), "to": detour} for request, detour in detours.items()),
            *({"service": _of(HUB, subject)} for subject in stores),
            {"stream": _of(HUB, inbox)},
            *({"stream": _of(f"member-{peer}", subject)} for peer in peers for subject in _calls(peer, name)),
        ],
    }


def _calls(sender: str, target: str) -> list[str]:
    return [subjects.ask(sender, target), subjects.answer(sender, target, "*", "*")]


def _of(account: str, subject: str) -> dict[str, str]:
    return {"account": account, "subject": subject}
