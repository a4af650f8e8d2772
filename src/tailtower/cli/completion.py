"""The command `completion`."""

import os
import shlex
import stat
from pathlib import Path
from typing import Literal, cast, get_args

from tailtower.cli import parser
from tailtower.config.folders import data_dir, rewrite, write_private
from tailtower.model.errors import TailtowerError

Shell = Literal["bash", "zsh", "fish"]
MARK = b"# tailtower's completion"
# cyclopts writes a file for zsh's fpath. With this it can be sourced, as the others are.
ZSH_END = """
(( $+functions[compdef] )) || { autoload -Uz compinit && compinit -i }
compdef _cyclopts_tailtower tailtower
"""


def completion(shell: Shell | None = None, /, *, install: bool = False, remove: bool = False) -> None:
    """Print the script by which a shell completes tailtower's commands and flags.

    Parameters
    ----------
    shell
        By default, the one that SHELL names.
    install
        Save the script, and have new shells load it.
    remove
        Undo --install.
    """
    if install and remove:
        raise TailtowerError("choose one of --install and --remove")
    shell = shell or _login_shell()
    path, startup = _places(shell)
    if remove:
        if startup:
            _set_line(startup, b"")
        path.unlink(missing_ok=True)
        print(f"Completion for {shell} is removed.")
        return
    script = parser().generate_completion(shell=shell) + ZSH_END * (shell == "zsh")
    if not install:
        print(script)
        return
    write_private(path, script.encode())
    if startup:
        name = os.fsencode(shlex.quote(path.as_posix()))
        _set_line(startup, b"if [ -f %s ]; then . %s; fi  %s\n" % (name, name, MARK))
    print(f"Wrote {path}{f', and a line in {startup}' if startup else ''}. It works from the next {shell} on.")


def _login_shell() -> Shell:
    if (name := Path(os.environ.get("SHELL", "")).stem) not in get_args(Shell):
        raise TailtowerError("name the shell: bash, zsh or fish")
    return cast(Shell, name)


def _places(shell: Shell) -> tuple[Path, Path | None]:
    """The script, and the file that must name it."""
    if shell == "fish":
        return Path(os.getenv("XDG_CONFIG_HOME") or Path.home() / ".config", "fish/completions/tailtower.fish"), None
    startup = Path(os.getenv("ZDOTDIR") or Path.home(), ".zshrc") if shell == "zsh" else Path.home() / ".bashrc"
    return data_dir() / f"completion.{shell}", startup


def _set_line(startup: Path, line: bytes) -> None:
    before = startup.read_bytes() if startup.exists() else b""
    if line and line in before:
        return
    kept = b"".join(one for one in before.splitlines(keepends=True) if not one.rstrip().endswith(MARK))
    after = kept + b"\n" * bool(line and kept and not kept.endswith(b"\n")) + line
    if after == before:
        return
    if startup.exists() and not startup.stat().st_mode & stat.S_IWUSR:
        raise TailtowerError(f"{startup} is read-only, and is left as it is")
    rewrite(startup, after, new_mode=0o644)
