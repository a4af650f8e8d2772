"""cc-connect's projects, with agent-connect's gates. A platform gets tailtower's own channel if there is one."""

import os
import re
from pathlib import PureWindowsPath

from tailtower.chat.channel import ChannelError
from tailtower.chat.channels.bridge.keys import PLATFORM, PREFIX, SHAPES
from tailtower.chat.channels.bridge.projects import PER_USER, check_platform
from tailtower.config.forms import host_of
from tailtower.config.keys import Key
from tailtower.config.schema import LARK
from tailtower.importing.findings import Bundle, Findings
from tailtower.importing.full_access import is_full_access
from tailtower.importing.old import Old
from tailtower.importing.salvage import is_broken

# cc-connect's name for each, and ours.
CREDENTIALS = {
    "dingtalk": {"client_id": "client_id", "client_secret": "client_secret"},
    "feishu": {"app_id": "app_id", "app_secret": "app_secret"},
    "telegram": {"token": "token"},
    "slack": {"bot_token": "token", "app_token": "app_token"},
    "discord": {"token": "token"},
}
CARD = ("card_template_id", "card_template_key")


def read_projects(old: Old, found: Findings) -> None:
    gates, taken = old.table("im").table("platforms"), set[str]()
    # Of two bots on one platform, the one that led to agent-connect wins.
    for project in sorted(old.tables("projects"), key=lambda one: not _leads_to_messenger(one)):
        project.raw("name")
        _agent(project, found)
        for platform in project.tables("platforms"):
            kind, options = platform.text("type").lower(), platform.table("options")
            name = "feishu" if kind == "lark" else kind
            if not kind:
                platform.fault("type", "is missing")
                platform.drop()
            elif not any(options.values.values()) and name in CREDENTIALS:
                continue  # The template's blanks.
            elif name in taken or kind not in SHAPES:
                why = f"a second bot on {name}" if name in taken else "tailtower cannot tell who writes on it"
                found.report.unused.append(f"{platform.at()}: {why}")
                platform.drop()
            else:
                taken.add(name)
                (_own_channel if name in CREDENTIALS else _bridged)(kind, options, gates, found)
    for name in CREDENTIALS:
        if name not in taken and (gate := gates.table(name)).values:
            if gate.items("allowed_sender_ids"):
                _own_channel(name, Old({}, "", found.report), gates, found)
            else:
                found.report.unused.append(f"{gate.at()}: it has neither a bot nor a sender")
                gate.drop()


def _leads_to_messenger(project: Old) -> bool:
    options = project.table("agent").table("options")
    words = [*options.texts("cmd"), *options.texts("command"), *options.texts("args")]
    return any(re.search(r"agent-connect|cc-(connect-)?router", word) for word in words)


def _agent(project: Old, found: Findings) -> None:
    agent = project.table("agent")
    options = agent.table("options")
    if agent.values and not _leads_to_messenger(project):
        rights = ", with full access" if is_full_access(options.text("mode")) else ""
        found.report.unsafe.append(
            f"{agent.at()} took messages straight from chat{rights}; here they pass the gate. Start it with `run`"
        )
        folder = options.text("work_dir")
        if PureWindowsPath(folder).name not in ("", "~") and os.path.isabs(os.path.expanduser(folder)):
            found.offer(("control", "workspaces"), [folder], options.at("work_dir"))
    agent.drop()


