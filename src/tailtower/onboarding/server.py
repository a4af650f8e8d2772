"""A server that runs with the saved settings."""

import time

from tailtower.app.background import ensure_server, watching_server
from tailtower.app.client import Client
from tailtower.app.running import Running, stop
from tailtower.app.start import options_of
from tailtower.autostart import service
from tailtower.config.file import load_config
from tailtower.config.folders import config_path
from tailtower.config.schema import Config
from tailtower.model.chat_page import ChatStatus
from tailtower.model.language import t
from tailtower.onboarding.screen import Screen
from tailtower.server.messages import Info

CONNECT_SECONDS = 10


def run_server(screen: Screen, before: Config) -> None:
    """`before` are the settings that `init` began with."""
    running = watching_server()
    is_current = running is not None and not _is_behind(running, before)
    if running is None:
        screen.will(t("This starts tailtower in the background.", "这一步会在后台启动 tailtower。"))
        if not screen.agrees(t("Start it now?", "现在启动？"), default=True):
            return
    elif not (is_current or _may_restart(screen, running, before)):
        screen.warn(
            t(
                "It keeps its old settings: those that allow more wait for a restart. "
                "Run `tailtower init` again for that.",
                "服务器仍用旧设置：放宽权限的设置要重启后才生效。可再次运行 `tailtower init` 来重启。",
            )
        )
        return
    with screen.busy(t("Waiting for the server", "正在等待服务器")):
        if not (running and is_current):
            running = _start_in_place_of(running)
        _await_links(running)
    screen.done(t(f"It runs with these settings, at `{running.address}`.", f"已按当前设置运行于 `{running.address}`。"))


def _is_behind(running: Running, before: Config) -> bool:
    config = load_config()
    # A server takes a moment to notice an edit, so it is not asked about this run's.
    is_edited = running.started < config_path().stat().st_mtime and config != before
    return (
        is_edited
        or running.options != options_of(config.server)
        or bool(Client(running).get("/api/info", Info).config_problem)
    )


def _may_restart(screen: Screen, running: Running, before: Config) -> bool:
    config, working = load_config(), Client(running).working_children()
    saved, earlier = options_of(config.server), options_of(before.server)
    screen.note(
        t(
            f"The tailtower at `{running.address}` started with other settings.",
            f"`{running.address}` 上的 tailtower 是用其他设置启动的。",
        )
    )
    own = {name: value for name, value in running.options.items() if value not in (saved.get(name), earlier.get(name))}
    for name, value in own.items():
        screen.warn(
            t(
                f"Its {name} would change from `{value}` to `{saved.get(name)}`.",
                f"{name} 会从 `{value}` 变为 `{saved.get(name)}`。",
            )
        )
    if working:
        screen.warn(
            t(
                f"It owns agents that are at work ({working}), and they would end with it.",
                f"它启动的智能体有 {working} 个正在工作，重启会结束它们。",
            )
        )
    screen.will(t("This stops it, and starts it again in the background.", "这一步会停止它，再在后台重新启动。"))
    return screen.agrees(t("Restart it?", "重启？"), default=config != before and not (working or own))


def _start_in_place_of(running: Running | None) -> Running:
    """Through the service if there is one, so that a crash is followed by a new start."""
    found = service.status()
    if running and not (found.state == "running" and found.pid == running.pid):
        stop(running)
    if found.state in ("running", "standing_by") or found.enabled:
        service.restart(force=True).check_started()  # The person has been asked.
    return ensure_server()


def _await_links(running: Running) -> None:
    """So that doctor does not find them still connecting."""
    client, deadline = Client(running), time.monotonic() + CONNECT_SECONDS
    while time.monotonic() < deadline and any(
        link.state == "connecting" for link in client.get("/api/chat", ChatStatus).links
    ):
        time.sleep(0.1)
