"""Makes a folder of built files a release: adds the install scripts, the tested versions and the checksums."""

import argparse
import hashlib
import re
import shutil
import sys
from pathlib import Path

ROOT = Path(__file__).parent.parent
SUMS = "SHA256SUMS"


def assemble(folder: Path, tag: str, releases: str) -> None:
    wheels = [path.name for path in folder.glob("*.whl")]
    if wheels != [f"tailtower-{tag[1:]}-py3-none-any.whl"] or not tag.startswith("v"):
        sys.exit(f"the tag {tag} does not match what was built: {', '.join(wheels) or 'no wheel'}")
    if not re.fullmatch(r"https?://[\w.:/-]+", releases):
        sys.exit(f"{releases} is no plain address")
    for name in ("install.sh", "install.ps1"):
        script = re.sub(r"(stamped_releases ?= ?)''", rf"\1'{releases}'", (ROOT / name).read_text("utf-8"))
        (folder / name).write_bytes(script.encode())
    shutil.copy(ROOT / "constraints.txt", folder)
    files = sorted(path for path in folder.iterdir() if path.name != SUMS and not path.name.startswith("."))
    lines = (f"{hashlib.sha256(path.read_bytes()).hexdigest()}  {path.name}\n" for path in files)
    (folder / SUMS).write_bytes("".join(lines).encode())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--tag", required=True, help="v and the wheel's version")
    parser.add_argument("--releases", required=True, help="the address that the scripts will download from")
    assemble(**vars(parser.parse_args()))
