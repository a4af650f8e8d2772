"""The routes of the messenger page."""

import contextlib
import json

import pytest

from tailtower.config.folders import config_path, read_token_path
from tests.chat.messenger.scripted import Scripted
from tests.chat.serving import serving
from tests.chat.stand_ins.dingtalk import DingTalk
from tests.chat.stand_ins.discord import Discord
from tests.chat.stand_ins.feishu import Feishu
from tests.chat.stand_ins.slack import Slack
from tests.support import fakes
from tests.support.pairing import ask, paired
from tests.support.server import Served, run, wait_until

pytestmark = pytest.mark.server


def post(server, path, status=200, **body):
    answer = server.client.post(f"/api/chat/{path}", json=body)
    assert answer.status_code == status, answer.text
    return answer.json()


def form_of(server, table):
    return next(form for form in server.get("/api/chat/settings")["forms"] if form["table"] == table)


def edit(old, new):
    config_path().write_text(config_path().read_text("utf-8").replace(old, new), "utf-8")


def states(server):
    return [link["state"] for link in server.get("/api/chat")["links"]]


def test_the_page_and_the_phone_share_one_conversation_and_its_card(serve, phone):
    server = serve(allow=[phone.owner, phone.stranger])
    fake = fakes.Fake(server, "hello")
    fake.expect(state="ready")
    with server.stream() as stream:
        phone.ask(f"use {fake.id}")
        stream.until(lambda update: update["type"] == "chat")
    phone.ask("help me, says another", sender=phone.stranger)
    phone.ask("end", "Confirm this")
    talk = wait_until(lambda: (found := server.get("/api/chat/conversation"))["proposal"] and found)
    assert talk["current"]["id"] == fake.id
    assert [(one["platform"], one["from_person"]) for one in talk["entries"]] == [
        ("telegram", mine) for mine in (True, False, True)
    ]
    reader = {"Authorization": f"Bearer {read_token_path().read_text().strip()}"}
    assert server.client.get("/api/chat/conversation", headers=reader).status_code == 401
    assert set(server.client.get("/api/chat", headers=reader).json()) == {"messenger", "links"}

    post(server, "messages", 400, text=" \n")
    token, browser_id = paired(server, control=True)
    ask(server, token, "/api/chat/messages", {"text": f"confirm {talk['proposal']['code']}"})
    fake.expect(lambda session: session["state"] != "ready")
    assert f"browser:{browser_id} (Phone)" in run("audit", fake.id).stdout
    talk = server.get("/api/chat/conversation")
    assert (talk["proposal"], talk["entries"][-1]["platform"]) == (None, "page")


def test_a_platform_is_set_up_tested_paired_and_switched_off(home, phone):
    with Served(*fakes.CONTROL) as server:
        post(server, "messages", 400, text="list")
        post(server, "pairing-codes", 400)
        saved = post(server, "settings/chat.telegram", changes=phone.settings(allow=[], groups=[]))
        assert phone.credentials()["token"] not in json.dumps(saved)
        wait_until(lambda: states(server) == ["up"])
        assert post(server, "settings/chat.telegram/test")["sent"] is False

        phone.ask(post(server, "pairing-codes")["code"], "Paired")
        assert post(server, "settings/chat.telegram/test")["sent"]
        assert phone.expect("test message").room == phone.owner
        assert post(server, "pairings/revoke", platform="telegram", sender=phone.owner)["pairings"] == []
        phone.ask("list", "no access")

        edit("groups = []", 'groups = ["1"]')
        seen = wait_until(lambda: (form := form_of(server, "chat.telegram"))["waiting"] and form)
        edit("allow = []", 'allow = ["42"]')
        post(server, "settings/chat.telegram/confirm", 400, mark=seen["mark"])
        phone.ask("list", "no access")
        post(server, "settings/chat.telegram/confirm", mark=form_of(server, "chat.telegram")["mark"])
        assert server.get("/api/info")["config_problem"] is None
        assert "no access" not in phone.ask("list").text

        post(server, "settings/chat.telegram", changes={"enabled": False})
        assert states(server) == []
        post(server, "settings/agents.dsh", 404, changes={"command": ["sh"]})
    assert [(one["actor"], one["action"], one["outcome"]) for one in json.loads(run("audit", "--json").stdout)] == [
        ("control token", "configure chat.telegram", "done"),
        ("control token", "offer_pairing", "done"),
        (f"telegram:{phone.owner}", "pair", "done"),
        ("control token", f"unpair telegram:{phone.owner}", "done"),
        ("control token", "confirm_edits chat.telegram", "refused"),
        ("control token", "confirm_edits chat.telegram", "done"),
        ("control token", "configure chat.telegram", "done"),
    ]


def test_each_platform_gets_its_test_message_or_says_why_not(home):
    with contextlib.ExitStack() as stack:
        phones = [stack.enter_context(kind()) for kind in (DingTalk, Feishu, Slack, Discord)]
        server = stack.enter_context(serving(home, *phones))
        for phone in phones:
            post(server, f"settings/chat.{phone.platform}/test")
            assert phone.expect("test message").room == phone.owner
            phone.fail("server_error")
            post(server, f"settings/chat.{phone.platform}/test", 502)
        assert all("cannot send" in link["problem"] for link in server.get("/api/chat")["links"])
        post(server, "settings/chat.telegram/test", 400)


def test_the_model_test_takes_no_key_to_a_new_address(home):
    def keys(model):
        return [request.headers["authorization"].removeprefix("Bearer ") for request in model.requests]

    with contextlib.closing(Scripted()) as first, contextlib.closing(Scripted()) as second:
        first.will("OK")
        second.will("OK")
        variables = fakes.configure(home, more=f'[messenger]\nmodel = "small"\nbase_url = "{first.url}"')
        variables |= {"TAILTOWER_MESSENGER_API_KEY": "made-up-one", "OPENAI_API_KEY": "made-up-two"}
        with Served(*fakes.CONTROL, env=variables) as server:
            assert post(server, "settings/messenger/test")["name"] == "small"
            for path in ("settings/messenger/test", "settings/messenger"):
                for key in ({}, {"api_key": None}, {"api_key": "other"}):
                    post(server, path, 400, changes={"base_url": second.url, **key})
            assert (keys(first), keys(second)) == (["made-up-one"], [])
            post(server, "settings/messenger/test", changes={"base_url": second.url, "api_key": "made-up-one"})
            assert keys(second) == ["made-up-one"]
            assert second.url not in config_path().read_text("utf-8")
