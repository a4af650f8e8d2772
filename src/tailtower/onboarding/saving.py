"""The config file under the steps. Each step saves in one write, so a stop between two leaves it whole."""

import itertools
import json
from collections.abc import Mapping
from typing import Any

from tailtower.config.changes import checked_changes
from tailtower.config.edit import Appended, set_values, write_default
from tailtower.config.environment import variables
from tailtower.config.file import ConfigError, load_config
from tailtower.config.folders import config_path, write_private
from tailtower.config.forms import host_of, is_address, is_secret, moves_keys
from tailtower.config.keys import Key, dotted, resolve, values_of
from tailtower.config.secrets import masked
from tailtower.model.errors import BadRequestError
from tailtower.model.language import t
from tailtower.onboarding.screen import Screen, enter_keeps, enter_skips, short
from tailtower.tower.catalog import check_names


def check_file() -> None:
    try:
        check_names(load_config().sources)
    except ConfigError as error:
        if not str(error).startswith(str(config_path())):
            raise  # A variable is at fault.
        advice = t(
            "Nothing was changed. Mend it, or start afresh with `tailtower init --force`.",
            "未做任何改动。请修正，或用 `tailtower init --force` 重新开始。",
        )
        raise ConfigError(f"{str(error).rstrip('.')}. {advice}") from None


def offer_fresh_start(screen: Screen) -> None:
    path = config_path()
    names = (path.with_name(f"{path.name}.bak{number or ''}") for number in itertools.count())
    copy = next(name for name in names if not (name.exists() or name.is_symlink()))
    screen.will(
        t(
            f"--force puts the defaults in `{short(path)}`, and keeps your file beside it as `{copy.name}`.",
            f"--force 会把 `{short(path)}` 恢复为默认设置，原文件另存为 `{copy.name}`。",
        )
    )
    if screen.agrees(t("Start from the defaults?", "从默认设置重新开始？")):
        write_private(copy, path.read_bytes())
        write_default(force=True)
        screen.done(t(f"Your old settings are in `{short(copy)}`", f"原设置已存到 `{short(copy)}`"))


def announce(screen: Screen, *keys: str) -> None:
    names = [f"`{key}`" for key in keys]
    screen.will(t(f"This sets {' and '.join(names)}.", f"这一步会设置 {'、'.join(names)}。"))


def save(screen: Screen, values: Mapping[Key, Any]) -> None:
    """Those that differ from the settings in force. None removes one."""
    held = values_of(load_config())
    changes = {key: value for key, value in values.items() if held.get(key) != value}
    for key, variable in variables({}).items():
        if key in changes:
            del changes[key]
            name = dotted(key)
            screen.warn(
                t(f"`{name}` stays: the variable {variable} sets it.", f"`{name}` 由环境变量 {variable} 决定，未修改。")
            )
    if any(map(moves_keys, changes)):  # A key that a variable hides in the file must not follow the address.
        changes |= {key: None for key in values if key in variables({}) and is_secret(key)}
    if changes:
        set_values(changes)
    for key, value in changes.items():
        shown = json.dumps(masked(resolve(key)[1], value), ensure_ascii=False)
        sign = "+=" if isinstance(value, Appended) else "="
        screen.done(f"`{dotted(key)}` " + (t("is removed", "已移除") if value is None else f"{sign} {shown}"))


def table_changes(table: Key, answers: Mapping[str, Any]) -> dict[Key, Any]:
    """By the rules of the page's forms: above all, a stored key never follows a new address."""
    config = load_config()
    return checked_changes(table, answers, config, config)


def ask_setting(screen: Screen, label: str, key: Key, held: str | None, on_enter: str | None = None) -> str | None:
    """One word, such as a token or an address. A secret is typed unseen. Enter gives `held`."""

    def read(typed: str) -> str | None:
        if not typed.isprintable() or " " in typed or (is_secret(key) and not typed.isascii()):
            raise BadRequestError(
                t("That holds a space or a stray character. Paste it alone.", "其中有空格或多余字符，请只粘贴这一项。")
            )
        if typed and is_address(key) and not host_of(typed):
            raise BadRequestError(
                t("An address starts with https:// or http://.", "地址须以 https:// 或 http:// 开头。")
            )
        return typed or held

    hint = enter_keeps() if held else on_enter or enter_skips()
    if is_secret(key):
        hint = t(f"unseen; {hint}", f"不显示，{hint}")
    elif held:
        hint = masked(resolve(key)[1], held)
    return screen.ask(label, read, hint, unseen=is_secret(key))
