"""The one outside origin that the server trusts."""

import ipaddress
import re
from urllib.parse import urlsplit

# For `--public-url`: that of the server that has the port. So a command can keep an address that stream mode hides.
SAME = "same"
DEFAULT_PORTS = {"http": 80, "https": 443}
TAILSCALE_NETWORKS = ("100.64.0.0/10", "fd7a:115c:a1e0::/48")
IN_CLEAR = "the public URL is plain http, so tokens and sessions travel in clear unless your tunnel encrypts them"
_NAME = re.compile(r"(?:[a-z0-9_-]{1,63}\.)*[a-z_][a-z0-9_-]{0,62}")
_FORM = "must be an address such as https://laptop.example.ts.net"


def origin_of(typed: str) -> str:
    """As a browser spells it in `Origin`. The ValueError says what is wrong, and quotes nothing."""
    text = typed.strip().lower()
    if not text.isascii():
        raise ValueError("must be in ASCII: write an international name in its xn-- form")
    if not re.fullmatch(r"https?://[!-~]{1,300}", text):
        raise ValueError(_FORM)
    if "*" in text:
        raise ValueError("must name one host, with no wildcard")
    try:
        parts = urlsplit(text)
    except ValueError:
        raise ValueError(_FORM) from None
    if "@" in parts.netloc:
        raise ValueError("must hold no user name or password")
    if text.removesuffix("/") != f"{parts.scheme}://{parts.netloc}":
        raise ValueError("must have no path, query or fragment: the page needs a host or a port to itself")
    try:
        port, host = parts.port, _spelled((parts.hostname or "").removesuffix("."))
    except ValueError:
        raise ValueError(f"has a host or a port that is not valid: it {_FORM}") from None
    if port == 0:
        raise ValueError("must have a port from 1 to 65535, or none")
    return f"{parts.scheme}://{host}" + ("" if port in (None, DEFAULT_PORTS[parts.scheme]) else f":{port}")


def host_headers(origin: str) -> set[str]:
    """What `Host` may be in a request for it. A proxy may spell the default port out."""
    parts = urlsplit(origin)
    return {parts.netloc} if parts.port else {parts.netloc, f"{parts.netloc}:{DEFAULT_PORTS[parts.scheme]}"}


def travels_in_clear(origin: str) -> bool:
    """Plain http is safe on loopback, and inside Tailscale, which encrypts."""
    host = urlsplit(origin).hostname or ""
    if origin.startswith("https:") or host.endswith(".ts.net") or _is_loopback(host):
        return False
    return not _is_within(host, TAILSCALE_NETWORKS)


def telling_part(origin: str) -> str | None:
    """What stream mode masks. A name with no dot may be a word too, and is masked only in an address."""
    host = urlsplit(origin).hostname or ""
    if host == "localhost" or _is_within(host, ("127.0.0.1", "::1")):
        return None
    return host if "." in host or ":" in host else f"://{host}"


def _spelled(host: str) -> str:
    if _NAME.fullmatch(host):
        return host
    address = ipaddress.ip_address(host)
    if address.is_unspecified or "%" in host:
        raise ValueError
    return f"[{address}]" if address.version == 6 else str(address)


def _is_loopback(host: str) -> bool:
    return host.rpartition(".")[2] == "localhost" or _is_within(host, ("127.0.0.0/8", "::1"))


def _is_within(host: str, networks: tuple[str, ...]) -> bool:
    return not _NAME.fullmatch(host) and any(
        ipaddress.ip_address(host) in ipaddress.ip_network(one) for one in networks
    )
