"""The link that pairs a browser, and its QR code."""

from tailtower.config.public_url import IN_CLEAR, travels_in_clear
from tailtower.model.audit import Actor
from tailtower.model.errors import ForbiddenError
from tailtower.model.pairing import BrowserOffer
from tailtower.server.access import new_token
from tailtower.store.browsers import CODE_SECONDS, BrowserStore


def check_safe(address: str, control: bool) -> None:
    if control and travels_in_clear(address):
        raise ForbiddenError(f"{IN_CLEAR}: control is granted only over https, loopback or Tailscale")


def make_offer(
    store: BrowserStore,
    address: str,
    *,
    public: bool,
    control: bool,
    actor: Actor,
    parent: str | None = None,
    seconds: float = CODE_SECONDS,
) -> BrowserOffer:
    """The code is in the fragment, which a browser sends to no server or proxy. Its shape is one that is masked."""
    import segno

    check_safe(address, control)
    code = new_token()
    link = f"{address}/#pair={code}"
    rows = ["".join(map(str, row)) for row in segno.make_qr(link).matrix_iter()]
    expires = store.offer(code, control, actor, parent, seconds)
    return BrowserOffer(link=link, public=public, control=control, expires=expires, qr=rows)
