"""The hook, by which the prompts of sessions started by hand can be answered."""

from tailtower.config.file import load_config
from tailtower.control.hook.settings import all_settings
from tailtower.doctor.hook import check_hooks
from tailtower.model.language import t
from tailtower.onboarding.screen import Screen, short


def set_hook(screen: Screen) -> None:
    for settings in all_settings():
        label, path = settings.label, short(settings.path)
        screen.say(
            t(
                f"The hook lets you answer {label}'s permission prompts from the page or your phone, in sessions "
                "that you start by hand. The terminal's dialog stays usable.",
                f"装上钩子后，手动启动的 {label} 会话请求权限时，可以在页面或手机上答复。终端里的对话框照常可用。",
            )
        )
        if not load_config().server.allow_control:
            screen.note(t("It does nothing while control is off.", "控制未开启时，钩子不起作用。"))
        if settings.commands():
            screen.done(t(f"It is in `{path}`.", f"已安装在 `{path}`。"))
            if all(finding.level != "problem" for finding in check_hooks().findings):
                continue
            screen.warn(t("That entry no longer works.", "该条目已失效。"))
        screen.will(
            t(
                f"This puts one entry in `{path}`, and keeps yours.",
                f"这一步会在 `{path}` 中写入一个条目，原有内容保留。",
            )
        )
        if screen.agrees(t("Install the hook?", "安装钩子？")):
            settings.install()
            screen.done(
                t("Installed. `tailtower hook remove` takes it out.", "已安装。可用 `tailtower hook remove` 移除。")
            )
