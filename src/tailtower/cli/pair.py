"""Admitting a browser or a chat sender by a one-time code."""

import contextlib
import sys

from tailtower.app.background import watching_server
from tailtower.app.client import Client
from tailtower.app.pairing import offer_browser
from tailtower.app.running import Running, find_running
from tailtower.chat.codes import PAIRING_LENGTH, new_code
from tailtower.cli.control_server import SERVE, with_control
from tailtower.cli.paired import list_paired, revoke_paired
from tailtower.cli.terminal import print_json
from tailtower.config.file import load_config
from tailtower.config.folders import data_dir
from tailtower.config.public_url import IN_CLEAR, travels_in_clear
from tailtower.config.schema import Server
from tailtower.model.errors import TailtowerError
from tailtower.model.pairing import BrowserOffer
from tailtower.server.messages import Info, OfferBody
from tailtower.store.audit import own_account
from tailtower.store.browsers import CODE_SECONDS
from tailtower.store.chat import PAIRING_SECONDS, ChatStore
from tailtower.store.durable import open_durable


def pair(
    *,
    browser: bool = False,
    chat: bool = False,
    control: bool = False,
    local: bool = False,
    list: bool = False,  # noqa: A002
    revoke: str | None = None,
    json: bool = False,
) -> None:
    """Show a one-time link and QR code for a browser or phone, or a code to send to your chat bot.

    With chat set up, its code is the first line, and the link follows if there is a public URL.

    Parameters
    ----------
    browser
        Pair a browser. It can only read, unless you add --control.
    chat
        Pair a chat. Whoever sends the code to your bot is admitted, and gets the notifications there.
    control
        Let the browser steer agents too. You confirm that on the terminal.
    local
        Make the link for this machine's own address, even if there is a public URL.
    list
        List who is paired.
    revoke
        Take a pairing away, by the name that --list gives first.
    json
        Print the code and the link, or the list, as JSON.
    """
    browser = browser or control or local
    if (browser or chat) + list + (revoke is not None) > 1:
        raise TailtowerError("choose one: a new pairing, --list or --revoke")
    if revoke is not None:
        revoke_paired(revoke)
    elif list:
        list_paired(json)
    else:
        _offer(browser, chat, control, local, json)


def _offer(browser: bool, chat: bool, control: bool, local: bool, json: bool) -> None:
    config = load_config()
    has_chat = any(settings.enabled for settings in config.chat.values())
    if chat and not has_chat:
        raise TailtowerError("no chat platform is set up: add one, such as [chat.telegram], to the config first")
    running = watching_server() or find_running()
    public = None if local else _public_url(running, config.server)
    if not (browser or chat):
        browser, chat = bool(public) or not has_chat, has_chat
    offer = _offer_browser(running, config.server, public, control) if browser else None
    code = _offer_chat() if chat else None
    if json:
        link = {"link": offer.link, "control": offer.control, "expires": offer.expires} if offer else {}
        print_json(({"code": code} if code else {}) | link)
        return
    if code:
        print(code, flush=True)
        _say(f"Send it to your bot within {PAIRING_SECONDS // 60} minutes, while tailtower runs.")
    if offer:
        from tailtower.cli.qr import print_qr

        print(offer.link, flush=True)
        print_qr(offer.qr)
        _advise(offer, running, public, local)
    elif sys.stderr.isatty():
        _say("To pair a browser: tailtower pair --browser")


def _public_url(running: Running | None, saved: Server) -> str | None:
    """The run file has it unmasked, and the server knows whether it has been taken out of the config since."""
    if running is None:
        return saved.public_url
    return running.public_url if running.public_url and Client(running).get("/api/info", Info).public_url else None


def _offer_chat() -> str:
    with contextlib.closing(open_durable(data_dir())) as database:
        ChatStore(database).offer_pairing(code := new_code(PAIRING_LENGTH), own_account())
    return code


def _offer_browser(running: Running | None, saved: Server, public: str | None, control: bool) -> BrowserOffer:
    if running and running.is_demo:  # It has a database of its own.
        client = with_control(Client(running)) if control else Client(running)
        return client.post("/api/pairings/offer", OfferBody(control, local=not public), BrowserOffer)
    if not (public or running or saved.port):
        raise TailtowerError("server.port is 0, so the address is not known yet: start tailtower first")
    address = public or (running.address if running else f"http://127.0.0.1:{saved.port}")
    return offer_browser(address, public=bool(public), control=control)


def _advise(offer: BrowserOffer, running: Running | None, public: str | None, local: bool) -> None:
    right = "read and steer your agents" if offer.control else "read, and not steer (for that, add --control)"
    _say(f"Scan or open it within {CODE_SECONDS // 60} minutes. It pairs one browser, which can then {right}.")
    if public and travels_in_clear(public):
        _say(f"Take care: {IN_CLEAR}.")
    if not (public or local):
        how = "set server.public_url" if running and running.background else "start with --public-url URL"
        _say(f"The link works on this machine only, or through `ssh -L`. For a phone, {how}.")
    if running is None:
        _say("No tailtower is running: start it first.")
    elif running.is_demo:
        _say("Only the demo is running, and this pairing ends with it.")
    elif offer.control and (not running.allows_control or running.in_stream_mode):
        _say(f"It can steer only while the server allows that: {'tailtower init' if running.background else SERVE}")


def _say(text: str) -> None:
    print(text, file=sys.stderr)
