"""The rules of notifications, on a made-up clock."""

import math
import random

import msgspec
import pytest
from msgspec.structs import fields, replace

from tailtower.config.schema import Notify
from tailtower.history.notices.docket import GATHER_SECONDS, LINGER_SECONDS, Docket
from tailtower.history.notices.rules import EVERY_SESSION, Rules
from tailtower.model.session import Attention, Session
from tailtower.model.status import Status

START = 1_800_000_000.0
BLANK = Session(**{field.name: None for field in fields(Session) if field.required})
LOOKS = {
    "working": ("working", "turn_open"),
    "waiting": ("needs_you", "waiting"),
    "finished": ("ready", "process_alive"),
    "exited": ("finished", "turn_ended"),
    "background": ("ready", "background_job"),
    "interrupted": ("interrupted", "stopped_by_person"),
    "failed": ("failed", "provider_fault"),
    "crashed": ("crashed", "process_gone"),
    "silent": ("finished", "silent"),
}


class Scene:
    """Sessions, and a recipient who takes whatever is due, at the times that the docket names."""

    def __init__(self, answers=True, **settings):
        self.now, self.answers, self.up = START, answers, True
        self.rules, self.docket = Rules(Notify(**settings)), Docket(START, START)
        self.sessions, self.told, self.messages = {}, [], 0

    def begin(self, name="a", ago=0, **more):
        self.sessions[name] = replace(
            BLANK, id=name, certainty="sure", status=Status(mark="●", doing="thinking"), **more
        )
        self.sessions[name].status.turn_started = self.now - ago
        return self.go("working", name)

    def go(self, look, name="a", *, request=None, call=None, since=None, shown=True):
        session, since = self.sessions[name], self.now if since is None else since
        is_open = look in ("working", "waiting", "crashed", "silent")
        status = replace(session.status, ticking=look in ("working", "waiting"))
        status.seconds = None if is_open else since - status.turn_started
        wait = Attention(kind="permission", certainty="sure", via="log", since=since, request=request, call=call)
        state, reason = LOOKS[look]
        changes = {"attention": wait if look == "waiting" else None, "unseen": not status.ticking, "updated": since}
        return self.change(name, shown, state=state, reason=reason, status=status, **changes)

    def change(self, name="a", shown=True, **changes):
        self.sessions[name] = replace(self.sessions[name], **changes)
        if shown:
            self.docket.observe(self.sessions[name], self.rules, self.now, self.answers)
        return self

    def restart(self):
        self.docket = msgspec.json.decode(msgspec.json.encode(self.docket), type=Docket)
        self.docket.resume(self.now)
        for name in self.sessions:
            self.change(name)
        return self

    def wait(self, seconds):
        """Returns the kinds of what was told meanwhile."""
        end, before = self.now + seconds, len(self.told)
        while self.up and (at := self.docket.next_time(self.rules, self.now)) <= end:
            self.now = max(self.now, at)
            due = self.docket.due(self.rules, self.now)
            self.messages += bool(due)
            assert due or self.docket.next_time(self.rules, self.now) > self.now
            for name, news in due.items():
                assert self.docket.is_due(name, news, self.rules, self.now)
                self.told.append((self.now, name, news))
                self.docket.settle(name, news, self.now)
        self.now = end
        self.docket.prune(self.now)
        return ["card" if news.card else news.kind for _, _, news in self.told[before:]]


def test_a_wait_is_told_after_the_delay_and_only_if_it_still_holds():
    scene = Scene().begin().go("waiting", request="r1")
    assert scene.wait(9.9) == []
    assert scene.go("working").wait(60) == []
    assert scene.go("waiting", request="r2").wait(9.9) == []
    assert scene.wait(0.2) == ["card"]
    assert scene.change(title="renamed").wait(10 * 86400) == []
    assert scene.change(title="again").wait(60) == []


def test_each_request_gets_its_card_and_the_cooldown_only_delays():
    scene = Scene(delay_seconds=0, cooldown_seconds=100).begin()
    assert scene.go("waiting", call="c1").wait(2) == ["needs_you"]
    assert scene.go("waiting", call="c1", request="r1").wait(0) == ["card"]
    assert scene.go("waiting", call="c1", request="changed").wait(0) == ["card"]
    assert scene.go("working").go("waiting", call="c2", request="r2").wait(99) == []
    assert scene.wait(2) == ["card"]


def test_a_wait_that_becomes_answerable_in_time_is_told_once():
    scene = Scene().begin().go("waiting")
    scene.wait(8)
    assert scene.go("waiting", request="r").wait(2) == ["card"]
    assert scene.wait(600) == []


