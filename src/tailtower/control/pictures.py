"""Image files that may leave the machine: whole images, in an allowed workspace and in no private folder."""

import os
import re
import stat
from collections.abc import Iterable
from pathlib import Path

from tailtower.model.actions import Image, MediaType, Picture
from tailtower.model.errors import BadRequestError, ForbiddenError, NotFoundError
from tailtower.workspace.reach import Reach
from tailtower.workspace.tree import open_plainly

LARGEST_PICTURE = 10_000_000
# How each kind begins and ends. A file that is only named like an image fits none.
_KINDS: dict[MediaType, re.Pattern[bytes]] = {
    "image/png": re.compile(rb"\x89PNG\r\n\x1a\n\0\0\0\rIHDR.*IEND\xaeB`\x82", re.DOTALL),
    "image/jpeg": re.compile(rb"\xff\xd8\xff.*\xff\xd9[\0\r\n]{0,64}", re.DOTALL),
    "image/gif": re.compile(rb"GIF8[79]a.*\0;", re.DOTALL),
    "image/webp": re.compile(rb"RIFF....WEBPVP8[ LX].*", re.DOTALL),
}


def read_picture(path: str, workspaces: Iterable[str], agents: Iterable[Path], private: Iterable[str]) -> Picture:
    """Outside the workspaces, it is not told whether a file is there."""
    folders = [Path(os.path.expanduser(folder.strip())) for folder in private if folder.strip()]
    # As in masking, a private folder that is named by a relative path is private wherever it lies.
    anywhere = [f"/{folder.as_posix()}/".casefold() for folder in folders if not folder.is_absolute()]
    reach = Reach(None, workspaces, [*agents, *filter(Path.is_absolute, folders)], ())
    try:
        target = reach.resolve(os.path.expanduser(path))
    except ValueError:
        target = None
    if target is None or any(folder in target.as_posix().casefold() for folder in anywhere):
        raise ForbiddenError("that image is outside control.workspaces, or in a private folder")
    try:
        if not stat.S_ISREG(target.stat().st_mode):
            raise BadRequestError("that is not an image file")
        with open_plainly(target) as file:
            data = file.read(LARGEST_PICTURE + 1)
    except OSError as error:
        raise NotFoundError(f"that image cannot be read: {error.strerror}") from None
    if len(data) > LARGEST_PICTURE:
        raise BadRequestError(f"that image is over {LARGEST_PICTURE // 1_000_000} MB")
    kind = next((kind for kind, shape in _KINDS.items() if shape.fullmatch(data)), None)
    if kind is None or (kind == "image/webp" and int.from_bytes(data[4:8], "little") != len(data) - 8):
        raise BadRequestError("that is not a whole PNG, JPEG, GIF or WebP image")
    return Picture(str(target), Image(kind, data))
