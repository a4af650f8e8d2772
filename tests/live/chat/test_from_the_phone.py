"""The real Claude Code, started by hand and answered from two chats."""

import re

import pytest

from tests.chat.stand_ins.dingtalk import DingTalk
from tests.chat.stand_ins.telegram import Telegram
from tests.rig.claude import Claude, setup

pytestmark = pytest.mark.agents


def test_a_permission_is_approved_from_the_phone(rig):
    setup.prepare_home(rig)
    rig.tailtower("hook", "install")
    with DingTalk() as dingtalk, Telegram() as telegram:
        phones = (dingtalk, telegram)
        rig.serve_control(f"{dingtalk.config()}{telegram.config()}[notify]\ndelay_seconds = 0\n")
        for phone in phones:
            phone.wait_connected()
        agent = Claude(rig)
        for answering, other in (phones, phones[::-1]):
            folder = rig.workspace / f"from-{answering.platform}"
            agent.prompt(f"Make a folder for {answering.platform}")
            # With no delay, a card can leave before the agent has logged its folder.
            rig.until(lambda: (agent.session() or {}).get("project"), "its project")
            agent.reply(agent.tools.run(f"mkdir {folder.name}"))
            cards = [
                phone.expect(rf"(?s)shop · Claude Code.*mkdir {folder.name}.*approve", 45)
                for phone in (answering, other)
            ]
            code, others_code = (re.search(r"approve (\w{6})$", card.text)[1] for card in cards)

            refusal = answering.ask(f"approve {code}", "no access", sender=answering.stranger)
            assert (refusal.room, "shop" in refusal.text, folder.exists()) == (answering.stranger, False, False)

            answering.ask(f"approve {code}", "Approved")
            agent.reply("The folder is there.")
            for phone in phones:
                finished = phone.expect(r"(?is)finished.*The folder is there", 45)
                assert (finished.room, agent.native_id[:8] in finished.text) == (phone.owner, True)
            assert folder.is_dir()
            other.ask(f"approve {others_code}", "used, void")
        rig.stop_server()
