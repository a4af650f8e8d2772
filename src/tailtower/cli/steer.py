"""Steering agents. A session in tmux needs no server, and one that a server owns goes through that server."""

import contextlib
import sys
from typing import Annotated

import msgspec
from cyclopts import Parameter
from msgspec.structs import replace

from tailtower.app.client import Client, is_owned_there
from tailtower.app.person import agrees, on_terminal
from tailtower.cli.control_server import (
    controlling_servers,
    how_to_serve,
    server_for_host,
    servers_seeing,
    session_to_steer,
    with_control,
)
from tailtower.cli.local import local_tower
from tailtower.cli.sessions import SessionRef, Words
from tailtower.cli.terminal import print_json
from tailtower.config.file import load_config
from tailtower.config.folders import expanded
from tailtower.control.gate import Gate
from tailtower.model.actions import Action, Ask, End, Launch, Receipt, Resume, Run, Send, Stop, Takeover
from tailtower.model.errors import BadRequestError, ObstacleError, TailtowerError
from tailtower.model.plain import plain, plain_line
from tailtower.model.steering import OBSTACLES, Obstacle
from tailtower.store.audit import own_account

SEND_SECONDS = 10
WAIT_SECONDS = 86400
_HOLDING = "`send --wait` holds a message until it can go"
REMEDIES: dict[Obstacle, str] = {
    "no_terminal": "tailtower takeover {}",
    "not_running": "tailtower takeover {}",
    "still_running": "tailtower takeover {}",
    "busy": "--force",
    "dialog_open": _HOLDING,
    "copy_mode": _HOLDING,
    "draft": _HOLDING,
    "full_access": "--full-access",
}
_NOT_UP = "the agent was started, and was not seen to come up"
BASES = {
    "fork": "{agent} answered from a read-only copy of the session.",
    "excerpt": "Lossy: {agent} answered from an excerpt of the session.",
    "last_reply": "No agent could be consulted read-only ({why}). This is the session's last reply.",
}


async def send(
    ref: SessionRef, text: Words, /, *, wait: bool = False, as_command: bool = False, json: bool = False
) -> None:
    """Send a message. It succeeds only when the agent has taken it.

    Parameters
    ----------
    ref
        A full id, a native id, a nickname or a prefix.
    text
        The message.
    wait
        While a dialog or a turn is in the way, wait for longer than 10 s.
    as_command
        Let a leading ! or / run as the agent's own command.
    json
        Print the receipt as JSON.
    """
    patience = WAIT_SECONDS if wait else SEND_SECONDS
    receipt = await _perform(Send(session=ref, text=text, as_command=as_command, wait=patience))
    if json or receipt.outcome != "held":
        _report(receipt, json, receipt.outcome.capitalize(), "the message was sent once, and is not in the agent's log")
    if receipt.outcome == "held":
        why = OBSTACLES[receipt.obstacle] if receipt.obstacle else "the agent cannot take it now"
        raise TailtowerError(f"not sent: {why}. With --wait, the message is held until it can go")


async def run(
    prompt: Words = "",
    /,
    *,
    workspace: Annotated[str | None, Parameter(name=("--workspace", "-w"))] = None,
    host: str | None = None,
    agent: str | None = None,
    preset: str | None = None,
    model: str | None = None,
    full_access: bool = False,
    json: bool = False,
) -> None:
    """Start an agent in a new tmux session, or with no tmux as one that the server owns.

    Parameters
    ----------
    prompt
        The first message.
    workspace
        The folder to work in. By default, the current one.
    host
        Another machine of the fleet. It needs --workspace: a path there.
    agent
        Which one. By default control.agent, or else the first that is installed.
    preset
        What it may do unasked. By default it asks.
    model
        One of the agent's models.
    full_access
        Confirm a preset that gives full access.
    json
        Print the receipt as JSON.
    """
    if host and host.casefold() == load_config().fleet.name:
        host = None
    if host and not workspace:
        raise BadRequestError(f"name a folder on {host}, such as -w '~/work'")
    folder = workspace if host and workspace else str(expanded(workspace or "").absolute())
    action = Run(agent=agent, host=host, workspace=folder, text=prompt, preset=preset, model=model, confirm=full_access)
    _report(await _perform(action), json, "Started", _NOT_UP)


async def takeover(ref: SessionRef, /, *, force: bool = False, full_access: bool = False, json: bool = False) -> None:
    """End a session's process, and resume the session where it can be steered.

    Parameters
    ----------
    ref
        A full id, a native id, a nickname or a prefix.
    force
        Also in the middle of a turn, which is then lost.
    full_access
        Confirm, for a session that has full access.
    json
        Print the receipt as JSON.
    """
    _report(await _perform(Takeover(session=ref, force=force, confirm=full_access)), json, "Took over", _NOT_UP)


