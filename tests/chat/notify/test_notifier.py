"""A real server, with the Telegram stand-in as the phone.

To show that something is not sent, a test causes a later notification, and finds nothing before that one.
"""

import re
import time

import pytest

from tailtower.chat.notify.mutes import split_duration
from tailtower.demo.claude_log import ClaudeLog
from tests.chat.serving import serving
from tests.chat.stand_ins.dingtalk import DingTalk
from tests.support.fakes import Fake
from tests.support.server import wait_until

pytestmark = pytest.mark.server
AT_ONCE = "[notify]\ndelay_seconds = 0\n"
NO_COOLDOWN = AT_ONCE + "cooldown_seconds = 0\n"


def code_of(card):
    return re.search(r"approve (\w{6})$", card.text)[1]


def long_turn(home, title, server=None):
    log = ClaudeLog(home, home / "shop", at=time.time() - 120).attach()
    log.prompt(title)
    log.at = None
    if server:
        server.wait_for(id=log.id, state="working")
    return log


def waiting(home, command, server):
    log = long_turn(home, "Tidy up", server)
    log.ask_permission(log.run(command))
    server.wait_for(id=log.id, state="needs_you")
    return log


def test_a_card_comes_and_its_approval_is_followed_by_finished(serve, phone):
    server = serve(more=AT_ONCE)
    agent = Fake(server, "run make deploy")
    card = phone.expect("make deploy")
    phone.ask(f"approve {code_of(card)}", "Approved")
    done = phone.expect("finished")
    assert re.search(rf"work · .*{agent.id.partition(':')[2][:8]}.*said.*Outcome: once", done.text, re.S)
    assert len(phone.sent) == 3
    phone.say("once more", reply_to=done)
    phone.expect("(?s)finished.*You said: once more")
    wait_until(lambda: server.client.get("/api/chat/conversation").text.count("Turn finished") == 2)


def test_a_changed_request_and_the_next_one_each_get_a_card(serve, phone, home):
    Fake(serve(more=AT_ONCE), "change make a | make b\nrun make c")
    phone.expect("make a")
    (home / "work/change").touch()
    phone.press(phone.expect("(?s)has changed.*make b").button("Approve"))
    assert code_of(phone.expect("(?m)^make c"))


def test_only_real_news_is_told_and_a_burst_is_one_message(serve, phone, home):
    long_turn(home, "History").end()
    server = serve(more=AT_ONCE, flags=())
    short = ClaudeLog(home, home / "shop").attach()
    short.prompt("Short")
    job, parent, seen, *burst = (
        long_turn(home, name, server) for name in ("Job", "Parent", "Seen", "One", "Two", "Ask")
    )
    short.end()
    job.start_job("npm run dev", "Serve")
    job.end()
    parent.delegate("Child", "Look around")[1].end()
    with server.stream() as stream:
        seen.end()
        stream.until(
            lambda update: (
                update["type"] == "session" and update["session"]["id"] == seen.id and update["session"]["unseen"]
            )
        )
        server.client.post("/api/seen", json={"sessions": [seen.id]}).raise_for_status()
    burst[0].end("All green, with key sk-ant-api03-" + "Zx9Qw3" * 12)
    burst[1].fail(429)
    burst[2].ask_permission(burst[2].run("rm -rf build"))
    text = phone.expect().text
    assert re.match(r"(?s)3 sessions.*Needs permission.*rm -rf build.*Answer it where it runs", text)
    assert all(words in text for words in ("All green", "rate limited", *(log.native_id[:8] for log in burst)))
    assert "Zx9Qw3" not in text


def test_a_crash_is_told_and_a_subagents_wait_is_its_parents(serve, phone, home):
    server = serve(more=AT_ONCE)
    parent = long_turn(home, "Parent", server)
    call = parent.delegate("Child", "Look around")[1].run("make docs")
    parent.ask_permission(call)
    assert re.search(f"(?s){parent.native_id[:8]}.*make docs", phone.expect().text)
    Fake(server, "say Off I go\ndie")
    phone.expect("Crashed")


