"""agent-connect's config.toml."""

import ipaddress

from tailtower.config.forms import host_of
from tailtower.importing.findings import Bundle, Findings
from tailtower.importing.old import Old, read_old
from tailtower.importing.platforms import read_projects
from tailtower.importing.setups import Setup

_SWITCHES = {
    "enabled": "enabled",
    "on_needs_confirm": "needs_you",
    "on_task_done": "finished",
    "monitor_only": "desktop_apps",
}


def read_agent_connect(setup: Setup, found: Findings) -> None:
    if old := read_old(setup.files["config"], found.report, is_toml=True):
        _web(old.table("web"), found)
        _messenger(old.table("messenger"), found)
        _notify(old.table("notify"), found)
        _filter(old.table("filter"), found)
        read_projects(old, found)
        old.name_the_rest()
    # Its "qwen" is the QwenWork app, whose logs are Qoder's.
    for name in ("QODERWORK_CONFIG_DIR", "QWEN_CONFIG_DIR"):
        if folder := setup.variables.get(name):
            found.offer(("sources", "qoder", "folders"), [folder], name)


def _web(old: Old, found: Findings) -> None:
    found.offer(("server", "port"), old.get("port", int), old.at("port"))
    if not _is_loopback(old.text("host") or "localhost"):
        found.report.unsafe.append(
            f"{old.at('host')} opened the console to the network; tailtower listens on 127.0.0.1 only. "
            "For a phone, use a tunnel and server.public_url"
        )


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def _messenger(old: Old, found: Findings) -> None:
    table = ("messenger",)
    found.offer((*table, "language"), old.text("reply_language"), old.at("reply_language"))
    values = {name: old.text(name) for name in ("provider", "base_url", "api_key", "model", "auth_style")}
    if values["base_url"] and not host_of(values["base_url"]):
        old.fault("base_url", "must start with https:// or http://")
    if not (values["api_key"] or values["base_url"] or old.failed("api_key", "base_url")):
        if old.values:
            found.report.to_do.append("The messenger had no key in the file: set messenger.model and messenger.api_key")
        return
    provider = values.pop("provider") or "openai-compatible"
    if old.failed("provider", "base_url") or not found.offer((*table, "provider"), provider, old.at("provider")):
        found.report.unsafe.append(f"{old.at('api_key')} and the model: the key could go to the wrong address")
        return
    values["model"] = values["model"] or ("" if old.failed("model") else "gpt-4o-mini")
    for name, value in values.items():
        found.offer((*table, name), value, old.at(name))
    found.bundles.append(Bundle(table, ("provider", "base_url", "api_key"), ("model", "auth_style")))
    if not values["api_key"]:
        found.report.to_do.append("Set messenger.api_key if the model needs one: no vendor's variable is read for it")


def _notify(old: Old, found: Findings) -> None:
    for theirs, ours in _SWITCHES.items():
        found.offer(("notify", ours), old.get(theirs, bool), old.at(theirs))
    cooldown = old.get("cooldown_ms", float)
    found.offer(("notify", "cooldown_seconds"), cooldown and cooldown / 1000, old.at("cooldown_ms"))
    if old.text("scope").lower() not in ("", "all"):
        found.report.unused.append(f"{old.at('scope')}: every session notifies; silence one with `mute ID` in chat")


def _filter(old: Old, found: Findings) -> None:
    if (days := old.get("window_days", float)) is None:
        return
    choice = next((f"{most}d" for most in (1, 3, 7) if 0 < days <= most), "never")
    found.offer(("board", "hide_after"), choice, old.at("window_days"))
    if days not in (0, 1, 3, 7):
        found.report.unused.append(f"{old.at('window_days')} = {days:g}: the next longer choice is {choice}")
