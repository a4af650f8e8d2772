"""The config file, tmux and the port."""

import shutil
import socket
import sys

from tailtower.app.running import find_running
from tailtower.config.file import ConfigError, load_config
from tailtower.config.folders import config_path
from tailtower.config.schema import Config
from tailtower.doctor.findings import Finding, Section, ok
from tailtower.tower.catalog import check_names


def check_config() -> tuple[Config, Section]:
    """With a broken file, the other checks go on under the defaults."""
    try:
        config = load_config()
        check_names(config.sources)
    except ConfigError as error:
        remedy = "Mend the file, or use `tailtower config set` or `remove`. The other checks used the defaults."
        return Config(), Section("Config", [Finding("problem", str(error), remedy)])
    state = "valid" if config_path().exists() else "not there, so the defaults apply"
    return config, Section("Config", [ok(f"{config_path()}: {state}"), ok(f"Privacy level: {config.server.level}")])


def check_tmux() -> Section:
    if found := shutil.which("tmux"):
        return Section("tmux", [ok(found)])
    if sys.platform == "win32":
        return Section("tmux", [ok("Not on this system")])
    remedy = "Install tmux and run such agents inside it."
    return Section(
        "tmux", [Finding("warning", "Not on PATH: some agents show a wait only in their pane's title", remedy)]
    )


def check_port(port: int) -> Section:
    if port and (running := find_running(port)):
        return Section("Port", [ok(f"{port}: your tailtower has it (pid {running.pid})")])
    try:
        socket.create_server(("127.0.0.1", port)).close()
    except OSError as error:
        remedy = "Stop the program that has it, or `tailtower config set server.port N`."
        return Section("Port", [Finding("problem", f"{port}: {str(error.strerror).partition(' (')[0]}", remedy)])
    return Section("Port", [ok(f"{port}: free")])