async def resume(ref: SessionRef, text: Words = "", /, *, full_access: bool = False, json: bool = False) -> None:
    """Continue a session that no process runs, as one that the server owns.

    Parameters
    ----------
    ref
        A full id, a native id, a nickname or a prefix.
    text
        A message to send.
    full_access
        Confirm, for a session that has full access.
    json
        Print the receipt as JSON.
    """
    _report(
        await _perform(Resume(session=ref, text=text, confirm=full_access)),
        json,
        "Resumed",
        "the session was resumed, and the message is not in its log",
    )


async def stop(ref: SessionRef, /, *, json: bool = False) -> None:
    """End a session's turn.

    Parameters
    ----------
    ref
        A full id, a native id, a nickname or a prefix.
    json
        Print the receipt as JSON.
    """
    _report(await _perform(Stop(session=ref)), json, "Stopped", "the agent was told to stop, and its turn goes on")


async def end(ref: SessionRef, /, *, json: bool = False) -> None:
    """Close a session's agent. Its log stays.

    Parameters
    ----------
    ref
        A full id, a native id, a nickname or a prefix.
    json
        Print the receipt as JSON.
    """
    _report(await _perform(End(session=ref)), json, "Ended")


async def ask(ref: SessionRef, question: Words, /, *, json: bool = False) -> None:
    """Ask about a session, leaving it and its workspace untouched.

    Parameters
    ----------
    ref
        A full id, a native id, a nickname or a prefix.
    question
        What you want to know.
    json
        Print the receipt as JSON.
    """
    receipt = await _perform(Ask(session=ref, question=question))
    if json:
        print_json(receipt)
    elif answer := receipt.answer:
        print(plain_line(BASES[answer.basis].format(agent=answer.agent, why=answer.why)), file=sys.stderr)
        print(plain(answer.text))


async def _perform(action: Action) -> Receipt:
    try:
        # The same limits as the API's.
        action = msgspec.json.decode(msgspec.json.encode(action), type=Action)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise BadRequestError(f"that text cannot be sent: {error}") from None
    try:
        return await _here_or_there(action)
    except ObstacleError as error:
        if error.obstacle == "full_access" and on_terminal() and agrees("The agent will run anything unasked. Go on?"):
            return await _here_or_there(replace(action, confirm=True))
        if error.obstacle == "not_running" and isinstance(action, Stop | End):
            raise TailtowerError("no process runs this session") from None
        remedy = REMEDIES.get(error.obstacle, "").format(getattr(action, "session", ""))
        raise TailtowerError(f"{error} ({remedy})" if remedy else str(error)) from None


async def _here_or_there(action: Action) -> Receipt:
    config = load_config()
    server: Client | None
    async with local_tower("off", config) as (tower, _):
        session = None if isinstance(action, Launch) else await session_to_steer(tower, action.session, config)
        action = replace(action, session=session.id) if session else action
        if config.fleet.url and (host := action.host if isinstance(action, Launch) else session and session.host):
            server = server_for_host(host)
        elif session and session.owned and not isinstance(action, Ask):
            server = next((one for one, there in servers_seeing(session.id) if is_owned_there(there)), None)
        else:
            async with contextlib.aclosing(Gate(tower, lambda: config, serving=False)) as gate:
                try:
                    return await gate.perform(action, own_account())
                except ObstacleError as error:
                    if error.obstacle != "needs_server":
                        raise
            server = next(iter(controlling_servers()), None)
    if server is None:
        raise TailtowerError(f"this needs a server that can own the session: {how_to_serve()}")
    return with_control(server).post("/api/actions", action, Receipt, None)


def _report(receipt: Receipt, json: bool, done: str, doubt: str = "") -> None:
    """`doubt` says what it means if the receipt is unconfirmed, which is a failure."""
    if json:
        print_json(receipt)
    if receipt.outcome == "unconfirmed":
        raise TailtowerError(f"unconfirmed: {doubt}" + (f" ({receipt.attach})" if receipt.attach else ""))
    if json:
        return
    print(plain_line(f"{done}: {receipt.session}" if receipt.session else done))
    if receipt.attach:
        lead = "It waits for an answer in its terminal" if receipt.outcome == "held" else "To see it"
        lead += ", on its own machine" * ("@" in (receipt.session or ""))
        print(plain_line(f"{lead}: {receipt.attach}"))
