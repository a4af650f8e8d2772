import struct
import sys

import pytest

from tailtower.chat import picture
from tailtower.model.steering import Screen
from tests import needs
from tests.support import fakes

KEY = "ghp_" + "x8Kq2Lm9Zp4Rt7Vw1Nb3Hc5Jd6Fg0SaYeUi2"


@needs.linux
def test_each_colour_and_each_character_is_drawn():
    texts = [
        "ab",
        "ba",
        "\x1b[31mab",
        "\x1b[38;2;1;2;250mab",
        "\x1b[41mab",
        "\x1b[1mab",
        "你",
        "好",
        "<&",
        "\x00\ufffe",
    ]
    drawn = [picture.draw(Screen(f"{text}\n\n\n", 10, 4)) for text in texts]
    assert len(set(drawn)) == len(texts), "install fonts-dejavu-core and fonts-noto-cjk"
    size = (10 * picture.WIDTH + 2 * picture.MARGIN, picture.HEIGHT + 2 * picture.MARGIN)
    assert {struct.unpack(">II", one[16:24]) for one in drawn} == {size}


def test_with_no_font_there_is_no_picture(monkeypatch):
    render = picture.resvg_py.svg_to_bytes
    monkeypatch.setattr(picture.resvg_py, "svg_to_bytes", lambda svg, **how: render(svg, skip_system_fonts=True, **how))
    assert picture.draw(Screen("ab", 10, 1)) is None


@pytest.mark.server
def test_a_session_outside_tmux_is_shown_by_its_log(phone, serve):
    fake = fakes.Fake(serve(), "say 你好")
    fake.expect(state="ready")
    phone.say(f"shot {fake.id}")
    assert phone.expect_image().image.startswith(b"\x89PNG")
    assert "你好\n" not in phone.expect("No tmux pane").text


@pytest.mark.server
@pytest.mark.skipif(sys.platform == "win32", reason="the paths differ")
def test_with_no_renderer_it_is_masked_text(home, phone, serve):
    (home / "resvg_py.py").write_text("raise ImportError")
    fake = fakes.Fake(serve(env={"PYTHONPATH": str(home)}), f"say {'word ' * 9}{KEY} end")
    fake.expect(state="ready")
    code = "".join(one.text for one in phone.ask(f"shot {fake.id}", "No tmux pane").screen.lines if one.code)
    assert ("● word word" in code, "▓" in code, KEY[8:14] in code, KEY[-6:] in code) == (True, True, False, False)
    assert not any(one.image for one in phone.sent)
