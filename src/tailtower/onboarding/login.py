"""Starting at login."""

from pathlib import Path

from tailtower.autostart import service
from tailtower.model.errors import TailtowerError
from tailtower.model.language import t
from tailtower.onboarding.screen import Screen, short


def set_login(screen: Screen) -> None:
    found = service.status()
    if found.installed and found.enabled and not found.problem:
        screen.done(
            t(
                "It starts at each login. `tailtower service remove` ends that.",
                "已设为登录时启动。可用 `tailtower service remove` 取消。",
            )
        )
        return
    try:
        plan = service.plan()
    except TailtowerError as error:
        screen.note(t(f"Not possible here: {error}.", f"此处无法设置：{error}。"))
        return
    screen.say(
        t(
            "tailtower can start at each login, and again after a crash.",
            "tailtower 可以在每次登录时启动，崩溃后自动重启。",
        )
    )
    if found.problem:
        screen.warn(found.problem)
    if plan.changes:
        unit = short(Path(found.unit))
        screen.will(
            t(
                f"This writes `{unit}` ({found.manager}), saves this shell's PATH for it, and starts it.",
                f"这一步会写入 `{unit}`（{found.manager}），为它保存当前 shell 的 PATH，并立即启动。",
            )
        )
    for note in plan.notes:
        screen.note(note)
    if screen.agrees(t("Start at login?", "登录时启动？")):
        with screen.busy(t("Installing", "正在安装")):
            found = service.install()
        found.check_started()
        screen.done(t("It starts at each login.", "已设为登录时启动。"))