def test_a_wait_is_the_same_when_the_log_names_its_call_and_another_with_the_next_call():
    scene = Scene().begin()
    assert scene.go("waiting").wait(60) == ["needs_you"]
    assert scene.go("waiting", call="c1").wait(60) == []
    assert scene.go("waiting", call="c2").wait(60) == ["needs_you"]


def test_a_status_that_trails_an_answer_is_not_told_but_a_lapsed_request_is():
    scene = Scene(delay_seconds=0, cooldown_seconds=0).begin()
    scene.go("waiting", request="r1").wait(1)
    assert scene.go("waiting").wait(LINGER_SECONDS - 1) == []
    scene.go("working").go("waiting", request="r2").wait(1)
    assert scene.go("waiting").wait(60) == ["needs_you"]


@pytest.mark.parametrize(
    ("look", "length", "told"),
    [
        ("finished", 20, ["finished"]),
        ("exited", 20, ["finished"]),
        ("finished", 19, []),
        ("failed", 1, ["failed"]),
        ("crashed", 1, ["crashed"]),
        ("background", 600, []),
        ("interrupted", 600, []),
        ("silent", 600, []),
    ],
)
def test_endings(look, length, told):
    assert Scene().begin(ago=length).go(look).wait(600) == told


@pytest.mark.parametrize(
    ("switch", "look"),
    [("needs_you", "waiting"), ("finished", "finished"), ("failed", "failed"), ("failed", "crashed")],
)
def test_each_reason_has_its_switch(switch, look):
    for off in ("enabled", "needs_you", "finished", "failed"):
        told = Scene(**{off: False}).begin(ago=60).go(look).wait(60)
        assert len(told) == (off not in (switch, "enabled"))


def test_a_background_job_passes_its_turns_length_on():
    scene = Scene().begin(ago=60).go("background")
    scene.wait(300)
    assert scene.begin().go("finished").wait(60) == ["finished"]
    ended = scene.now
    scene.begin(ago=60).go("background").wait(300)
    assert scene.go("exited", since=ended).wait(60) == []


def test_a_seen_turn_is_not_told_but_a_crash_is():
    assert Scene().begin(ago=60).go("finished").change(unseen=False).wait(60) == []
    assert Scene().begin(ago=60).go("crashed").change(unseen=False).wait(60) == ["crashed"]


def test_subagents_and_quiet_apps():
    assert Scene().begin(ago=60, parent="p").go("finished").wait(60) == []
    assert Scene().begin(quiet=True).go("waiting").wait(60) == []
    assert Scene(desktop_apps=True).begin(quiet=True).go("waiting").wait(60) == ["needs_you"]


@pytest.mark.parametrize("look", ["finished", "failed", "crashed", "waiting"])
def test_history_is_not_told(look):
    scene = Scene().begin(ago=600)
    scene.docket = Docket(START, START)
    assert scene.go(look, since=START - 1).change(title="renamed").wait(3600) == []
    assert scene.restart().wait(3600) == []


def test_a_log_that_a_later_scan_finds_is_history():
    scene = Scene().begin()
    scene.docket = Docket(START, START)
    scene.wait(3600)
    assert scene.go("finished", since=START + 600).wait(60) == []


@pytest.mark.parametrize("late", [False, True])
def test_a_turn_from_chat_is_told_however_short_and_the_next_is_not(late):
    scene = Scene(delay_seconds=0).begin().go("waiting", request="r")
    scene.wait(2)
    answered = scene.now
    if late:
        scene.go("finished").wait(3)
    scene.docket.steer("a", answered)
    if not late:
        scene.go("finished")
    assert scene.change(unseen=False).wait(GATHER_SECONDS) == ["finished"]
    assert scene.begin().go("finished").wait(600) == []


def test_a_burst_leaves_together():
    scene = Scene()
    for name in "abcde":
        scene.begin(name, ago=60).go("finished", name).wait(0.2)
    assert scene.wait(60) == ["finished"] * 5
    assert scene.messages == 1


@pytest.mark.parametrize("muted", ["a", EVERY_SESSION])
def test_a_mute_drops_endings_and_holds_waits(muted):
    scene = Scene()
    scene.rules.mutes[muted] = START + 7200
    assert scene.begin(ago=60).go("finished").wait(8000) == []
    scene.rules.mutes[muted] = scene.now + 7200
    assert scene.begin().go("waiting").restart().wait(7199) == []
    assert scene.wait(3) == ["needs_you"]


