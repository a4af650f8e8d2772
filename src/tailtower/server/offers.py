"""The link that pairs a browser, and its QR code."""

from tailtower.model.audit import Actor
from tailtower.model.pairing import BrowserOffer
from tailtower.server.access import new_token
from tailtower.store.browsers import BrowserStore


def make_offer(
    store: BrowserStore, address: str, *, public: bool, control: bool, actor: Actor, parent: str | None = None
) -> BrowserOffer:
    """The code is in the fragment, which a browser sends to no server or proxy. Its shape is one that is masked."""
    import segno

    code = new_token()
    link = f"{address}/#pair={code}"
    rows = ["".join(map(str, row)) for row in segno.make_qr(link).matrix_iter()]
    expires = store.offer(code, control, actor, parent)
    return BrowserOffer(link=link, public=public, control=control, expires=expires, qr=rows)
