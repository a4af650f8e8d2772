"""Whether agents may be steered, and the folders that they may be started in."""

import os
import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from tailtower.config.edit import Appended
from tailtower.config.file import load_config
from tailtower.control.workspaces import seems_allowed
from tailtower.model.errors import BadRequestError
from tailtower.model.language import t
from tailtower.onboarding.agents import holds_home
from tailtower.onboarding.saving import announce, save
from tailtower.onboarding.screen import Screen, folded, short

SUGGESTED = 6


def set_control(screen: Screen, used: Sequence[Path]) -> None:
    screen.say(
        t(
            "With control you can approve requests, send messages and start agents from the page and from chat. "
            "Without it, tailtower only reads.",
            "开启控制后，可以在页面和聊天里批准请求、发送消息、启动智能体。不开启则只读。",
        )
    )
    is_on = load_config().server.allow_control
    screen.note(t("Control is on.", "控制已开启。") if is_on else t("Control is off.", "控制未开启。"))
    announce(screen, "server.allow_control", "control.workspaces")
    question = t("Keep control on?", "保持开启？") if is_on else t("Allow control?", "开启控制？")
    save(screen, {("server", "allow_control"): screen.agrees(question, is_on)})
    if load_config().server.allow_control:
        _add_folders(screen, used)


def _add_folders(screen: Screen, used: Sequence[Path]) -> None:
    held = load_config().control.workspaces
    screen.gap()
    screen.say(
        t(
            "Agents can be started only in the folders that you allow, and below them.",
            "只能在你允许的文件夹及其子文件夹中启动智能体。",
        )
    )
    for name in held:
        screen.note(t(f"Allowed: `{name}`", f"已允许：`{name}`"))
    if suggested := [folder for folder in used if not seems_allowed(str(folder), held)][:SUGGESTED]:
        screen.say(t("Your agents work in these:", "你的智能体常在这些文件夹工作："))
        screen.numbered([short(folder)] for folder in suggested)
    kinds = t("numbers or a path", "编号或路径") if suggested else t("a path", "路径")
    hint = t(f"{kinds}; Enter goes on", f"{kinds}，回车继续")
    while chosen := screen.ask(t("Add a folder", "添加文件夹"), partial(folders_named, suggested=suggested), hint):
        if any(map(holds_home, chosen)) and not screen.agrees(
            t("That takes in your whole home folder. Allow it?", "这会包含整个主目录。确定允许？")
        ):
            continue
        held = load_config().control.workspaces
        if added := [short(folder) for folder in chosen if not seems_allowed(str(folder), held)]:
            save(screen, {("control", "workspaces"): Appended(added)})
        else:
            screen.note(t("That is allowed already.", "已经允许。"))


def folders_named(typed: str, suggested: Sequence[Path]) -> list[Path]:
    if not typed:
        return []
    if suggested and re.fullmatch(r"[0-9,、 ]+", folded(typed)):
        by_number = {str(number): folder for number, folder in enumerate(suggested, 1)}
        numbers = re.findall(r"\d+", folded(typed))
        if not numbers or not set(numbers) <= set(by_number):
            raise BadRequestError(
                t(f"The numbers go from 1 to {len(suggested)}.", f"编号范围是 1 到 {len(suggested)}。")
            )
        return [by_number[number] for number in dict.fromkeys(numbers)]
    # A folder that is dragged onto a terminal comes with a shell's backslashes.
    for spelling in (typed, re.sub(r"\\(.)", r"\1", typed)):
        if os.path.isdir(path := os.path.abspath(os.path.expanduser(spelling))):
            return [Path(path)]
    raise BadRequestError(t(f"There is no folder `{typed}`.", f"没有 `{typed}` 这个文件夹。"))
