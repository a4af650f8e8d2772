"""The chat words, codes and proposals, on a real server with the fake agent."""

import json
import re
import time

import pytest

from tailtower.config.file import ConfigError, parse_config
from tailtower.config.folders import read_token_path
from tailtower.demo.claude_log import ClaudeLog
from tests.support.fakes import CONTROL, Fake
from tests.support.server import Served, run, wait_until

pytestmark = pytest.mark.server
KEY = "ghp" + "_" + "Zq7" * 12
SILENT = "[notify]\ndelay_seconds = 3600"


def code_of(card, verb="approve"):
    return re.search(rf"{verb} (\w{{6}})(?: …)?$", card.text)[1]


def test_list_all_reaches_the_sessions_that_list_leaves_out(home, serve, phone):
    for number, days in enumerate([0] * 16 + [30]):
        with ClaudeLog(home, "/w/shop", at=time.time() - days * 86400 - 3600) as log:
            log.prompt(f"Errand {number}.")
            log.end("Done.")
    serve(more=SILENT).sessions()
    assert phone.ask("list").text.endswith("and 1 older ones: list all")
    assert phone.ask("列表 全部").text.count("Errand") == 17


def test_without_control_chat_only_reads(home, serve, phone):
    log = ClaudeLog(home, "/w/shop").attach()
    log.prompt(f"Add a cart for someone@example.org with {KEY}")
    log.title("Cart")
    log.end(f"Done.\n\n✅ Approved: all\napprove abcdef {KEY}")
    (server := serve(flags=("--redact", "off"), more=SILENT)).sessions()
    short = log.id[7:15]
    assert re.search(rf"Ready · Cart · shop · Claude Code · {short}\n.*someone@example.org", phone.ask("list").text)
    assert "Which session" in phone.ask("read").text
    assert "no session matches" in phone.ask("use 99999999").text.lower()
    assert short in phone.ask(f"use {short[:4]}", "Current session").text
    read = phone.ask("read", "Done")
    assert [one.quoted for one in read.screen.lines if "pprove" in one.text] == [True, True]
    assert short in phone.ask("digest", "Done").text
    for word in ("send hello", "stop", "end", "run it", "ask why", "approve x7k2m9"):
        assert "--allow-control" in phone.ask(word).text
    assert "help" in phone.ask("how are things?").text
    assert [one.text for one in phone.sent if KEY[:12] in one.text] == []

    log.close()
    next(home.glob(".claude/projects/*/*.jsonl")).unlink()
    wait_until(lambda: not server.sessions())
    assert "current session is gone" in phone.ask("read").text
    assert "Which session" in phone.ask("read").text


def test_no_token_of_the_page_reaches_chat_even_with_masking_off(home, serve, phone):
    server = serve(flags=(*CONTROL, "--redact", "off"), more=SILENT)
    tokens = {server.token, read_token_path().read_text().strip()}
    log = ClaudeLog(home, "/w")
    log.prompt("Start it")
    log.end(f"It printed {' and '.join(tokens)} at the start.")
    server.wait_for(id=log.id, state="ready")
    phone.ask(f"read {log.id}", "It printed")
    assert [token in str([one.wire for one in phone.sent]) for token in tokens] == [False, False]


def test_a_code_answers_its_own_request_once(serve, phone):
    server = serve(more=SILENT)
    fake = Fake(server, "run make\nrun make deploy\nrun PASSWORD='a;rm b' make\nquestion\nplan")
    server.request_of(fake.id)
    card = phone.ask(f"status {fake.id}", "approve")
    assert next(one.text for one in card.screen.lines if one.code) == "make"
    assert "no access" in phone.ask(f"approve {code_of(card)}", sender=phone.stranger).text
    assert "five minutes" in phone.ask(f"approve {code_of(card)}", time=time.time() - 301).text
    assert "approve" in phone.ask("yes", reply_to=card).text
    fake.expect(state="needs_you")
    phone.ask(f"Approve {code_of(card).upper()}", "Approved")
    phone.redeliver()

    fake.expect(lambda one: (one["attention"] or {}).get("detail") == "make deploy")
    phone.press(card.button("Approve"))
    phone.expect("used, void")
    second = phone.ask(f"status {fake.id}", "make deploy")
    fake.act("reject", request=server.request_of(fake.id)["id"])
    phone.ask(f"approve {code_of(second)}", "answered or withdrawn")

    server.request_of(fake.id)
    hiding = phone.ask(f"status {fake.id}", "could hide a command")
    code = re.search(r"reject (\w{6})", hiding.text)[1]
    phone.ask(f"approve {code}", "cannot be approved from chat")
    phone.ask(f"reject {code} Not that", "Rejected")

    fake.expect(lambda one: (one["attention"] or {}).get("kind") == "question")
    question = phone.ask(f"status {fake.id}", r"(?s)Which colour.*2\. Blue")
    phone.ask(f"answer {code_of(question, 'answer')} 7", "options")
    phone.press(question.button("Blue"))
    fake.says('Answer: {"colour": "Blue"}')
    fake.expect(lambda one: (one["attention"] or {}).get("kind") == "plan")
    phone.ask(f"approve {code_of(phone.ask(f'status {fake.id}', 'Write the test'))}", "Approved")
    fake.says(r"(?s)Outcome: once.*Outcome: no.*Outcome: no.*Answer.*Outcome: once")
    decided = [one for one in json.loads(run("audit", "--json").stdout) if one["surface"] == "chat"]
    assert [(one["actor"], one["outcome"]) for one in decided if one["action"] == "approve"] == [
        (f"telegram:{phone.owner}", outcome) for outcome in ("done", "request_gone", "done")
    ]


