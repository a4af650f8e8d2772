"""cc-connect's config: a project for each platform, with tailtower as its agent and nothing else switched on."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import msgspec
import tomlkit
from tomlkit.exceptions import TOMLKitError

from tailtower.chat.channel import ChannelError
from tailtower.chat.channels.bridge.keys import SHAPES
from tailtower.config.file import BOM, read_text
from tailtower.config.folders import config_dir, data_dir, write_private
from tailtower.config.keys import ConfigError
from tailtower.model.itself import own_command

Options = dict[str, Any]
# Relative to the bridge's folder, since cc-connect binds a socket in it, whose path must be short.
ITS_DATA = "cc-connect"
PER_USER: Options = {"share_session_in_channel": False, "thread_isolation": False, "session_scope": "user"}
_SENDER = re.compile(r"[^\s,*$]+")
_HEADING = "# Written by `tailtower bridge`. `tailtower serve` takes each platform's options from here, and no more.\n"


class _Platform(msgspec.Struct):
    type: str
    options: Options = {}


class _Project(msgspec.Struct):
    platforms: list[_Platform] = []


def projects_path() -> Path:
    return config_dir() / "cc-connect.toml"


def bridge_dir() -> Path:
    return data_dir() / "bridge"


def read_platforms() -> dict[str, Options]:
    found = [platform for project in _read()[1] for platform in project.platforms]
    if len(platforms := {platform.type: platform.options for platform in found}) < len(found):
        raise ChannelError(f"{projects_path()} has a platform twice, so its senders' ids could be confused")
    return platforms


def senders(options: Options) -> list[str]:
    return [one.strip() for one in str(options.get("allow_from", "")).split(",") if one.strip()]


def add_platform(platform: str, options: Options) -> None:
    document, new = _without(platform), _project(platform, options)
    document.setdefault("projects", tomlkit.aot()).append(new)
    write_private(projects_path(), document.as_string().encode())


def remove_platform(platform: str) -> None:
    write_private(projects_path(), _without(platform).as_string().encode())


def config_to_run(platforms: Mapping[str, Options]) -> str:
    if not platforms:
        raise ChannelError("the bridge has no platform: see `tailtower bridge add --help`")
    projects = [_project(platform, options) for platform, options in platforms.items()]
    own = {"data_dir": ITS_DATA, "log": {"level": "warn"}, "stream_preview": {"enabled": False}}
    return tomlkit.dumps({**own, "projects": projects})


def check_platform(platform: str, options: Options) -> None:
    if platform not in SHAPES:
        raise ChannelError(f"the bridge cannot tell who writes on {platform!r}. It can on {', '.join(SHAPES)}")
    if not (allowed := senders(options)) or not all(map(_SENDER.fullmatch, allowed)):
        raise ChannelError(f"{platform} needs the id of each sender to allow, or cc-connect would admit everyone")
    for name, value in PER_USER.items():
        if options.get(name, value) != value:
            raise ChannelError(f"{platform}: with {name} set, nothing tells who sent a message")


def _project(platform: str, options: Options) -> dict[str, Any]:
    check_platform(platform, options)
    agent = {"cmd": own_command("acp"), "work_dir": str(bridge_dir())}
    return {
        "name": platform,
        "disabled_commands": ["*"],
        "inject_sender": True,
        "reply_footer": False,
        "show_context_indicator": False,
        "reset_on_idle_mins": 0,
        "agent": {"type": "acp", "options": {**agent, "display_name": "tailtower"}},
        "platforms": [{"type": platform, "options": {**options, **PER_USER, "allow_from": ",".join(senders(options))}}],
    }


def _read() -> tuple[tomlkit.TOMLDocument, list[_Project]]:
    path = projects_path()
    try:
        document = tomlkit.parse((read_text(path) or _HEADING).removeprefix(BOM))
        return document, msgspec.convert(document.unwrap().get("projects", []), list[_Project])
    except TOMLKitError as error:  # Its text can quote a secret.
        raise ChannelError(f"{path} is not valid TOML, at line {getattr(error, 'line', '?')}") from None
    except ConfigError as error:
        raise ChannelError(str(error)) from None
    except msgspec.ValidationError as error:
        raise ChannelError(f"{path}, in projects: {error}") from None


def _without(platform: str) -> Any:
    document: Any
    document, projects = _read()
    for at, project in reversed(list(enumerate(projects))):
        if platform in (types := [one.type for one in project.platforms]):
            if len(types) == 1:
                del document["projects"][at]
            else:
                del document["projects"][at]["platforms"][types.index(platform)]
    return document
