"""A shell command that runs for exactly as long as the scenario wants."""

PROGRAM = """#!/bin/sh
state="$0.state"
: > "$state/started"
line=1
while [ -d "$state" ]; do
  if [ -e "$state/$line" ]; then cat "$state/$line"; line=$((line + 1))
  elif [ -e "$state/exit" ]; then exit "$(cat "$state/exit")"
  else sleep 0.1
  fi
done
"""


class SlowCommand:
    """It is steered through files in the workspace, which an agent's sandbox lets it see."""

    FOLDER = "bin"

    def __init__(self, rig, name):
        self.rig = rig
        self.command = f"{self.FOLDER}/{name}"
        self.lines = 0
        self.state = rig.workspace / f"{self.command}.state"
        self.state.mkdir(parents=True)
        self.state.chmod(0o777)
        program = rig.workspace / self.command
        program.write_text(PROGRAM)
        program.chmod(0o755)

    def wait_until_running(self):
        self.rig.until((self.state / "started").exists, f"{self.command} to start")

    def print(self, line):
        self.lines += 1
        self._put(str(self.lines), f"{line}\n")

    def finish(self, exit_code=0):
        self._put("exit", str(exit_code))

    def _put(self, name, text):
        draft = self.state / "draft"
        draft.write_text(text, encoding="utf-8")
        draft.rename(self.state / name)
