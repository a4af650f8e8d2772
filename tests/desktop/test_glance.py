"""What the card shows, where it stands and what is announced: all without Qt, on a made-up clock."""

import math
import random

import pytest
from msgspec.structs import fields, replace

from tailtower.app.feed import Snapshot
from tailtower.config.folders import data_dir
from tailtower.config.schema import Config, HudSettings, Notify
from tailtower.desktop.alerts import Alert, Alerts, rules_of
from tailtower.desktop.glance import MOST_OTHERS, glance_at, next_change
from tailtower.desktop.place import MARGIN, Box, Place, box_at, place_of, remember, remembered
from tailtower.model.fleet import Member
from tailtower.model.session import Attention, Session
from tailtower.model.status import RecentAction, Status, TodoCount
from tailtower.model.status_words import status_line

NOW = 1_800_000_000.0
BLANK = Session(**{field.name: None for field in fields(Session) if field.required})
RULES = rules_of(Config())


def working(name, ago=98.25, **status):
    status = Status(**{"mark": "●", "doing": "thinking", "ticking": True, "turn_started": NOW - ago, **status})
    known = {"title": name, "source_label": "Codex", "certainty": "sure", "cwd": "/w", "updated": NOW}
    return replace(BLANK, id=name, state="working", reason="turn_open", status=status, **known)


def waiting(name, since=NOW, request=None):
    wait = Attention(kind="permission", certainty="sure", via="log", since=since, request=request)
    session = working(name, mark="!", doing="needs_you", attention="permission", target="Bash")
    return replace(session, state="needs_you", reason="waiting", attention=wait)


def ended(name, at=NOW, unseen=True):
    session = working(name, mark="✓", doing="ready", ticking=False, seconds=at - NOW + 98.25)
    return replace(session, state="ready", reason="process_alive", unseen=unseen)


def call(target, outcome="ok", started=NOW, action="command"):
    return RecentAction(target, "Bash", action, target, started, outcome, outcome and 19.0)


def live(*sessions):
    return Snapshot(link="live", sessions=sessions)


def test_a_working_agent_has_every_part_in_both_languages(monkeypatch):
    recent = [call("old"), call("/w/a.py", action="edit"), call("make", "rejected"), call("pnpm test", None)]
    session = working("a", doing="call", action="command", target="pnpm test", step=12, todo=TodoCount(3, 4))
    session.status = replace(session.status, recent=recent, seconds=98.25)
    lead = glance_at(live(session), NOW + 2).lead
    assert (lead.look, lead.doing, lead.detail, lead.clock) == ("working", "Run", "pnpm test", "1:40")
    assert (lead.step, lead.todo, lead.progress) == ("step 12", "todo 3/4", 0.75)
    assert [(one.verb, one.target, one.result, one.time) for one in lead.actions] == [
        ("Edit", "a.py", "", "0:19"),
        ("Run", "make", "rejected", "0:19"),
        ("Run", "pnpm test", "", ""),
    ]
    assert status_line(session.status, NOW) == session.status.line
    monkeypatch.setenv("LANG", "zh_CN.UTF-8")
    assert status_line(session.status, NOW) == "● 运行：pnpm test · 第 12 步 · 1:38 · 待办 3/4"
    assert glance_at(live(session), NOW).summary == "tailtower: 1 个工作中"


@pytest.mark.parametrize(("started", "look"), [(NOW, "failed"), (NOW - 500, "working")])
def test_a_failed_call_marks_its_own_turn_only(started, look):
    assert glance_at(live(working("a", recent=[call("make", "failed", started)])), NOW).lead.look == look


def test_the_longest_wait_leads_whatever_the_order_and_all_are_counted():
    sessions = [*(working(f"w{n}", n) for n in range(9)), ended("e"), waiting("new"), waiting("old", NOW - 5)]
    random.Random(1).shuffle(sessions)
    glance = glance_at(live(*sessions), NOW)
    assert [one.session for one in (glance.lead, *glance.others)] == ["old", "new", "e", "w0", "w1", "w2", "w3"]
    assert (glance.more, glance.summary) == (11 - MOST_OTHERS, "tailtower: 2 need you · 9 working")


