"""Adds what was found to the user's own set-up. Their values win, and lists are merged."""

import contextlib
import json
import os
from collections.abc import Sequence
from typing import Any

from msgspec import inspect

from tailtower.chat.channels.bridge import projects
from tailtower.config.edit import Appended, leaves, set_values
from tailtower.config.environment import apply_variables
from tailtower.config.file import read_text, table_of
from tailtower.config.folders import config_path, data_dir
from tailtower.config.keys import Key, dotted, resolve
from tailtower.config.values import kind_of
from tailtower.importing.agent_connect import read_agent_connect
from tailtower.importing.agenttail import read_agenttail
from tailtower.importing.findings import Findings, is_merged
from tailtower.importing.report import Report
from tailtower.importing.setups import Setup
from tailtower.model.errors import BadRequestError
from tailtower.store.durable import FILE_NAME, open_durable, scratch_durable
from tailtower.store.marks import Marks


def import_setups(setups: Sequence[Setup], *, dry_run: bool = False) -> Report:
    """Asks nothing. If tailtower's own files cannot be used, it raises before anything is written."""
    found = Findings(report := Report(dry_run))
    for setup in setups:
        if os.path.realpath(config_path()) in map(os.path.realpath, setup.files.values()):
            raise BadRequestError(f"{config_path()} is tailtower's own config, and cannot be {setup.tool}'s too")
        report.sources.append(f"{setup.tool}: {setup.place}")
        (read_agenttail if setup.tool == "agenttail" else read_agent_connect)(setup, found)
    report.found_nothing = not (found.settings or found.nicknames)
    changes, platforms = _new_settings(found), _new_platforms(found)
    has_store = bool(found.nicknames) and (not dry_run or (data_dir() / FILE_NAME).exists())
    with contextlib.closing(open_durable(data_dir()) if has_store else scratch_durable()) as database:
        marks = Marks(database)
        nicknames = _new_nicknames(found, marks)
        if not dry_run:
            if changes:
                set_values(changes)
            for name, options in platforms.items():
                projects.add_platform(name, options)
            marks.name_unnamed(nicknames)
    return report


def _new_settings(found: Findings) -> dict[Key, Any]:
    report, path = found.report, config_path()
    table = table_of(read_text(path) or "", path)
    own = leaves(table)
    # A platform's table switches it on.
    own = {("chat", name, "enabled"): True for name in table.get("chat", {})} | own
    apply_variables(table)
    changes: dict[Key, Any] = {}
    for key, value in _unbundled(found, leaves(table)).items():
        if is_merged(key, value):
            held = set(own.get(key, ()))
            if added := [one for one in value if one not in held]:
                changes[key] = Appended(added)
                report.imported.append(f"{dotted(key)}: {len(added)}" + f", added to your {len(held)}" * bool(held))
        elif key not in own:
            changes[key] = value
            report.imported.append(_shown(key, value))
        elif own[key] != value:
            report.kept.append(_shown(key, own[key]))
    if any(key[0] == "chat" for key in changes):
        report.to_do.append("Stop agent-connect and its cc-connect: two programs cannot share a bot")
        report.to_do.append("To be answered in a group, pair there or list it in the platform's `groups`")
    return changes


def _unbundled(found: Findings, in_force: dict[Key, Any]) -> dict[Key, Any]:
    """The settings, less each bundle of which the user has their own."""
    settings = dict(found.settings)
    for table, deciding, following in found.bundles:
        depth = len(table)
        own = [key for key in in_force if key[:depth] == table and key[depth] in deciding]
        members = [key for key in settings if key[:depth] == table and key[depth] in deciding + following]
        if members and (differing := [key for key in own if in_force[key] != settings.get(key)]):
            names = ", ".join(dict.fromkeys(key[depth] for key in members))
            found.report.kept.append(f"{', '.join(map(dotted, differing))}; so none of the old {names} was taken")
            for key in members:
                del settings[key]
    return settings


def _shown(key: Key, value: Any) -> str:
    is_plain = isinstance(value, int | float) or isinstance(kind_of(resolve(key)[1]), inspect.LiteralType)
    return f"{dotted(key)} = {json.dumps(value)}" if is_plain else dotted(key)


def _new_platforms(found: Findings) -> dict[str, projects.Options]:
    own, new = projects.read_platforms() if found.bridged else {}, {}
    for name, options in found.bridged.items():
        if name not in own:
            new[name] = options
            found.report.imported.append(f"{name}, through cc-connect")
        elif any(own[name].get(key) != value for key, value in options.items()):
            found.report.kept.append(f"{name} in {projects.projects_path().name}")
    return new


def _new_nicknames(found: Findings, marks: Marks) -> dict[str, str]:
    new = {session: name for session, name in found.nicknames.items() if session not in marks.nicknames}
    if new:
        found.report.imported.append(f"nicknames: {len(new)}")
    if kept := sum(marks.nicknames.get(session, name) != name for session, name in found.nicknames.items()):
        found.report.kept.append(f"nicknames: {kept}")
    return new
