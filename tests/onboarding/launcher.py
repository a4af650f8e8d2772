"""Runs tailtower on a terminal for each line of its stdin, and prints the pid and then the status.

It imports everything once and forks, so that a test can afford dozens of runs. A `fresh` run starts Python anew.
"""

import json
import os
import sys

import tailtower.chat.messenger.wire
import tailtower.cli.doctor
import tailtower.importing.merge
import tailtower.onboarding.chat_pairing
import tailtower.onboarding.steps


def become(terminal, variables, words, fresh):
    os.login_tty(os.open(terminal, os.O_RDWR))
    os.environ.clear()
    os.environ.update(variables)
    os.chdir(variables["HOME"])
    if fresh:
        os.execv(sys.executable, [sys.executable, "-m", "tailtower", *words])
    sys.stdin, sys.stdout, sys.stderr = (
        open(number, mode, 1, "utf-8", closefd=False)  # noqa: SIM115
        for number, mode in enumerate("rww")
    )
    sys.argv[1:] = words
    try:
        tailtower.cli.main()
    except SystemExit as end:
        os._exit(end.code)  # Tidying up all those modules takes longer than the run.


if __name__ == "__main__":
    import openai.resources.chat  # noqa: F401
    import pydantic_ai.models.openai  # noqa: F401

    for line in sys.stdin:
        if not (pid := os.fork()):
            become(**json.loads(line))
        print(pid, flush=True)
        print(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]), flush=True)
