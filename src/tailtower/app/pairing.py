"""Pairing a browser from this machine's terminal. It needs no token, and no running server."""

import contextlib
from collections.abc import Callable

from tailtower.app.browser import open_browser
from tailtower.app.person import agrees, on_terminal
from tailtower.config.folders import data_dir
from tailtower.model.errors import TailtowerError
from tailtower.model.language import t
from tailtower.model.pairing import BrowserOffer
from tailtower.server import access
from tailtower.server.offers import check_safe, make_offer
from tailtower.store.audit import own_account
from tailtower.store.browsers import CODE_SECONDS, BrowserStore

Ask = Callable[[str], bool]
CONTROL_QUESTION = (
    "Whoever opens the link can approve requests and run agents as you, until you revoke that. Grant control?"
)


def offer_browser(
    address: str, *, public: bool, control: bool, seconds: float = CODE_SECONDS, ask: Ask = agrees
) -> BrowserOffer:
    """Control is granted by a person alone: an agent's shell has pipes where a person has a terminal."""
    check_safe(address, control)
    if control and not on_terminal():
        raise TailtowerError("granting control needs a person: run this on a terminal, with nothing piped in")
    if control and not ask(CONTROL_QUESTION):
        raise TailtowerError("no control was granted")
    with contextlib.closing(BrowserStore(data_dir())) as store:
        return make_offer(store, address, public=public, control=control, actor=own_account(), seconds=seconds)


def pair_own_browser(address: str, ask: Ask = agrees) -> None:
    """Asks, then opens this machine's browser at a running server's `address`, paired with control.

    With no browser at hand it prints the link. Other accounts can read a browser's arguments, so the code is brief.
    """
    link = offer_browser(address, public=False, control=True, seconds=access.CODE_SECONDS, ask=ask).link
    if not open_browser(link):
        print(t(f"Open this within a minute: {link}", f"请在一分钟内打开：{link}"))
