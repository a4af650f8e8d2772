"""Listing and revoking the pairings of browsers and chats."""

import contextlib
from datetime import datetime

from msgspec.structs import asdict

from tailtower.cli.terminal import print_json
from tailtower.config.folders import data_dir
from tailtower.model.errors import NotFoundError
from tailtower.model.pairing import PairedBrowser
from tailtower.model.plain import plain_line
from tailtower.store.audit import own_account
from tailtower.store.browsers import BrowserStore
from tailtower.store.chat import ChatStore
from tailtower.store.durable import open_durable


def list_paired(json: bool) -> None:
    with (
        contextlib.closing(open_durable(data_dir())) as database,
        contextlib.closing(BrowserStore(data_dir())) as store,
    ):
        chats, browsers = ChatStore(database).pairings(), store.browsers()
    if json:
        print_json([*(one._asdict() for one in chats), *map(_as_json, browsers)])
        return
    for chat in chats:
        print(plain_line(f"{chat.name} · {'direct' if chat.direct else f'group {chat.room}'} · {_when(chat.time)}"))
    for one in browsers:
        right = "control" if one.control else "read-only"
        parent = f" by browser:{one.parent}" if one.parent else ""
        times = f"paired {_when(one.created)}{parent} · seen {_when(one.last_seen)}"
        print(plain_line(f"browser:{one.id} · {one.name} · {right} · {times}"))


def revoke_paired(who: str) -> None:
    with (
        contextlib.closing(open_durable(data_dir())) as database,
        contextlib.closing(BrowserStore(data_dir())) as store,
    ):
        revoked = [one.label for one in store.revoke(who.strip().lower().removeprefix("browser:"), own_account())]
        if ChatStore(database).unpair(who, own_account()):
            revoked.append(who)
    if not revoked:
        raise NotFoundError(f"nobody is paired as {who!r}: see `tailtower pair --list`")
    for name in revoked:
        print(plain_line(f"Revoked {name}"))


def _as_json(browser: PairedBrowser) -> dict[str, object]:
    """With the fields of a chat's pairing too, so that one script reads the whole list."""
    shared = {"platform": "browser", "sender": browser.id, "room": "", "direct": True, "time": browser.created}
    return shared | asdict(browser)


def _when(moment: float) -> str:
    return f"{datetime.fromtimestamp(moment):%Y-%m-%d %H:%M}"
