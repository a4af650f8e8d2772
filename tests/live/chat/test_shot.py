"""The real Claude Code's pane, with a key that its screen has cut into rows."""

import random
import string

import pytest

from tailtower.model.plain import MASK
from tests.chat.stand_ins.telegram import Telegram
from tests.rig.claude import Claude

pytestmark = pytest.mark.agents
KEY = "".join(random.Random(1).choices(string.ascii_letters + string.digits, k=280))


def test_a_wrapped_key_is_hidden_on_the_page_and_a_picture_is_sent(rig):
    with Telegram() as phone:
        rig.serve_control(phone.config())
        phone.wait_connected()
        agent = Claude(rig)
        told = f"你好，the key is sk-ant-api03-{KEY}"
        agent.prompt("Which key is it?")
        agent.reply(f"{told}\n\n| Name | Value |\n|---|---|\n| key | sk-ant-api03-{KEY[::-1]} |\n\n**Done** with `it`.")
        agent.pane.see("Done")
        pieces = {key[at : at + 6] for key in (KEY, KEY[::-1]) for at in range(len(KEY) - 5)}
        assert KEY not in agent.pane.screen()
        assert any(piece in agent.pane.screen() for piece in pieces)
        agent.expect(state="ready")

        text = agent.get("/screen")["text"]
        assert ([piece for piece in pieces if piece in text], "你好" in text, MASK in text) == ([], True, True)
        phone.say(f"shot {agent.id}")
        assert phone.expect_image().image.startswith(b"\x89PNG")
        assert "tmux" not in phone.expect("📸").text
        rig.stop_server()
