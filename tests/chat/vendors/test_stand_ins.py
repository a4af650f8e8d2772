"""A bot written with the vendor's SDK must get on with the stand-in as tailtower does."""

import pytest

from scripts.fetch import DINGTALK_SDK, LARK_SDK
from tests.chat.stand_ins.dingtalk import DingTalk
from tests.chat.stand_ins.feishu import Feishu
from tests.chat.vendors.running import running
from tests.support.server import wait_until

pytestmark = pytest.mark.sdk


def test_dingtalk():
    with DingTalk() as phone, running(DINGTALK_SDK, "dingtalk_bot.py", phone):
        direct = phone.ask("你好", time=1_800_000_000)
        assert (direct.room, direct.text) == (phone.owner, f"你好 {phone.owner} 1 1800000000000")
        assert phone.ask("all", f"all {phone.owner} 2", group=phone.group).room == phone.group
        phone.ask("unpublished", "unpublished None", senderStaffId=None)
        phone.ask("upload", r"@media\d+")
        assert phone.ask("card", "streamed").room == phone.owner
        assert phone.ask("card", "streamed", group=phone.group).room == phone.group
        phone.click_card("first", {"says": "list"})
        phone.expect(f"{phone.owner} pressed list on first")
        assert [card["cardParamMap"]["flowStatus"] for card in phone.cards.values()] == ["3", "3"]

        phone.system("ping", {"opaque": "123"})
        wait_until(lambda: len(phone.acknowledgements) == 8)
        assert '{"opaque": "123"}' in [one["data"] for one in phone.acknowledgements]
        phone.system("disconnect", {"reason": "connection is expired"})
        phone.wait_connected(1)


def test_feishu():
    with Feishu() as phone, running(LARK_SDK, "feishu_bot.py", phone):
        direct = phone.ask("你好")
        assert (direct.room, direct.text) == (phone.owner, f"你好 {phone.owner} p2p mentioned=False")
        assert phone.ask("all", f"all {phone.owner} group mentioned=True", group=phone.group).room == phone.group
        phone.press(direct.button("Again"))
        assert phone.expect(f"pressed again on {direct.id}").room == phone.owner
        phone.order_of_parts = [0, 1, 2]
        phone.ask("分成三份", "分成三份")
        phone.say("image")
        assert phone.expect_image().image == b"picture"
        wait_until(lambda: phone.acknowledged == 5 and phone.pings)
