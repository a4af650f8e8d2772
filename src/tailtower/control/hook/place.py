"""Where the hook's program lies. The path outlasts upgrades, and an environment that `uvx` throws away."""

from pathlib import Path

from tailtower.config.folders import data_dir, private_dir, write_private

PROGRAM = "tailtower-hook.py"


def hook_dir() -> Path:
    return data_dir() / "hook"


def is_installed() -> bool:
    return (hook_dir() / PROGRAM).exists()


def write_program() -> None:
    path, text = private_dir(hook_dir()) / PROGRAM, Path(__file__).with_name("entry.py").read_bytes()
    if not path.exists() or path.read_bytes() != text:
        write_private(path, text)
