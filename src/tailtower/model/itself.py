"""The words that run tailtower or a part of it, under an interpreter or as the standalone program."""

import sys

RUN_MODULE, RUN_SCRIPT = "--run-module", "--run-script"
"""The standalone program takes these as its first word, and then stands in for Python."""


def is_standalone() -> bool:
    return bool(getattr(sys, "frozen", False))


def own_command(*words: str) -> list[str]:
    return [sys.executable, *words] if is_standalone() else [*module_command("tailtower"), *words]


def module_command(name: str) -> list[str]:
    # Without -P, a file in the working folder could be imported.
    return [sys.executable, RUN_MODULE, name] if is_standalone() else [sys.executable, "-P", "-m", name]


def script_command(path: str, *words: str) -> list[str]:
    """For a script that needs only the standard library."""
    if is_standalone():
        return [sys.executable, RUN_SCRIPT, path, *words]
    # An environment's Python goes with the environment. Its base stays.
    return [getattr(sys, "_base_executable", sys.executable), "-IS", path, *words]


def how_to_add(extra: str) -> str:
    """Not `pip install`: the name tailtower on an index is not this project's."""
    return f"install tailtower again with the extra `{extra}`, as docs/install.md says"
