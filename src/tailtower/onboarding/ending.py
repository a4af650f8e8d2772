"""The proof that it works: a message in the chat, and doctor's findings."""

import asyncio
from collections.abc import Callable, Coroutine

from tailtower.app.background import watching_server
from tailtower.config.file import load_config
from tailtower.doctor.findings import Section
from tailtower.model.errors import TailtowerError
from tailtower.model.language import t
from tailtower.onboarding.platforms import platforms
from tailtower.onboarding.screen import Screen

Doctor = Callable[[], Coroutine[None, None, list[Section]]]


def send_test(screen: Screen) -> None:
    config, rooms = load_config(), {}
    if config.chat:
        from tailtower.onboarding import bot

        # The bridge has no way out but through the server's cc-connect.
        rooms = {name: room for name, room in bot.targets(config).items() if name in platforms()}
    if not rooms:
        screen.note(t("No chat is paired, so there is nowhere to send one.", "没有已配对的聊天，无处可发。"))
    for name, room in rooms.items():
        label = platforms()[name].label
        if not screen.agrees(t(f"Send a test message to {label}?", f"向 {label} 发送测试消息？"), default=True):
            continue
        try:
            with screen.busy(t("Sending", "正在发送")):
                asyncio.run(bot.send_trial(name, config.chat[name], room))
        except TailtowerError as error:
            screen.fail(f"{label}: {error}")
        else:
            screen.done(t("Sent. Look at your phone.", "已发送，请查看手机。"))


def show_doctor(screen: Screen, doctor: Doctor) -> None:
    """Only what needs attention is spelled out."""
    with screen.busy(t("Checking everything", "正在全面检查")):
        findings = [(section.name, finding) for section in asyncio.run(doctor()) for finding in section.findings]
    passed = sum(finding.level == "ok" for _, finding in findings)
    screen.done(
        t(f"{passed} checks pass. `tailtower doctor` lists them.", f"{passed} 项检查通过，详见 `tailtower doctor`。")
    )
    for name, finding in findings:
        if finding.level != "ok":
            tell = screen.fail if finding.level == "problem" else screen.warn
            tell(f"{name}: {finding.text}\n{finding.remedy or ''}".strip())


def take_leave(screen: Screen) -> None:
    running = watching_server()
    screen.gap()
    if running:
        screen.say(t(f"tailtower runs at `{running.address}`.", f"tailtower 正运行于 `{running.address}`。"))
        first = ["`tailtower open`", t("opens the page, signed in", "打开页面并登录")]
    else:
        screen.warn(t("No server is running, so nothing will notify you.", "服务器未运行，不会有任何通知。"))
        first = ["`tailtower start`", t("starts one in the background", "在后台启动")]
    screen.rows([first, ["`tailtower init`", t("changes any of this", "随时修改以上设置")]], gap=3, indent=4)
    screen.gap()
