"""The steps, in their order. One that fails says why, and the rest go on."""

import logging
from collections.abc import Callable
from pathlib import Path

from tailtower.config.edit import write_default
from tailtower.config.file import load_config
from tailtower.config.folders import config_path
from tailtower.importing.setups import find_setups
from tailtower.model.errors import TailtowerError
from tailtower.model.language import t
from tailtower.onboarding.agents import show_agents
from tailtower.onboarding.browser import pair_browser
from tailtower.onboarding.channel import set_channel
from tailtower.onboarding.control import set_control
from tailtower.onboarding.ending import Doctor, send_test, show_doctor, take_leave
from tailtower.onboarding.hook import set_hook
from tailtower.onboarding.login import set_login
from tailtower.onboarding.messenger import set_messenger
from tailtower.onboarding.old_tools import offer_import
from tailtower.onboarding.privacy import set_privacy
from tailtower.onboarding.saving import check_file, offer_fresh_start
from tailtower.onboarding.screen import Screen, short
from tailtower.onboarding.server import run_server


def walk_through(doctor: Doctor, *, force: bool) -> None:
    logging.disable(logging.WARNING)  # The steps and doctor say the same, in its place.
    screen = Screen()
    try:
        _open(screen, force)
        _walk(screen, doctor)
    except (KeyboardInterrupt, EOFError):
        screen.gap()
        screen.gap()
        screen.say(
            t(
                "Stopped. What has a ✓ is saved. Run `tailtower init` again for the rest.",
                "已停止。带 ✓ 的设置已保存，再次运行 `tailtower init` 即可继续。",
            )
        )
        raise KeyboardInterrupt from None


def _open(screen: Screen, force: bool) -> None:
    if not force:
        check_file()
    path = config_path()
    screen.heading(t("Set up tailtower", "设置 tailtower"))
    screen.say(
        t(
            f"Enter skips a step or keeps what is set, and Ctrl+C stops at any point. Settings go to `{short(path)}`.",
            f"回车表示跳过或保持现状，随时可按 Ctrl+C 退出。设置保存在 `{short(path)}`。",
        )
    )
    if force and path.exists():
        offer_fresh_start(screen)
    check_file()
    if not path.exists():
        write_default(force=False)


def _walk(screen: Screen, doctor: Doctor) -> None:
    before, used, setups = load_config(), list[Path](), find_setups()
    importing = {t("Your old set-up", "旧工具的设置"): lambda screen: offer_import(screen, setups)}
    steps: dict[str, Callable[[Screen], None]] = {
        t("Your agents", "你的智能体"): lambda screen: used.extend(show_agents(screen)),
        **(importing if setups else {}),
        t("Control", "控制"): lambda screen: set_control(screen, used),
        t("Privacy", "隐私"): set_privacy,
        t("Hook", "钩子"): set_hook,
        t("Chat", "聊天"): set_channel,
        t("Messenger", "信使"): set_messenger,
        t("Start at login", "登录时启动"): set_login,
        t("Server", "服务器"): lambda screen: run_server(screen, before),
        t("This browser", "本机浏览器"): pair_browser,
        t("Test message", "测试消息"): send_test,
        t("Doctor", "检查"): lambda screen: show_doctor(screen, doctor),
    }
    for number, (title, step) in enumerate(steps.items(), 1):
        screen.heading(title, f"{number}/{len(steps)}")
        try:
            step(screen)
        except (TailtowerError, OSError) as error:
            screen.fail(str(error))
    take_leave(screen)
