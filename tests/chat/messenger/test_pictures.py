import base64
import os

import pytest

from tailtower.control.pictures import LARGEST_PICTURE, read_picture
from tailtower.model.errors import TailtowerError
from tests.chat.messenger.scripted import call

pytestmark = pytest.mark.slow
# One pixel each.
PNG = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
)
GIF = base64.b64decode("R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7")
WEBP = base64.b64decode("UklGRhoAAABXRUJQVlA4TA0AAAAvAAAAEAcQERGIiP4HAA==")


def put(path, data=PNG):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
    return path


def test_an_image_is_posted_once_confirmed(desk, phone, model):
    chart = put(desk.home / "work/out/chart.png")
    model.will(call("propose_image", session=desk.logged("aaaa1111", "I drew it: `out/chart.png`.")))
    assert str(chart) in phone.ask("show me what it drew", "Post this image here, unmasked").text
    assert not any(one.image for one in phone.sent)
    phone.say("yes")
    assert phone.expect_image().image == PNG
    phone.expect("Posted")


def test_other_bytes_than_were_proposed_are_not_posted(desk, phone, model):
    model.will(call("propose_image", path=str(chart := put(desk.home / "work/chart.png"))))
    phone.ask("show me the chart", "Post this image")
    put(chart, PNG.replace(b"IDATx", b"IDATy"))
    phone.ask("yes", "has changed since")
    assert not any(one.image for one in phone.sent)


def test_only_what_really_lies_in_a_workspace_and_no_private_folder(desk, phone, model):
    home = desk.home
    desk.logged("aaaa1111", "Done.")
    desk.change("privacy", private_folders=("~/work/clients", "drafts"))
    (home / "work/link.png").symlink_to(put(home / "outside.png"))
    (home / "work/up").symlink_to(home)
    refused = ["outside.png", "work/link.png", "work/up/outside.png", "work/../outside.png", "work/a\0.png"]
    refused += [put(home / name) for name in ("work/.ssh/a.png", "work/clients/a.png", "work/b/Drafts/a.png")]
    for name in refused:
        model.will(call("propose_image", path=str(home / name)))
        phone.ask("show me that", "outside control.workspaces, or in a private folder")
    desk.change("control", workspaces=("~",))
    for name in (".claude/a.png", ".config/tailtower/a.png"):
        model.will(call("propose_image", path=str(put(home / name))))
        phone.ask("show me that", "private folder")
    assert desk.proposal() is None


@pytest.mark.parametrize(("data", "kind"), [(PNG, "png"), (GIF, "gif"), (WEBP, "webp")], ids=["png", "gif", "webp"])
def test_the_bytes_decide_the_kind(home, data, kind):
    assert read_picture(str(put(home / "a.jpg", data)), [str(home)], [], []).image.media_type == f"image/{kind}"


@pytest.mark.parametrize(
    ("make", "why"),
    [
        (lambda path: put(path, b"PASSWORD=made-up"), "not a whole"),
        (lambda path: put(path, PNG + b"PASSWORD=made-up"), "not a whole"),
        (lambda path: put(path, WEBP + b"PASSWORD=made-up"), "not a whole"),
        (lambda path: put(path, PNG[:-20]), "not a whole"),
        (lambda path: put(path, PNG[:-12] + bytes(LARGEST_PICTURE) + PNG[-12:]), "over 10 MB"),
        (getattr(os, "mkfifo", os.mkdir), "not an image file"),
        (lambda path: None, "cannot be read"),
    ],
)
def test_what_is_no_image_is_refused(home, make, why):
    make(home / "a.png")
    with pytest.raises(TailtowerError, match=why):
        read_picture(str(home / "a.png"), [str(home)], [], [])
