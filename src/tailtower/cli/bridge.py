"""The command `bridge`."""

import contextlib
import json as json_text
import re
import sys
from collections.abc import Iterable

from cyclopts import App

from tailtower.app.person import read_secret
from tailtower.chat.channels.bridge import projects
from tailtower.chat.channels.bridge.keys import PLATFORM, PREFIX
from tailtower.cli.terminal import print_json
from tailtower.config.edit import set_value
from tailtower.config.file import BOM, load_config
from tailtower.config.folders import data_dir
from tailtower.config.programs import program_path
from tailtower.config.schema import Chat
from tailtower.config.secrets import SECRET_NAME
from tailtower.model.errors import BadRequestError, NotFoundError
from tailtower.model.plain import plain_line
from tailtower.store.audit import own_account
from tailtower.store.chat import ChatStore
from tailtower.store.durable import open_durable

app = App(name="bridge", help="Reach more chat platforms through cc-connect, which `serve` then runs.")


@app.command
def add(platform: str, /, *options: str, allow: list[str], force: bool = False) -> None:
    """Add a platform, such as: bridge add wecom mode=websocket bot_id=ID bot_secret --allow USER

    Parameters
    ----------
    platform
        As cc-connect names it.
    options
        Its options in cc-connect, as NAME=VALUE. For a secret give only the NAME: the value is asked for, or read
        from a line of stdin.
    allow
        A sender's id on that platform. Repeat it for more.
    force
        Replace the platform if it is there.
    """
    platform, held = platform.lower(), load_config().chat.get("cc_connect", Chat())
    senders = [one.strip().removeprefix(f"{platform}:") for listed in allow for one in listed.split(",") if one.strip()]
    admitted = {"allow_from": ",".join(senders)}
    projects.check_platform(platform, admitted)
    if platform in projects.read_platforms() and not force:
        raise BadRequestError(f"the bridge has {platform} already; add --force to replace it")
    projects.add_platform(platform, {**dict(map(_option, options)), **admitted})
    _set("allow", [*_of_others(held.allow, platform), *(f"{platform}:{sender}" for sender in senders)])
    _set("enabled", True)
    if held.prefix == Chat().prefix:
        set_value(("chat", PLATFORM, "prefix"), PREFIX)
    print(f"Added {platform} to {projects.projects_path()}. It connects when `tailtower serve` next starts.")
    if not program_path("cc-connect"):
        print("cc-connect is not on PATH yet: install it from github.com/chenhg5/cc-connect.")


@app.command
def remove(platform: str, /) -> None:
    """Remove a platform, with its credentials, senders and groups."""
    platform, held, platforms = platform.lower(), load_config().chat.get("cc_connect"), projects.read_platforms()
    if platform not in platforms:
        raise NotFoundError(f"the bridge has no {platform!r}: see `tailtower bridge list`")
    projects.remove_platform(platform)
    if held:
        _set("allow", _of_others(held.allow, platform))
        _set("groups", _of_others(held.groups, platform))
        _set("enabled", held.enabled and len(platforms) > 1)
    with contextlib.closing(open_durable(data_dir())) as database:
        store = ChatStore(database)
        for paired in store.pairings():
            if paired.platform == PLATFORM and paired.sender.startswith(f"{platform}:"):
                store.unpair(f"{PLATFORM}:{paired.sender}", own_account())
    print(f"Removed {platform}")


@app.command(name="list")
def list_platforms(*, json: bool = False) -> None:
    """List the platforms and who may write on each. No option's value is shown.

    Parameters
    ----------
    json
        Print a JSON array.
    """
    allowed = {platform: projects.senders(options) for platform, options in projects.read_platforms().items()}
    if json:
        print_json([{"platform": platform, "allow": senders} for platform, senders in allowed.items()])
        return
    for platform, senders in allowed.items():
        print(plain_line(f"{platform} · {', '.join(senders)}"))
    if not allowed:
        print("No platforms: see `tailtower bridge add --help`.", file=sys.stderr)


def _option(given: str) -> tuple[str, str | bool]:
    name, is_given, value = given.partition("=")
    if not re.fullmatch(r"[a-z][a-z0-9_]*", name) or name == "allow_from":
        raise BadRequestError("an option is NAME=VALUE, or NAME alone for a secret; senders are named with --allow")
    if not is_given:
        value = read_secret(f"{name}: ").removeprefix(BOM).strip()
    elif SECRET_NAME.search(name) and not value.startswith("${"):
        print(f"Other accounts can see a command's arguments. Give just `{name}` to be asked for it.", file=sys.stderr)
    if not value:
        raise BadRequestError(f"no value was given for {name}")
    return name, {"true": True, "false": False}.get(value.lower(), value)


def _of_others(ids: Iterable[str], platform: str) -> list[str]:
    return [one for one in ids if not one.startswith(f"{platform}:")]


def _set(name: str, value: object) -> None:
    set_value(("chat", PLATFORM, name), json_text.dumps(value, ensure_ascii=False))