def test_an_ending_shows_for_nine_seconds_and_then_nothing_ticks():
    seen, unseen = live(ended("a", unseen=False)), live(ended("a"))
    assert (glance_at(seen, NOW + 8.9).lead.look, next_change(seen, NOW)) == ("just_finished", NOW + 9)
    later = [glance_at(one, NOW + 9).lead for one in (seen, unseen)]
    assert [(lead.look, lead.pulsing) for lead in later] == [("idle", False), ("ready", False)]
    assert next_change(seen, NOW + 9) == next_change(unseen, NOW + 9) == math.inf
    assert next_change(live(working("a")), NOW) == NOW + 0.75
    assert next_change(live(working("a")), NOW, clocks=False) == math.inf


def test_without_a_server_nothing_of_a_log_is_left():
    lost = Snapshot(link="lost", problem="the server has gone", sessions=[waiting("private")])
    glance = glance_at(lost, NOW)
    assert (glance.lead.look, glance.waiting, next_change(lost, NOW)) == ("lost", 0, math.inf)
    assert "private" not in repr(glance)


def test_text_from_a_log_is_one_line_without_control_codes():
    text = "a\x1b[2J\nb\u202e\x9c"
    session = working(text, doing="call", action="read", target=text, current_todo=text, recent=[call(text)])
    lead = glance_at(live(session), NOW).lead
    assert {lead.title, lead.detail, lead.current_todo, lead.actions[0].target} == {"a b��"}


def test_any_place_ends_whole_on_a_screen_and_a_drop_stays_put():
    screens, chance = [Box(0, 30, 1920, 1050), Box(-1280, 500, 1280, 720)], random.Random(2)
    for _ in range(500):
        x, y, height = chance.randint(-4000, 4000), chance.randint(-2000, 2000), chance.randint(40, 400)
        box = box_at(Place(x, y, chance.random() < 0.5), 360, height, screens)
        assert max(map(box.overlap, screens)) == 360 * height
        assert box_at(place_of(box, screens), 360, height, screens) == box
    unplugged = box_at(Place(-1000, 600, grows_up=False), 360, 100, screens[:1])
    assert unplugged == Box(1920 - 360 - MARGIN, 1080 - 100 - MARGIN, 360, 100)


def told(*snapshots, rules=RULES):
    """Each snapshot stands for two seconds, from two seconds before NOW."""
    alerts, said = Alerts(NOW - 2), []
    for number, snapshot in enumerate(snapshots):
        alerts.observe(snapshot, rules, now := NOW - 2 + 2 * number)
        said += alerts.take_due(rules, now + 1.5)
    return said


def test_news_is_told_once_and_history_never():
    history = waiting("old", NOW - 60, request="r"), ended("done", NOW - 3)
    assert told(live(*history), Snapshot(link="lost"), live(*history)) == []
    after = [*history, waiting("a"), ended("b")]
    assert told(live(*history, working("a"), working("b")), live(*after), Snapshot(link="lost"), live(*after)) == [
        Alert("a", "Needs permission: Bash", "a · Codex"),
        Alert("b", "Turn finished · 1:38", "b · Codex"),
    ]


def test_a_burst_is_one_notification():
    (alert,) = told(live(), live(*map(waiting, "abcd")))
    assert (alert.session, alert.title) == (None, "4 sessions have news")


@pytest.mark.parametrize("off", [{"hud": HudSettings(notifications=False)}, {"notify": Notify(needs_you=False)}])
def test_the_settings_silence_it(off):
    assert told(live(), live(waiting("a"))) != []
    assert told(live(), live(waiting("a")), rules=rules_of(Config(**off))) == []


def test_another_machine_is_named_and_its_absence_is_no_news():
    there = replace(working("a"), host="cloud")
    away = replace(there, state="finished", reason="unreachable", status=Status(mark="○", doing="unreachable"))
    cut_off = Snapshot(link="live", sessions=[away], missing=[Member(name="cloud", reachable=False)])
    assert glance_at(live(there), NOW).lead.where == "cloud · Codex"
    assert glance_at(cut_off, NOW).missing == "cloud unreachable"
    assert told(live(there), cut_off, cut_off) == []
    assert told(live(there), cut_off, live(replace(waiting("a"), host="cloud"))) == [
        Alert("a", "Needs permission: Bash", "a · cloud · Codex")
    ]


def test_a_place_that_cannot_be_saved_is_only_forgotten():
    (data_dir() / "hud.json").mkdir(parents=True)
    remember(Place(1, 2, grows_up=False))
    assert remembered() is None
