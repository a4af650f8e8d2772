"""Whether an installed hook can still run."""

import os
import shlex
import shutil

from tailtower.control.hook.place import PROGRAM, hook_dir
from tailtower.control.hook.settings import Settings, all_settings
from tailtower.doctor.findings import Finding, Section, ok
from tailtower.model.errors import TailtowerError

AGAIN = "Run `tailtower hook install` again."


def check_hooks() -> Section:
    return Section("Hook", [_check(settings) for settings in all_settings()])


def _check(settings: Settings) -> Finding:
    label = settings.label
    try:
        commands = settings.commands()
        words = shlex.split(commands[0]) if commands else []
    except (TailtowerError, OSError, ValueError) as error:
        return Finding("warning", f"{label}: {error}", "Mend the file.")
    if not commands:
        return ok(f"{label}: not installed. `tailtower hook install` lets you answer its prompts from tailtower")
    program = hook_dir() / PROGRAM
    if len(commands) > 1:
        return Finding("problem", f"{label}: {settings.path} names the hook {len(commands)} times", AGAIN)
    if not shutil.which(words[0]):
        return Finding("problem", f"{label}: the hook's Python is gone: {words[0]}", AGAIN)
    if program.as_posix() not in words:
        return Finding(
            "problem", f"{label}: the hook looks for servers in another data folder than {hook_dir()}", AGAIN
        )
    if not os.access(program, os.R_OK):
        return Finding("problem", f"{label}: the hook's program is gone: {program}", AGAIN)
    if settings.is_switched_off():
        return Finding("warning", f"{label}: hooks are off", f"Remove {settings.recipe.switch} from {settings.path}.")
    return ok(f"{label}: installed in {settings.path}")
