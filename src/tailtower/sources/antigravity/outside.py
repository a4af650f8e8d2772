"""What is known of a conversation from outside its transcript: its process, workspace and permission mode."""

import os
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from tailtower.model.events import Tier
from tailtower.model.evidence import Facts, Notes, Signal
from tailtower.model.session import Permission
from tailtower.sources.antigravity import ACP, CLI, product_folder
from tailtower.sources.antigravity.runs import Runs
from tailtower.sources.parsing import Camel, parse, text_at
from tailtower.sources.side_files import Followed, Reread, modified
from tailtower.sources.source import Log

_RISK: list[Tier | None] = [None, "asks", "edits", "bypass"]
# Each key of the editor's settings, with its values' prefix and tiers.
_POLICIES: dict[str, tuple[str, dict[str, Tier]]] = {
    "permissionPreset": ("AGENT_PERMISSION_PRESET_", {"REQUEST_REVIEW": "asks", "AUTO": "edits", "TURBO": "bypass"}),
    "autoExecutionPolicy": ("CASCADE_COMMANDS_AUTO_EXECUTION_", {"OFF": "asks", "AUTO": "edits", "EAGER": "bypass"}),
    "nonWorkspaceFileAccessPolicy": ("AGENT_SETTING_POLICY_", {"ASK": "asks", "DENY": "asks", "ALLOW": "bypass"}),
}


class Typed(Camel):
    """A line of `history.jsonl`, without its text."""

    workspace: str = ""
    conversation_id: str = ""


class Settings(Camel):
    user_settings: dict[str, Any] = {}


_TYPED = msgspec.json.Decoder(Typed)
_SETTINGS = msgspec.json.Decoder(Settings)
_NEWEST = msgspec.json.Decoder(dict[str, str])


class Outside:
    def __init__(self, settings_file: Path | None) -> None:
        """With no `settings_file`, each editor has the one beside its folder."""
        self._settings_file = settings_file
        self._runs = Runs()
        self._history = Followed(dict[str, str], _take_history)
        self._newest = Reread(_workspaces)
        self._settings = Reread(_riskiest)

    def signals(self, cli_folders: Sequence[Path], logs: Mapping[Log, Facts]) -> dict[str, Signal]:
        self._runs.refresh(cli_folders)
        signals = {}
        for log, facts in logs.items():
            served = log.native_id in self._runs.by_conversation and not facts.parent
            signal = self._runs.signal(log.native_id, facts) if served else None
            if signal := signal or (None if log.label == CLI else _probable_wait(facts)):
                signals[log.native_id] = signal
        return signals

    def notes(self, cli_folders: Sequence[Path], logs: Mapping[Log, Facts]) -> dict[str, Notes]:
        self._runs.refresh(cli_folders)
        typed_in = [self._history.get(folder / "history.jsonl") for folder in cli_folders]
        newest_in = [self._newest.get(folder / "cache/last_conversations.json") or {} for folder in cli_folders]
        configured, notes = cache(self._configured), {}
        for log, facts in logs.items():
            run = self._runs.by_conversation.get(log.native_id) or self._runs.by_conversation.get(facts.parent or "")
            cwd = _first(typed_in, log.native_id) or (run and run.workspace) or _first(newest_in, log.native_id)
            if run:
                notes[log.native_id] = Notes(cwd=cwd, model=run.model, permission=run.permission())
            else:
                permission = None if log.label in (CLI, ACP) else configured(product_folder(log.path))
                notes[log.native_id] = Notes(cwd=cwd, permission=permission)
        return notes

    def _configured(self, product: str) -> Permission | None:
        path = self._settings_file or os.path.join(os.path.dirname(product), "config", "config.json")
        permission = self._settings.get(path)
        return permission and replace(permission, as_of=modified(path))


def _probable_wait(facts: Facts) -> Signal | None:
    """The editor logs no waits, but some show in the transcript."""
    signal = Signal(via="log", alive=None, status="waiting", since=facts.written, wait_certainty="probable")
    if ":ask_permission" in facts.hints.get("open", ""):
        return replace(signal, waiting_for="permission", tool="ask_permission")
    return replace(signal, waiting_for="plan") if facts.hints.get("review") else None


def _first(tables: list[dict[str, str]], conversation: str) -> str | None:
    return next((table[conversation] for table in tables if conversation in table), None)


def _take_history(workspaces: dict[str, str], line: bytes) -> None:
    typed = parse(_TYPED, line)
    if typed.conversation_id and typed.workspace:
        workspaces[typed.conversation_id] = typed.workspace


def _workspaces(data: bytes) -> dict[str, str]:
    return {conversation: workspace for workspace, conversation in parse(_NEWEST, data).items()}


def _riskiest(data: bytes) -> Permission | None:
    settings = parse(_SETTINGS, data).user_settings
    found = [
        Permission(value, tiers.get(value), 0, "settings")
        for key, (prefix, tiers) in _POLICIES.items()
        if (value := text_at(settings, key).removeprefix(prefix))
    ]
    return max(found, key=lambda permission: _RISK.index(permission.tier), default=None)