def test_after_a_restart_a_void_card_is_replaced_and_nothing_else_is_repeated():
    scene = Scene().begin("a").go("waiting", "a", request="old").begin("b").go("waiting", "b")
    assert scene.begin("c", ago=60).go("finished", "c").wait(60) == ["card", "needs_you", "finished"]
    scene.go("waiting", "a", request="new", shown=False).restart()
    assert scene.docket.entries["a"].void_card
    assert scene.wait(600) == ["card"]


def test_without_codes_a_requests_new_id_after_a_restart_is_no_news():
    scene = Scene(answers=False).begin()
    assert scene.go("waiting", request="r1").wait(60) == ["needs_you"]
    assert scene.go("waiting", request="r2").wait(60) == ["needs_you"]
    assert scene.go("waiting", request="r3", shown=False).restart().wait(60) == []


def test_a_turn_that_ends_while_the_server_is_down_is_told():
    scene = Scene().begin(ago=60).go("finished", shown=False)
    scene.wait(600)
    assert scene.restart().wait(60) == ["finished"]


def test_with_nothing_owed_there_is_no_timer_and_nothing_is_kept_for_long():
    scene = Scene().begin(ago=60).go("finished")
    scene.wait(60)
    assert scene.docket.next_time(scene.rules, scene.now) == math.inf
    assert not scene.docket.owes()
    scene.wait(2 * 86400)
    assert scene.docket.entries == {}


@pytest.mark.parametrize("seed", range(150))
def test_whatever_happens_news_is_true_timely_told_once_and_never_lost(seed):
    chance = random.Random(seed)
    delay, cooldown = chance.choice([0, 10]), chance.choice([0, 15, 200])
    scene = Scene(delay_seconds=delay, cooldown_seconds=cooldown)
    truth, last_told = {}, {}

    def move(name, step):
        """`truth` holds what may be told of each session, since when, and whether it has been."""
        look = scene.sessions[name].state if name in scene.sessions else None
        if look not in ("working", "needs_you"):
            scene.begin(name, ago=60)
            return None
        look = chance.choice(["waiting", "waiting", "working", "finished", "failed", "crashed", "interrupted"])
        request = f"r{step}" if look == "waiting" and chance.random() < 0.5 else None
        scene.go(look, name, request=request, call=f"c{step}")
        silenced = look != "waiting" and scene.rules.silent_until(name, scene.now) > scene.now
        if look in ("working", "interrupted") or silenced:
            return None
        return {"kind": look.replace("waiting", "needs_you"), "request": request, "since": scene.now, "told": False}

    def wait(seconds):
        before = len(scene.told)
        scene.wait(seconds)
        for at, name, news in scene.told[before:]:
            fact = truth[name]
            assert (fact["kind"], fact["request"], fact["told"]) == (news.kind, news.request, False)
            assert at >= fact["since"] + delay
            assert at >= scene.rules.silent_until(name, at)
            assert news.card or at >= last_told.get(name, 0) + cooldown
            fact["told"], last_told[name] = True, at

    for step in range(120):
        name, roll = chance.choice("abc"), chance.random()
        if roll < 0.6:
            truth[name] = move(name, step)
        elif roll < 0.7:
            scene.up = not scene.up
        elif roll < 0.75:
            scene.rules.mutes[chance.choice([name, EVERY_SESSION])] = scene.now + 100
        elif roll < 0.85:
            for one, fact in truth.items():
                if fact and fact["request"]:
                    fact |= {"request": f"{fact['request']}'", "told": False}
                    scene.change(one, False, attention=replace(scene.sessions[one].attention, request=fact["request"]))
            scene.restart()
        else:
            scene.sessions.get(name) and scene.change(name, title=str(step))
        wait(chance.choice([0.01, 0.5, 3, 30, 300]))
    scene.up = True
    wait(600)
    assert all(fact["told"] for fact in truth.values() if fact)


AWAY = {"state": "finished", "reason": "unreachable", "attention": None}


def test_a_machine_that_goes_away_ends_nothing_and_repeats_nothing():
    scene = Scene().begin(ago=100)
    assert scene.change(**AWAY).wait(600) == []
    assert scene.go("waiting", request="r1").wait(5) == []
    assert scene.change(**AWAY).wait(600) == []
    assert scene.go("waiting", request="r1").wait(60) == ["card"]
    assert scene.change(**AWAY).wait(600) == []
    assert scene.go("waiting", request="r1").wait(600) == []
    assert scene.go("working").change(**AWAY).wait(600) == []
    ended = scene.now - 300
    assert scene.go("finished", since=ended).wait(60) == ["finished"]
    assert scene.change(**AWAY).wait(5) == []
    assert scene.go("finished", since=ended).wait(600) == []
