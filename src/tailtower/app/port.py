"""Taking the port, and what to do when it is taken."""

import errno
import socket
from collections.abc import Mapping

from tailtower.app.browser import open_browser
from tailtower.app.person import agrees, answer_to, on_terminal
from tailtower.app.running import Running, find_running, stop
from tailtower.model.errors import TailtowerError


def take_port(port: int, options: Mapping[str, str], replace: bool) -> socket.socket | None:
    """None if the person chose to keep the tailtower that has it."""
    try:
        return _listen(port)
    except OSError as error:
        if error.errno != errno.EADDRINUSE:
            raise TailtowerError(f"cannot listen on port {port}: {error.strerror}") from None
    running = find_running(port)
    if running is None:
        raise TailtowerError(f"port {port} is in use by another program: choose another with --port")
    from tailtower.app.client import Client

    choice = "r" if replace else _ask(running, options)
    if choice == "r":
        if running.allows_control:
            _warn_of_children(Client(running).working_children())
        stop(running)
        return _listen(port)
    if choice == "o" and not open_browser(address := Client(running).sign_in_address()):
        print(address)
    return None


def _warn_of_children(working: int) -> None:
    warning = f"the running tailtower owns agents that are at work ({working}), and they would end with it"
    if working and not (on_terminal() and agrees(f"{warning.capitalize()}. Go on?")):
        raise TailtowerError(f"{warning}: stop them first")


def _listen(port: int) -> socket.socket:
    listener = socket.create_server(("127.0.0.1", port), backlog=512)
    # Connections inherit it. asyncio would set it only if the socket named its protocol, which this one does not.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _ask(running: Running, options: Mapping[str, str]) -> str:
    theirs = running.options
    differences = [
        f"{name} {theirs.get(name, 'none')}, not {value}"
        for name, value in options.items()
        if theirs.get(name, "none") != value
    ]
    situation = f"tailtower is already on port {running.port}, with {'; '.join(differences) or 'the same options'}"
    usual, choices = "o", "[O]pen it, [r]eplace it"
    # Whoever has tried the demo and now asks for their own agents does not want the demo again.
    if running.is_demo and options["demo"] != "on":
        situation = f"tailtower is already on port {running.port}, showing the demo's made-up agents"
        usual, choices = "r", "[R]eplace it, [o]pen it"
    if not on_terminal():
        raise TailtowerError(f"your {situation}: open it with `tailtower open`, or replace it with --replace")
    typed = answer_to(f"Your {situation}.\n{choices}, or [q]uit? ")
    return "q" if typed is None else typed[:1] or usual
