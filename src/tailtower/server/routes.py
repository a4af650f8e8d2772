"""Every API route, and those about the server itself."""

import asyncio
from typing import Any

from tailtower import __version__
from tailtower.server.chat_routes import CHAT_ROUTES
from tailtower.server.control_routes import CONTROL_ROUTES
from tailtower.server.messages import (
    BoardBody,
    Done,
    Info,
    Lock,
    Meters,
    SignedIn,
    SignInCode,
)
from tailtower.server.pairing_routes import PAIRING_ROUTES
from tailtower.server.route import Asked, Route
from tailtower.server.search_routes import SEARCH_ROUTES
from tailtower.server.session_routes import SESSION_ROUTES
from tailtower.server.usage_routes import USAGE_ROUTES

PAIR_AGAIN = "tailtower pair --control"


async def info(asked: Asked) -> Info:
    """The version, the privacy level in force, and where logs are looked for."""
    context, paired = asked.context, asked.caller.browser
    locked = context.access.lock(asked.caller, context.door().level)
    unlock = restart = context.restart_command()
    if paired and locked == "read_token":
        unlock = PAIR_AGAIN
    elif locked == "read_token" and not context.access.is_shown:
        unlock = f"{PAIR_AGAIN} --local"
    return Info(
        version=__version__,
        privacy=context.door().level,
        masking=context.door().id,
        demo=context.demo,
        background=not context.access.is_shown,
        prices_date=context.prices_date,
        places=list(await context.sessions.places()),
        config_problem=context.config_problem(),
        storage_problem=context.storage_problem(),
        hide_after=context.settings.board.hide_after,
        search_index=context.settings.search.index,
        lock=Lock(locked, unlock) if locked else None,
        restart=restart,
        paired=paired,
        public_url=context.public_url,
        members=list(await context.sessions.members()),
    )


async def meters(asked: Asked) -> Meters:
    """This machine's CPU, memory and GPUs."""
    return await asked.context.meters.latest()


async def set_board(asked: Asked) -> Done:
    """Saves when finished sessions are hidden. It is the one setting that the read token may change."""
    from tailtower.config.edit import set_value

    await asyncio.to_thread(set_value, ("board", "hide_after"), asked.body.hide_after)
    return Done()


async def issue_code(asked: Asked) -> SignInCode:
    """A code that stands for the caller's token, once."""
    return SignInCode(asked.context.access.issue_code(asked.caller.token))


async def sign_in(asked: Asked) -> SignedIn:
    """Trades the code, given as the bearer, for its token."""
    return SignedIn(asked.caller.token)


async def get_read_token(asked: Asked) -> SignedIn:
    """The read token, which a holder of the control token may store in its place."""
    return SignedIn(asked.context.access.read_token)


async def openapi(asked: Asked) -> object:
    """This description."""
    from tailtower.server.openapi import describe

    return describe(ROUTES)


ROUTES = (
    Route("GET", "/api/info", info, Info),
    *SESSION_ROUTES,
    Route("GET", "/api/meters", meters, Meters),
    Route("POST", "/api/board", set_board, Done, body=BoardBody),
    Route("POST", "/api/sign-in-codes", issue_code, SignInCode, grants=True),
    Route("POST", "/api/sign-in", sign_in, SignedIn, right="sign_in"),
    Route("GET", "/api/read-token", get_read_token, SignedIn, grants=True),
    *PAIRING_ROUTES,
    *SEARCH_ROUTES,
    *CONTROL_ROUTES,
    *CHAT_ROUTES,
    *USAGE_ROUTES,
    Route("GET", "/api/openapi.json", openapi, dict[str, Any], answer="whole"),
)