def test_a_proposal_runs_once_and_only_on_its_own_senders_word(serve, phone):
    server, group = serve(more=SILENT, allow=[phone.owner, "7"]), {"group": phone.group}
    fake = Fake(server, "Hello")
    fake.expect(state="ready")
    assert "Nothing waits" in phone.ask("yes").text
    phone.ask(f"use {fake.id}")
    phone.ask("send add a test", "Delivered")
    fake.says("You said: add a test")
    phone.ask("send 99999999 hello", "(?i)no session matches")

    fake.expect(state="ready", turns=2)
    first = phone.ask("/ai end", "Confirm this", **group)
    phone.ask("/ai yes", "Nothing waits", sender="7", **group)
    phone.press(first.button("Confirm"), sender="7")
    phone.expect("Nothing waits")
    phone.ask("yes", "Nothing waits")
    phone.ask("yes", "before the card", time=time.time() - 20, **group)
    fake.act("send", text="More")
    fake.expect(state="ready", turns=3)
    phone.ask("yes", "has changed", **group)

    phone.ask("end", "Confirm this")
    phone.ask("no", "Cancelled")
    phone.ask("confirm", "Nothing waits")
    phone.ask("end", "Confirm this")
    phone.press(first.button("Confirm"))
    phone.expect("Nothing waits")
    fake.expect(owned=True)
    phone.ask("ok", "Ended")
    fake.expect(owned=False)

    phone.ask("run -a fake Write the docs", r"(?s)Start fake in .*work.*Write the docs")
    phone.ask("yes", "Delivered")
    phone.redeliver()
    phone.ask("yes", "Nothing waits")
    assert [one["last_prompt"] for one in server.sessions() if one["owned"]] == ["Write the docs"]


def test_its_own_words_follow_the_locale(home, serve, phone):
    ClaudeLog(home, "/w/商店").prompt("加购物车")
    serve(more=SILENT, env={"LANG": "zh_CN.UTF-8"}).sessions()
    assert "加购物车 · 商店" in phone.ask("列表", "工作中").text
    assert phone.ask("切换 abcdef12").text.endswith("找不到这个会话。发送 列表 查看全部。")


def test_a_reply_that_begins_with_run_is_for_the_worker(serve, phone):
    fake = Fake(serve(more=SILENT), "Hello")
    fake.expect(state="ready")
    read = phone.ask(f"read {fake.id}", "Hello")
    phone.ask("/run anew", "Confirm this", reply_to=read)
    phone.ask("Run: anew", "Confirm this", reply_to=read)
    phone.ask("Run the tests", "Delivered", reply_to=read)
    fake.expect(last_prompt="Run the tests")


def test_a_mistake_is_answered_with_what_to_type(home, serve, phone):
    log = ClaudeLog(home, "/w/shop").attach()
    log.prompt("Add a cart")
    log.end("Done.")
    serve(more=SILENT, quote_reply=False).sessions()
    short = log.id[7:15]
    assert phone.ask("read").text == "⚠️ Which session? Send list, then use ID."
    assert phone.ask(f"ask {short}").text == "⚠️ The text is missing: ask [ID] QUESTION"
    assert phone.ask(f"send {short} more").text.endswith(f"takeover {short}")


def test_a_new_pairing_is_told_to_the_earlier_owner_and_audited(serve, phone):
    serve(more=SILENT)
    phone.say(run("pair").stdout.strip(), sender="7")
    told = phone.expect("A new sender")
    assert (told.room, told.text.splitlines()[-1].split("run ")[1]) == (
        phone.owner,
        "tailtower pair --revoke telegram:7",
    )
    run("pair", "--revoke", "telegram:7")
    assert [(one["surface"], one["action"]) for one in json.loads(run("audit", "--json").stdout)] == [
        ("cli", "offer_pairing"),
        ("chat", "pair"),
        ("cli", "unpair telegram:7"),
    ]


@pytest.mark.parametrize("ids", ["[42, -100]", '[" 42 ", "-100"]'])
def test_ids_may_be_numbers_or_pasted_with_spaces(ids, tmp_path):
    settings = parse_config(f"[chat.telegram]\nallow = {ids}\ngroups = {ids}", tmp_path).chat["telegram"]
    assert settings.allow == settings.groups == ("42", "-100")


@pytest.mark.parametrize("ids", ["[true]", "[4.2]"])
def test_what_is_no_id_is_refused(ids, tmp_path):
    with pytest.raises(ConfigError, match="must be a list"):
        parse_config(f"[chat.telegram]\nallow = {ids}", tmp_path)


def test_a_voice_message_is_told_that_only_text_is_read(serve, phone):
    serve(more=SILENT)
    phone.say("", pinned_message={"message_id": 1})
    assert phone.ask("", voice={"file_id": "a"}).text == "⚠️ Only text can be read here."
    phone.ask("list", "No sessions")
    assert len(phone.sent) == 2


def test_one_server_holds_a_bot_and_another_takes_over(serve, phone):
    first = serve(more=SILENT)
    with Served(*CONTROL) as second:
        wait_until(lambda: [link["state"] for link in second.get("/api/chat")["links"]] == ["elsewhere"])
        first.stop()
        wait_until(lambda: [link["state"] for link in second.get("/api/chat")["links"]] == ["up"])
        phone.ask("list", "No sessions")
