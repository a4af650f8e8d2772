"""Builds the standalone program for this system, from the installed tailtower with all its extras."""

import argparse
import platform
import shutil
import subprocess
import sys
from pathlib import Path

from tailtower import __version__

ROOT = Path(__file__).parent.parent


def build(work: Path, out: Path) -> str:
    """The program stays in `work`/tailtower, and its archive goes to `out`."""
    places = ["--distpath", str(work), "--workpath", str(work / "work")]
    recipe = str(ROOT / "scripts" / "standalone.spec")
    subprocess.run([sys.executable, "-P", "-m", "PyInstaller", "--noconfirm", *places, recipe], check=True)
    shutil.copy(ROOT / "LICENSE", work / "tailtower")
    # Qt's wheels carry no licence text. The LGPL adds to the GPL, so both go along.
    shutil.copytree(ROOT / "scripts" / "qt_licence", work / "tailtower" / "qt-licence")
    name = f"tailtower-{__version__}-{platform.system()}-{platform.machine()}".lower()
    return shutil.make_archive(str(out / name), "zip" if sys.platform == "win32" else "gztar", work, "tailtower")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--work", type=Path, default=ROOT / "build", help="where the program is built (build)")
    parser.add_argument("--out", type=Path, default=ROOT / "dist", help="where its archive goes (dist)")
    arguments = parser.parse_args()
    print(build(arguments.work.absolute(), arguments.out.absolute()))
