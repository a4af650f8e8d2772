"""Who may ask what. A loopback address proves nothing: other accounts, pages and tunnels can all reach it."""

import hmac
import re
import secrets
import time
from typing import TYPE_CHECKING, Literal, NamedTuple

from tailtower.config.folders import private_dir, read_token_path, write_private
from tailtower.config.public_url import host_headers
from tailtower.model.audit import Surface
from tailtower.model.errors import TailtowerError
from tailtower.model.pairing import PairedBrowser
from tailtower.model.text import PrivacyLevel

if TYPE_CHECKING:
    from starlette.datastructures import Headers

    from tailtower.store.browsers import BrowserStore

Right = Literal["sign_in", "pair", "read", "control"]
LockReason = Literal["control_off", "read_token", "stream_mode"]

CODE_SECONDS = 60
MOST_CODES = 100
COMMAND_AGENT = "tailtower-command"
# Asks for secrets to be masked even at the level `off`.
MASK_HEADER = "Tailtower-Mask"
# Any port, so that `ssh -L` may choose its own.
LOOPBACK_HOST = re.compile(r"(?:127\.0\.0\.1|localhost|\[::1\])(?::\d{1,5})?", re.IGNORECASE)
TOKEN = re.compile(r"tt_[\w-]{43}", re.ASCII)
STALE_PAIRING_CODE = "this pairing code is used or too old: run `tailtower pair` again"
_NAME_IT = "behind a tunnel or proxy, name its address in server.public_url, or with --public-url"
_REFUSALS: dict[LockReason, tuple[int, str]] = {
    "control_off": (404, "control is off: set server.allow_control and restart, or start with --allow-control"),
    "read_token": (401, "this needs the control token"),
    "stream_mode": (
        403,
        "control is locked in stream mode: set server.redact to secrets, or use --no-stream-mode",
    ),
}


class RefusedError(TailtowerError):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


class Caller(NamedTuple):
    """`browser` is set if the token is a paired one."""

    token: str
    browser: PairedBrowser | None = None


def new_token() -> str:
    return "tt_" + secrets.token_urlsafe(32)


def read_token() -> str:
    """Made once and kept, so that bookmarks keep working. Deleting the file revokes it at the next start."""
    path = read_token_path()
    private_dir(path.parent)
    if not (path.is_file() and TOKEN.fullmatch(path.read_text("ascii", "replace").strip())):
        write_private(path, f"{new_token()}\n".encode())
    path.chmod(0o600)
    return path.read_text("ascii").strip()


class Access:
    """The control token exists only here, in memory, and only if control is allowed."""

    def __init__(self, read: str, allow_control: bool, *, is_shown: bool = True) -> None:
        self.read_token, self.is_shown = read, is_shown
        self.control_token = new_token() if allow_control else None
        self._codes: dict[str, tuple[str, float]] = {}

    @property
    def best_token(self) -> str:
        return self.control_token or self.read_token

    @property
    def tokens(self) -> list[str]:
        return list(filter(None, (self.read_token, self.control_token)))

    def issue_code(self, token: str) -> str:
        """A single-use stand-in for a token, fit for a browser's command line."""
        code = new_token()
        self._codes = {
            **dict(list(self._codes.items())[1 - MOST_CODES :]),
            code: (token, time.monotonic() + CODE_SECONDS),
        }
        return code

    def admit(self, headers: "Headers", right: Right, level: PrivacyLevel, browsers: "BrowserStore") -> Caller:
        scheme, _, given = headers.get("authorization", "").partition(" ")
        given = given.strip() if scheme.lower() == "bearer" else ""
        if right == "sign_in":
            token, expires = self._codes.pop(given, ("", 0.0))
            if time.monotonic() >= expires:
                raise RefusedError(401, "this sign-in code is used or too old: run `tailtower open` again")
            return Caller(token)
        if right == "pair":
            if not browsers.awaits(given):
                raise RefusedError(401, STALE_PAIRING_CODE)
            return Caller(given)
        if any(hmac.compare_digest(given.encode(), token.encode()) for token in self.tokens):
            caller = Caller(given)
        elif TOKEN.fullmatch(given) and (browser := browsers.holder(given)):
            caller = Caller(given, browser)
        else:
            raise RefusedError(401, "a valid bearer token is needed: run `tailtower open`")
        if right == "control":
            self.demand_control(caller, level)
        return caller

    def demand_control(self, caller: Caller, level: PrivacyLevel) -> None:
        if reason := self.lock(caller, level):
            raise RefusedError(*_REFUSALS[reason])

    def lock(self, caller: Caller, level: PrivacyLevel) -> LockReason | None:
        """Why an admitted caller has no control."""
        if self.control_token is None:
            return "control_off"
        if not (caller.browser.control if caller.browser else hmac.compare_digest(caller.token, self.control_token)):
            return "read_token"
        return "stream_mode" if level == "stream" else None

    def name_of(self, caller: Caller) -> str:
        """For the audit log."""
        if caller.browser:
            return caller.browser.label
        return "read token" if caller.token == self.read_token else "control token"


def surface_of(headers: "Headers") -> Surface:
    """By the caller's own word. It is for the audit log, and gives no right."""
    if headers.get("user-agent") == COMMAND_AGENT:
        return "cli"
    return "page" if "origin" in headers else "api"


def check_origin(method: str, headers: "Headers", public_url: str | None) -> None:
    """Against other sites' pages, whether they call directly or by DNS rebinding.

    A proxy for `public_url` may keep its Host, or put the loopback address in its place.
    """
    host, trusted = headers.get("host", "").lower(), {public_url}
    if LOOPBACK_HOST.fullmatch(host):
        trusted.add(f"http://{host}")
    elif not (public_url and host in host_headers(public_url)):
        raise RefusedError(403, f"foreign Host: {_NAME_IT}")
    if "origin" in headers and headers["origin"].lower() not in trusted:
        raise RefusedError(403, f"foreign Origin: {_NAME_IT}")
    if method == "POST" and headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json":
        raise RefusedError(403, "a POST must be application/json")
