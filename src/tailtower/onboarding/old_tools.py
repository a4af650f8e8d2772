"""Bringing over the set-up of agenttail or agent-connect."""

from collections.abc import Sequence

from tailtower.importing.setups import Setup
from tailtower.model.language import t
from tailtower.onboarding.screen import Screen


def offer_import(screen: Screen, setups: Sequence[Setup]) -> None:
    from tailtower.importing.merge import import_setups

    preview = import_setups(setups, dry_run=True)
    if not (preview.imported or preview.unreadable):
        tools = ", ".join(setup.tool for setup in setups)
        screen.done(t(f"{tools}: nothing new to import.", f"{tools}：没有可导入的新设置。"))
        if preview.unsafe:
            screen.note(
                t(
                    "`tailtower config import --dry-run` lists what is left behind.",
                    "未导入的内容见 `tailtower config import --dry-run`。",
                )
            )
        return
    for heading, lines in preview.sections().items():
        screen.say(f"`{heading}`")
        screen.rows((["·", line] for line in lines), indent=4)
    if not preview.imported:
        return
    screen.will(
        t(
            "This adds those to your settings. Your own values win, and the old files stay as they are.",
            "这一步会把以上内容加入设置。你已有的值优先，旧文件保持不变。",
        )
    )
    if screen.agrees(t("Import them?", "导入？")):
        import_setups(setups)
        screen.done(t("Imported.", "已导入。"))
