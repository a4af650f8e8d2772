"""Admitting a chat sender by a one-time code."""

import contextlib
import sys
from datetime import datetime

from tailtower.chat.codes import PAIRING_LENGTH, new_code
from tailtower.cli.terminal import own_account, print_json
from tailtower.config.file import load_config
from tailtower.config.folders import data_dir
from tailtower.model.audit import Actor
from tailtower.model.errors import NotFoundError, TailtowerError
from tailtower.model.plain import plain_line
from tailtower.store.chat import PAIRING_SECONDS, ChatStore
from tailtower.store.durable import open_durable


def pair(*, list: bool = False, revoke: str | None = None, json: bool = False) -> None:  # noqa: A002
    """Show a one-time code. Whoever sends it to your bot is admitted, and gets the notifications in that chat.

    Parameters
    ----------
    list
        List who is paired.
    revoke
        Take this sender's pairing away.
    json
        Print the code, or the list, as JSON.
    """
    with contextlib.closing(open_durable(data_dir())) as database:
        store, actor = ChatStore(database), own_account()
        if revoke is not None:
            if not store.unpair(revoke, actor):
                raise NotFoundError(f"nobody is paired as {revoke!r}: see `tailtower pair --list`")
            print(plain_line(f"Revoked {revoke}"))
        elif list:
            _list(store, json)
        else:
            _offer(store, actor, json)


def _offer(store: ChatStore, actor: Actor, json: bool) -> None:
    if not any(settings.enabled for settings in load_config().chat.values()):
        raise TailtowerError("no chat platform is set up: add one, such as [chat.telegram], to the config first")
    store.offer_pairing(code := new_code(PAIRING_LENGTH), actor)
    if json:
        print_json({"code": code})
        return
    print(code, flush=True)
    print(f"Send it to your bot within {PAIRING_SECONDS // 60} minutes, while tailtower runs.", file=sys.stderr)


def _list(store: ChatStore, json: bool) -> None:
    if json:
        print_json([pairing._asdict() for pairing in store.pairings()])
        return
    for one in store.pairings():
        where = "direct" if one.direct else f"group {one.room}"
        print(plain_line(f"{one.name} · {where} · {datetime.fromtimestamp(one.time):%Y-%m-%d %H:%M}"))
