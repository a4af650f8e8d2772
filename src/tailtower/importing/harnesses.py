"""agenttail's harnesses, which are `[agents]` here."""

import os
import re
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from tailtower.config.keys import Key
from tailtower.importing.findings import Bundle, Findings
from tailtower.importing.full_access import is_full_access, without_full_access
from tailtower.importing.old import Old
from tailtower.importing.setups import Setup
from tailtower.sources.dsh.acp import RECIPE as DSH

MOST = 16
_NAME = re.compile(r"[A-Za-z0-9][\w.-]{0,63}", re.ASCII)
# A preset of one of these names would replace the one that a known agent starts with.
_BUILT_IN_DEFAULTS = ("default", "read-only", "ask")


class _Keys(NamedTuple):
    """What a harness's file calls these."""

    command: str = "command"
    args: str = "args"
    profile: str = "profile"
    home: str = "home"


_OLD_FORM = _Keys("dshCommand", "dshArgs", "dshProfile", "dshHome")


def read_harnesses(control: Old, setup: Setup, found: Findings) -> None:
    if control.raw("harnesses") is None:
        _harness("dsh", control, _OLD_FORM, setup, found)
        return
    harnesses = control.table("harnesses")
    for number, name in enumerate(harnesses.values):
        old = harnesses.table(name)
        if number >= MOST or not _NAME.fullmatch(name):
            harnesses.fault(name, f"needs a name of letters, digits, _ and -, and a place among the first {MOST}")
            old.drop()
        elif not harnesses.failed(name):
            _harness(name.lower(), old, _Keys(), setup, found)
    if usual := control.text("defaultHarness").lower():
        if any(bundle.table == ("agents", usual) for bundle in found.bundles):
            found.offer(("control", "agent"), usual, control.at("defaultHarness"))
        else:
            control.fault("defaultHarness", "names no agent that was imported")


def _harness(name: str, old: Old, keys: _Keys, setup: Setup, found: Findings) -> None:
    def placed(path: str) -> str:
        return path if not path or path.startswith("~") else os.path.normpath(setup.files["control"].parent / path)

    program, arguments = old.text(keys.command), old.texts(keys.args)
    profile, home = old.text(keys.profile), old.text(keys.home)
    table, patch, kind = ("agents", name), old.text("patch"), old.text("kind").lower()
    is_dsh = kind == "dsh" or (kind != "acp" and name == "dsh")
    if old.failed(keys.command, keys.args) or not (program or is_dsh):
        found.report.unreadable.append(f"{old.at()}: the agent {name} has no whole command, and was left out")
        old.drop()
        return
    program = placed(program) if re.search(r"[/\\]", program) else program
    if is_dsh:
        program = program or setup.variables.get("AGENTTAIL_DSH_BIN") or "dsh"
        arguments = arguments or _arguments_in_variable(setup, found)
    if (safe := without_full_access(arguments)) != arguments:
        found.report.unsafe.append(f"{old.at(keys.args)}: an argument gave every session full access")
    command, values = [program, *safe], {"label": old.text("label"), "pass_env": old.texts("envPass")}
    environment = _environment(old)
    is_known_dsh = is_dsh and "dsh" in (name, Path(program).stem)
    if is_known_dsh:
        values |= {"profile": profile, "patch": placed(patch), "home": placed(home)}
        command = [] if command == ["dsh"] and name == "dsh" else [*command, *DSH.command[1:]]
    elif is_dsh:
        command += ["--profile", profile or "acp", *(["--patch", placed(patch)] if patch else [])]
        environment = {**DSH.presets[0].variables, **environment, **({"DSH_HOME": placed(home)} if home else {})}
    if is_dsh:
        found.report.unsafe.append(
            f"agenttail gave {name} all of its environment; name other providers' keys in agents.{name}.pass_env"
        )
    for key, value in {**values, "command": command}.items():
        found.offer((*table, key), value, old.at())
    for variable, value in environment.items():
        if is_full_access(value):
            found.report.unsafe.append(f"{old.table('env').at(variable)} gave every session full access")
        else:
            found.settings[*table, "env", variable] = value
    _presets(table, old, [one.id for one in DSH.presets if one.tier != "bypass"] if is_known_dsh else [], found)
    found.bundles.append(Bundle(table, ("command", "env"), ("presets", "preset", "profile", "patch")))


def _arguments_in_variable(setup: Setup, found: Findings) -> list[str]:
    try:
        return msgspec.json.decode(setup.variables.get("AGENTTAIL_DSH_ARGS") or "[]", type=list[str])
    except (msgspec.DecodeError, UnicodeError):
        found.report.unreadable.append("AGENTTAIL_DSH_ARGS must be a JSON list of texts")
        return []


def _environment(old: Old) -> dict[str, str]:
    table = old.table("env")
    for name in table.values:
        if not re.fullmatch(r"[A-Za-z_][\w()]*", name, re.ASCII):
            table.raw(name)
            table.fault(name, "is not a variable's name")
    values = {name: table.get(name, str) for name in table.values if not table.failed(name)}
    return {name: value for name, value in values.items() if value is not None}


def _presets(table: Key, old: Old, built_in: list[str], found: Findings) -> None:
    presets = dict(filter(None, map(_preset, list(old.tables("presets"))[:MOST])))
    safe = [name for name, preset in presets.items() if not preset.get("tier")]
    wanted = old.text("defaultPreset").lower()
    if wanted in presets.keys() - safe or (wanted not in presets and is_full_access(wanted)):
        found.report.unsafe.append(f"{old.at('defaultPreset')} gave new sessions full access by default")
    elif wanted and wanted not in safe + built_in:
        old.fault("defaultPreset", "names no preset that was imported")
    found.offer((*table, "preset"), wanted if wanted in safe + built_in else next(iter(safe), None), old.at())
    for name, preset in presets.items():
        if name not in safe and (name in _BUILT_IN_DEFAULTS or not safe + built_in):
            found.report.unsafe.append(f"{old.at('presets')}: {name} has full access, and would be the default here")
            continue
        for variable, value in preset.pop("env").items():
            found.settings[*table, "presets", name, "env", variable] = value
        for key, value in preset.items():
            found.offer((*table, "presets", name, key), value, old.at("presets"))


def _preset(old: Old) -> tuple[str, dict[str, Any]] | None:
    name, mode, option, environment = old.text("id").lower(), old.text("mode"), old.table("config"), _environment(old)
    if option.text("configId") == "mode":
        mode = mode or option.text("value")
    elif option.values:  # Without its option, it would not do what its name says.
        old.report.unused.append(f"{old.at()}: a preset that sets an option other than the mode")
        old.drop()
        return None
    is_dangerous = old.get("danger", bool) or any(map(is_full_access, [name, mode, *environment.values()]))
    if not _NAME.fullmatch(name) or old.failed("danger", "mode", "env", "config"):
        old.report.unreadable.append(f"{old.at()} has no usable id, or is not whole, and was left out")
        old.drop()
        return None
    tier = "bypass" if is_dangerous else None
    return name, {"label": old.text("label") or name, "mode": mode, "tier": tier, "env": environment}
