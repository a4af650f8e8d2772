"""Where the NATS server is."""

import ipaddress
import re
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from tailtower.config.secrets import URL_LOGIN
from tailtower.model.errors import TailtowerError

PORT = 4222


class Address(NamedTuple):
    host: str
    port: int = PORT
    tls: bool = False
    login: tuple[str, ...] = ()
    """A token, or a user and a password."""

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"

    @property
    def url(self) -> str:
        return f"{'tls' if self.tls else 'nats'}://{self}"

    @property
    def is_loopback(self) -> bool:
        """No other name is looked up, since its answer could change before it is used."""
        try:
            return ipaddress.ip_address(self.host).is_loopback
        except ValueError:
            return self.host == "localhost"


def parse_address(url: str, usual_port: int = PORT) -> Address:
    """The scheme and the port may be left out."""
    login = URL_LOGIN.match(url := url.strip())
    scheme = named[1].lower() if (named := re.match(r"([\w+.-]+)://", url)) else "nats"
    start = login or named
    place = url[start.end() if start else 0 :].removesuffix("/")
    try:
        parts = urlsplit(f"//{place}")
        if scheme not in ("nats", "tls") or not re.fullmatch(r"[\w.:\[\]-]+", place) or not parts.hostname:
            raise ValueError
        host, port = parts.hostname.encode("idna").decode(), parts.port or usual_port
    except ValueError:
        raise TailtowerError("a fleet's URL names one server, as nats://HOST:PORT or tls://HOST:PORT") from None
    return Address(host, port, scheme == "tls", tuple(map(unquote, login[1].split(":", 1))) if login else ())