def _own_channel(kind: str, options: Old, gates: Old, found: Findings) -> None:
    name = "feishu" if kind == "lark" else kind
    table, gate = ("chat", name), gates.table(kind)
    values = {ours: _written_out(options, theirs) for theirs, ours in CREDENTIALS[name].items()}
    address = (options.text("domain") or (LARK if kind == "lark" else "")) if name == "feishu" else ""
    if address and not host_of(address):
        options.fault("domain", "must start with https:// or http://")
    if options.failed("domain"):  # The secret would go to another host.
        values, address = dict.fromkeys(values, ""), ""
    if missing := [f"chat.{name}.{key}" for key, value in values.items() if not value]:
        found.report.to_do.append(f"To use {name}, it needs {' and '.join(missing)}, and chat.{name}.enabled = true")
    if gate.get("enabled", bool) is False or gate.failed("enabled") or missing:
        found.offer((*table, "enabled"), False, gate.at("enabled"))
    cards = {key: options.text(key) for key in CARD if name == "dingtalk"}
    for key, value in {**values, **cards, "api_url": address}.items():
        found.offer((*table, key), value, options.at())
    found.bundles.append(Bundle(table, (*values, "api_url"), CARD))
    senders = _senders(options, gates, kind, "No sender was imported: admit yourself with `tailtower pair`")
    found.offer((*table, "allow"), senders, gate.at())
    found.offer((*table, "groups"), [one for one in _ids(options, "allow_chat") if one != "*"], options.at())
    _gate(table, gate, gates, gate.text("command_prefix"), found)


def _written_out(options: Old, name: str) -> str:
    """A secret that was kept out of the old file stays out of the new one."""
    if "${" not in (value := options.text(name)):
        return value
    options.fault(name, "comes from a variable: set its TAILTOWER_CHAT_… counterpart")
    return ""


def _bridged(name: str, options: Old, gates: Old, found: Findings) -> None:
    gate, table = gates.table(name), ("chat", PLATFORM)
    senders = _senders(options, gates, name, f"Add {name} with `tailtower bridge add {name} --allow ID`")
    values = {key: options.raw(key) for key in options.values if not is_broken(options.values[key])}
    for key, value in PER_USER.items():
        if values.pop(key, value) != value:
            found.report.unsafe.append(f"{options.at(key)} hid who sent a message")
    values["allow_from"] = ",".join(senders)
    try:
        if gate.get("enabled", bool) is False or gate.failed("enabled"):
            raise ChannelError(f"{name} was switched off, and the bridge has no switch for one platform")
        if any(map(is_broken, options.values.values())):
            raise ChannelError(f"{name} was left out, since not all of its options could be read")
        check_platform(name, values)
    except ChannelError as error:
        found.report.to_do.append(str(error))
        gate.drop()
        return
    found.bridged[name] = values
    found.offer((*table, "allow"), [f"{name}:{sender}" for sender in senders], gate.at())
    _gate(table, gate, gates, gate.text("command_prefix").lstrip("/") or PREFIX, found)


def _senders(options: Old, gates: Old, name: str, remedy: str) -> list[str]:
    """Those who passed both cc-connect's list and agent-connect's."""
    gate = gates.table(name)
    theirs, gated = _ids(options, "allow_from"), _ids(gate, "allowed_sender_ids")
    if (options.failed("allow_from") and not theirs) or (gate.failed("allowed_sender_ids") and not gated):
        gate.report.unsafe.append(f"{name}'s senders, since their list could not be read. {remedy}")
        return []
    if not (lists := [ids for ids in (gated, theirs) if ids and ids != ["*"]]):
        gate.report.unsafe.append(f"{gate.at('allowed_sender_ids')} named nobody, which meant everyone. {remedy}")
        return []
    passing = {one.lower() for one in lists[-1]} - {"*"}
    if not (senders := [one for one in lists[0] if one.lower() in passing]):
        gate.report.to_do.append(f"No sender was on both of {name}'s lists. {remedy}")
    return senders


def _ids(old: Old, name: str) -> list[str]:
    ids = [one.strip() for listed in old.texts(name) for one in listed.split(",") if one.strip()]
    if any("${" in one for one in ids):
        old.fault(name, "has an id that comes from a variable")
    return [one for one in ids if "${" not in one]


def _gate(table: Key, gate: Old, gates: Old, prefix: str, found: Findings) -> None:
    found.offer((*table, "prefix"), prefix, gate.at("command_prefix"))
    found.offer((*table, "quote_reply"), gate.get("quote_reply", bool), gate.at("quote_reply"))
    for name in ("confirm_words", "cancel_words"):
        # agent-connect used DingTalk's words on every platform.
        words = gate.texts(name) or gates.table("dingtalk").texts(name)
        found.offer((*table, name), [word.strip() for word in words if word.strip()], gate.at(name))
