"""Makes the picture of `top` from the demo, in a real tmux pane: `uv run python -m scripts.screenshot_top`."""

import contextlib
import os
import sys

from tailtower.chat.picture import draw
from tailtower.model.steering import Screen
from tests.needs import ROOT
from tests.rig.stage import Rig
from tests.support.server import COMMAND, Served
from tests.terminal.conftest import open_pane


def main() -> None:
    with contextlib.closing(Rig()) as rig:
        os.environ.clear()
        os.environ.update(rig.environment)
        rig.server = Served(command="demo")
        pane = open_pane(rig, *COMMAND, "top", "--port", str(rig.server.port), rows=18)
        pane.see("Needs permission")
        picture = draw(Screen(text=rig.tmux.run("capture-pane", "-e", "-p", "-t", pane.id), columns=80, rows=18))
    (ROOT / "docs/images/top.png").write_bytes(picture or sys.exit("No font has these letters"))


if __name__ == "__main__":
    main()
