"""Browsers that are let in by a one-time code, and stay so until they are revoked."""

from msgspec import Struct

from tailtower.model.text import Id


class PairedBrowser(Struct, frozen=True):
    """`name` is the device's own word. `parent` is the paired browser that made its code, and takes it along when
    revoked. `last_seen` is good to a minute.
    """

    id: Id
    name: str
    control: bool
    created: float
    last_seen: float
    parent: Id | None

    @property
    def label(self) -> str:
        return f"browser:{self.id} ({self.name})"


class PairedBrowsers(Struct):
    """Newest first."""

    browsers: list[PairedBrowser]


class BrowserOffer(Struct, kw_only=True):
    """A link that pairs the first browser to open it. Unless `public`, it works on this machine only.

    `qr` is the link's QR code with its quiet zone: a string for each row, with 1 for dark and 0 for light.
    """

    link: Id
    public: bool
    control: bool
    expires: float
    qr: list[Id]


class Paired(Struct):
    """`token` is given this once: only its hash is kept."""

    token: Id
    browser: PairedBrowser
