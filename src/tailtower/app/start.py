"""A server's start. The port is taken and the address printed before anything heavy is loaded."""

import gc
import os
import sys
from collections.abc import Callable, Mapping
from typing import Any

import msgspec

from tailtower import __version__
from tailtower.app.port import take_port
from tailtower.app.running import Running, announced, find_running
from tailtower.config.folders import config_path
from tailtower.config.live import LiveConfig
from tailtower.config.public_url import IN_CLEAR, SAME, travels_in_clear
from tailtower.config.schema import Server
from tailtower.model.errors import TailtowerError
from tailtower.server.access import Access, read_token
from tailtower.server.doors import Doors


def start(
    flags: Mapping[str, Any], *, replace: bool, demo: bool, announce: Callable[[Running], None] | None = None
) -> None:
    """`flags` are the `[server]` keys given on the command line. With `announce`, no token is printed."""
    config = LiveConfig()
    if flags.get("public_url") == SAME:
        flags = {**flags, "public_url": _public_url_on(flags.get("port", config.current.server.port))}
    settings = msgspec.structs.replace(config.current.server, **flags)
    options = options_of(settings, demo)
    access = Access(read_token(), settings.allow_control, is_shown=not announce)
    listener = take_port(settings.port, options, replace)
    if listener is None:
        return
    running = Running(pid=os.getpid(), port=listener.getsockname()[1], options=options, background=bool(announce))
    with listener, announced(running):
        if announce:
            announce(running)
        else:
            print(f"{running.address}/#token={access.best_token}", flush=True)
        if sys.stderr.isatty():
            print(
                f"Watching{' made-up agents' * demo} at privacy level {settings.level}. Ctrl+C stops.", file=sys.stderr
            )
            if not (demo or config_path().exists()):
                print("To get a message on your phone when an agent needs you: tailtower init", file=sys.stderr)
        if settings.public_url and travels_in_clear(settings.public_url):
            print(f"tailtower: {IN_CLEAR}", file=sys.stderr)
        if config.current.hud.with_serve and not demo:
            from tailtower.app.background import start_hud

            start_hud(running.port)
        gc.disable()  # Until the server is up: loading makes little garbage, and collecting would slow it.
        door = Doors(config, flags, access.tokens)
        door().prime()
        from tailtower.app.service import run

        browser_address = f"{running.address}/#code={access.issue_code(access.best_token)}" if settings.open else None
        run(listener, access, door, config, flags, demo, browser_address)


def _public_url_on(port: int) -> str:
    running = find_running(port) if port else None
    if running is None or running.public_url is None:
        raise TailtowerError(f"no tailtower with a public URL runs on port {port}: give --public-url the address")
    return running.public_url


def options_of(settings: Server, demo: bool = False) -> dict[str, str]:
    """As a run file has them."""
    switch = {True: "on", False: "off"}
    return {
        "privacy": settings.level,
        "control": switch[settings.allow_control],
        "public URL": settings.public_url or "none",
        "demo": switch[demo],
        "version": __version__,
    }
