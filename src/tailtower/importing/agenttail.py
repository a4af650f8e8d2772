"""agenttail's four files."""

import glob
import os
import re
from pathlib import Path, PureWindowsPath

from tailtower.importing.findings import Findings
from tailtower.importing.harnesses import read_harnesses
from tailtower.importing.old import Old, read_old
from tailtower.importing.patterns import PatternError, to_re2
from tailtower.importing.setups import Setup
from tailtower.model.names import LONGEST_NICKNAME

_SESSION = re.compile(r"(dsh|claude|antigravity):(\S+)", re.IGNORECASE)
_MASKING = {"roots": ("privateRoots",), "redact": ("literals", "patterns")}


def read_agenttail(setup: Setup, found: Findings) -> None:
    for role, path in setup.files.items():
        if old := read_old(path, found.report):
            if role == "control":
                _workspaces(old, path.parent, found)
                read_harnesses(old, setup, found)
            else:
                {"roots": _roots, "redact": _redact, "nicknames": _nicknames}[role](old, found)
            old.name_the_rest()
        for name in _MASKING.get(role, ()):
            if not old or old.failed(name):
                found.report.unsafe.append(f"{path.name}: {name}: what could not be read is NOT masked here")
    _variables(setup, found)


def _variables(setup: Setup, found: Findings) -> None:
    if setup.variables.get("AGENTTAIL_NO_OPEN") == "1":
        found.offer(("server", "open"), False, "AGENTTAIL_NO_OPEN")
    if setup.variable("STREAM_MODE") == "off":
        found.report.unsafe.append("AGENTTAIL_STREAM_MODE=off showed secrets; --no-stream-mode still masks them here")
    unused = (name for name in ("POLL_MS", "CLAUDE_SESSIONS_DIR", "CONTROL_AUDIT_FILE") if setup.variable(name))
    found.report.unused += [f"AGENTTAIL_{name}" for name in unused]


def _roots(old: Old, found: Findings) -> None:
    for root in old.tables("roots", short="path"):
        path, alias, label = root.text("path"), root.text("as"), root.text("label")
        if not os.path.isabs(os.path.expanduser(path)):
            root.fault("path", "must be an absolute path on this system")
            continue
        name = stem = re.sub(r"[/\\]+", "-", (alias or label or Path(path).name).lower()).strip("-") or "root"
        number = 1
        while found.settings.get(("files", "roots", name), path) != path:
            name = f"{stem}-{(number := number + 1)}"
        found.offer(("files", "roots", name), path, root.at())
    for path in filter(None, map(str.strip, old.texts("privateRoots"))):
        # Another system's path can still turn up in a log.
        if path.startswith(("/", "~")) or PureWindowsPath(path).is_absolute():
            found.offer(("privacy", "private_folders"), [path], old.at("privateRoots"))
        else:
            old.fault("privateRoots", "has a relative path, which depended on where agenttail was started")
    # Only a final star was a wildcard.
    names = [glob.escape(name.removesuffix("*")) + "*" * name.endswith("*") for name in old.texts("ignore") if name]
    found.offer(("files", "ignore"), names, old.at("ignore"))


def _redact(old: Old, found: Findings) -> None:
    found.offer(("privacy", "literals"), [one for one in old.texts("literals") if one.strip()], old.at("literals"))
    for entry in old.tables("patterns", short="regex"):
        try:
            if not (source := entry.get("regex", str)):
                raise PatternError("it has no regex")
            found.offer(("privacy", "patterns"), [to_re2(source, entry.text("flags").lower())], entry.at())
        except PatternError as error:
            found.report.unsafe.append(f"{entry.at()} NO LONGER MASKS: {error}. Rewrite it in privacy.patterns")
            entry.drop()


def _nicknames(old: Old, found: Findings) -> None:
    for key in old.values:
        nickname = " ".join(old.text(key).split())[:LONGEST_NICKNAME].rstrip()
        if not (session := _SESSION.fullmatch(key.strip())) or not key.strip().isprintable():
            old.fault(key, "must be dsh:ID, claude:ID or antigravity:ID")
        elif nickname:
            found.nicknames[f"{session[1].lower()}:{session[2]}"] = nickname


def _workspaces(old: Old, folder: Path, found: Findings) -> None:
    for entry in old.tables("workspaces", short="path"):
        path = entry.text("path")
        if not path or (PureWindowsPath(path).drive and not os.path.isabs(path)):
            entry.fault("path", "must be a path on this system")
        else:
            path = path if path.startswith("~") else os.path.normpath(folder / path)
            found.offer(("control", "workspaces"), [path], entry.at())
    most = old.get("maxSessions", int)
    found.offer(("control", "max_sessions"), most and min(most, 32), old.at("maxSessions"))