def test_mutes_outlive_a_restart_and_a_wait_outlives_them(serve, phone, home):
    server = serve(more=AT_ONCE)
    muted = long_turn(home, "Noisy", server)
    phone.ask(f"mute {muted.native_id[:8]} 2h", r"Muted until \d\d:\d\d: Noisy")
    phone.ask("mute 5", "unit")
    server.stop()
    server = serve(more=AT_ONCE)
    muted.ask_permission(muted.run("make noise"))
    server.wait_for(id=muted.id, state="needs_you")
    waiting(home, "make other", server)
    assert "make noise" not in phone.expect("make other").text
    phone.ask("/mute", "Muted: all sessions")
    phone.ask(f"unmute {muted.native_id[:8]}", "still muted")
    assert not any("make noise" in one.text for one in phone.sent)
    phone.ask("unmute", "make noise")


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("", ("", None)),
        ("2h", ("", 7200)),
        ("for 1H 30 min", ("", 5400)),
        ("abcd1234 1.5 hours", ("abcd1234", 5400)),
        ("my shop ２小时", ("my shop", 7200)),
        ("1234567d", ("1234567d", None)),
    ],
)
def test_durations(text, meaning):
    assert split_duration(text) == meaning


def test_quiet_hours_hold_a_wait_until_they_are_over(serve, phone, home):
    hour = time.localtime().tm_hour
    server = serve(more=f'{AT_ONCE}quiet_hours = "{hour}:00-{(hour + 2) % 24}:00"\n')
    Fake(server, "run make late").expect(state="needs_you")
    phone.ask("list", "Needs permission")
    assert len(phone.sent) == 1
    path = home / ".config/tailtower/config.toml"
    path.write_text(
        re.sub(r'quiet_hours = ".*"', f'quiet_hours = "{(hour + 3) % 24}-{(hour + 4) % 24}"', path.read_text())
    )
    assert code_of(phone.expect("make late"))


def test_faults_lose_and_repeat_nothing(serve, phone):
    server = serve(more=NO_COOLDOWN)
    phone.fail("rate_limit")
    phone.fail("server_error")
    Fake(server, "run make one")
    phone.drop()
    phone.expect("make one")
    Fake(server, "run make two")
    phone.expect("make two")
    assert len(phone.sent) == 2


def test_what_is_owed_is_rechecked_and_survives_a_restart(serve, phone, home):
    server = serve(more=AT_ONCE)
    waiting(home, "make told", server)
    phone.expect("make told")
    phone.fail("server_error", 1000)
    owed, late = long_turn(home, "Owed", server), long_turn(home, "Late", server)
    answered = waiting(home, "make stale", server)
    owed.end()
    wait_until(lambda: phone.faults_left() < 1000)
    answered.set_status("busy")
    server.stop()
    late.end()
    phone.fail("server_error", -phone.faults_left())
    serve(more=AT_ONCE)
    for name in ("Owed", "Late"):
        wait_until(lambda: any(name in one.text for one in phone.sent))  # noqa: B023
    assert re.findall(r"make \w+", " ".join(one.text for one in phone.sent)) == ["make told"]


def test_a_request_that_is_answered_during_an_outage_gets_no_card(serve, phone):
    server = serve(more=AT_ONCE)
    phone.fail("server_error", 1000)
    agent = Fake(server, "run make stale")
    wait_until(lambda: phone.faults_left() < 1000)
    agent.act("reject", request=server.request_of(agent.id)["id"])
    agent.expect(state="ready")
    phone.fail("server_error", -phone.faults_left())
    Fake(server, "run make fresh")
    assert "make fresh" in phone.expect().text


def test_only_the_holder_of_a_bot_notifies_and_its_heir_repeats_nothing(serve, phone, home):
    first = serve(more=AT_ONCE)
    with serving(home, more=phone.config() + AT_ONCE) as second:
        waiting(home, "make one", second)
        phone.expect("make one")
        first.stop()
        waiting(home, "make two", second)
        assert "make one" not in phone.expect("make two").text
    assert len(phone.sent) == 2


def test_a_platform_that_is_down_holds_up_no_other(home, phone):
    with DingTalk() as other, serving(home, phone, other, more=AT_ONCE) as server:
        phone.fail("server_error", 1000)
        Fake(server, "run make both")
        assert code_of(other.expect("make both"))
        phone.fail("server_error", -phone.faults_left())
        assert code_of(phone.expect("make both"))
        assert len(other.sent) == 1
