"""The routes by which browsers are paired, listed and revoked."""

from tailtower.model.errors import BadRequestError, NotFoundError
from tailtower.model.pairing import BrowserOffer, Paired, PairedBrowsers
from tailtower.server.access import LOOPBACK_HOST, STALE_PAIRING_CODE, RefusedError, new_token, surface_of
from tailtower.server.messages import Done, OfferBody, PairBody, RevokeBody
from tailtower.server.offers import make_offer
from tailtower.server.route import Asked, Route


async def pair_browser(asked: Asked) -> Paired:
    """Trades a pairing code, given as the bearer, for a lasting token."""
    token = new_token()
    browser = asked.context.browsers.pair(asked.caller.token, token, asked.body.name, surface_of(asked.headers))
    if browser is None:
        raise RefusedError(401, STALE_PAIRING_CODE)
    return Paired(token, browser)


async def list_browsers(asked: Asked) -> PairedBrowsers:
    """The paired browsers. One that is paired without control sees only itself."""
    own = asked.caller.browser
    return PairedBrowsers([own] if own and not own.control else asked.context.browsers.browsers())


async def offer_browser(asked: Asked) -> BrowserOffer:
    """A one-time link and its QR code. It takes control rights to grant control, or to ask as a paired browser."""
    context, own = asked.context, asked.caller.browser
    level = context.door().level
    if asked.body.control or own:
        context.access.demand_control(asked.caller, level)
    if level == "stream" and surface_of(asked.headers) != "cli":
        raise RefusedError(403, "in stream mode, viewers could use the code: run `tailtower pair` off the screen")
    public = None if asked.body.local else context.public_url
    return make_offer(
        context.browsers,
        public or _loopback_address(asked),
        public=bool(public),
        control=asked.body.control,
        actor=asked.actor,
        parent=own.id if own else None,
    )


async def revoke_browser(asked: Asked) -> Done:
    """Ends a pairing, and those made from it. A paired browser needs control rights to end any but its own."""
    context, own = asked.context, asked.caller.browser
    if own and own.id != asked.body.id:
        context.access.demand_control(asked.caller, context.door().level)
    if not context.browsers.revoke(asked.body.id, asked.actor):
        raise NotFoundError("no browser is paired by that id")
    return Done()


def _loopback_address(asked: Asked) -> str:
    """The caller's own, since `ssh -L` may have chosen another port."""
    host = asked.headers["host"].lower()
    if not LOOPBACK_HOST.fullmatch(host):
        raise BadRequestError("a local link is made on the machine itself: run `tailtower pair --local`")
    return f"http://{host}"


PAIRING_ROUTES = (
    Route("POST", "/api/pair", pair_browser, Paired, body=PairBody, right="pair"),
    Route("GET", "/api/pairings", list_browsers, PairedBrowsers),
    Route("POST", "/api/pairings/offer", offer_browser, BrowserOffer, body=OfferBody),
    Route("POST", "/api/pairings/revoke", revoke_browser, Done, body=RevokeBody),
)
