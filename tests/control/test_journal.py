"""An agent with no source is shown from the journal of its ACP updates."""

import json
import os
import random
import stat
from pathlib import Path

import pytest

from tailtower.control.owned.journal import Journal, origin_of
from tailtower.model import events as e
from tailtower.model.errors import ForbiddenError, NotFoundError
from tailtower.model.files import Where
from tailtower.sources.journal.usage import tokens_of
from tests.support.journal import play_a_turn, say, start, tell
from tests.support.tower import Opened, events_of, session_of


def test_a_turn_reads_like_any_other(home):
    journal = start()
    play_a_turn(journal)
    session, events = session_of("0123abcd"), events_of(journal.session_id)
    assert (session.id, session.source_label, session.title, session.cwd) == ("acp:0123abcd", "My Agent", "A fix", "/w")
    assert (session.state, session.model, session.permission_tier) == ("ready", "small", "asks")
    assert (session.turns, session.tool_calls, session.tool_failures, session.files_edited) == (1, 3, 2, ["/w/a.py"])
    assert (session.tokens, session.context.used, session.todo.done) == (e.Tokens(40, 20, 60), 300, 1)
    assert (session.unknown, session.unreadable) == (0, 0)
    texts = [event.text for event in events if isinstance(event, e.Prompt | e.Thinking | e.Reply)]
    assert texts == ["Fix it", "Let me look.", "I will edit.", "Done."]
    results = [event for event in events if isinstance(event, e.Result)]
    assert [(result.target, result.outcome, result.output) for result in results] == [
        ("/w/a.py", "ok", "Saved."),
        ("make 'a b'", "failed", "no"),
        ("rm a.py", "rejected", ""),
    ]
    assert results[0].changes[0].diff == "@@\n x\n-y\n+z"
    assert [event.decision for event in events if isinstance(event, e.Approval)] == ["rejected"]


def test_reading_in_pieces_gives_the_same(home):
    journal, chance = start(), random.Random(7)
    play_a_turn(journal)
    path, whole = Path(journal.log.path), events_of(journal.session_id)
    data = path.read_bytes()
    for cut in [*sorted(chance.sample(range(len(data)), 12)), len(data)]:
        with path.open("r+b") as file:
            file.write(data[:cut])
            file.truncate()
        Opened().__exit__()
    assert events_of(journal.session_id) == whole
    assert session_of(journal.session_id).tokens == e.Tokens(40, 20, 60)


def test_a_reply_streams_but_half_a_key_waits(home):
    journal = start()
    with Opened() as tower:
        say(journal, "The key")
        assert [reply.text for reply in tower.look().events(journal.session_id, e.Reply)] == ["The key"]
        say(journal, " is ghp_Zq7Zq7Zq7Zq7")
        assert [reply.text for reply in tower.look().events(journal.session_id, e.Reply)] == ["The key is "]
        journal.end_turn("cancelled")
        (reply,) = tower.look().events(journal.session_id, e.Reply)
        assert (reply.text, reply.cut) == ("The key is ghp_Zq7Zq7Zq7Zq7", True)
        assert tower.session(journal.session_id).state == "interrupted"


def test_a_huge_reply_and_half_a_character_lose_nothing(home):
    journal, pieces = start(), ["word " * 400 + "\n"] * 200
    say(journal, *pieces, "\ud83d")
    journal.end_turn("end_turn")
    replies = events_of(journal.session_id, e.Reply)
    assert len(replies) > 1
    assert "".join(reply.text for reply in replies) == "".join(pieces) + "\ufffd"


def test_waits_faults_and_deaths(home):
    journal = start(pid=os.getpid())
    journal.permission({"toolCallId": "1", "kind": "execute", "rawInput": {"command": "make"}}, "pending")
    session = session_of(journal.session_id)
    assert (session.state, session.attention.detail, session.pid) == ("needs_you", "make", os.getpid())
    journal.fail_turn("server")
    assert session_of(journal.session_id).state == "failed"
    journal.prompt("Again")
    journal.close()
    Opened().__exit__()  # A fall that rests on absence takes two readings.
    session = session_of(journal.session_id)
    assert (session.state, session.tokens) == ("crashed", None)


def test_resuming_goes_on_in_the_same_log_after_a_torn_line(home):
    first = start("../1")
    with open(first.log.path, "ab") as file:
        file.write(b'{"type":"upd')
    origin = origin_of(first.session_id)
    assert origin == ("mine", "My Agent", "../1", "/w")
    second = Journal(*origin, resumes=first.session_id)
    second.prompt("Go on")
    with Opened() as tower:
        assert [(session.id, session.turns) for session in tower.sessions()] == [(first.session_id, 2)]


def test_equal_ids_are_two_sessions(home):
    assert start().session_id != start().session_id


def test_a_journal_is_private_and_never_served(home):
    journal = start(cwd=home / ".local")
    path = Path(journal.log.path)
    if os.name == "posix":
        assert [stat.S_IMODE(one.stat().st_mode) for one in (path, path.parent)] == [0o600, 0o700]
    with Opened() as tower, pytest.raises((ForbiddenError, NotFoundError)):
        tower.run(tower.tower.file(journal.session_id, Where(path=str(path))))


def test_usage_that_is_reported_in_three_ways_counts_once(home):
    journal = start()
    for total in (100, 250):
        tell(journal, "usage_update", used=1, size=9, cumulativeUsage={"totalTokens": total, "outputTokens": 10})
        tell(journal, "token_usage", usage={"totalTokens": 125})
    journal.end_turn("end_turn", {"totalTokens": 250})
    assert session_of(journal.session_id).tokens == e.Tokens(240, 10)


@pytest.mark.parametrize(("given", "output", "total"), [(100, 20, 120), (40, 20, 120), (100, 15, 120), (40, 15, 120)])
def test_the_total_settles_what_the_counts_include(given, output, total):
    usage = {"inputTokens": given, "outputTokens": output, "totalTokens": total}
    assert tokens_of(usage | {"cachedReadTokens": 60, "thoughtTokens": 5}) == e.Tokens(40, 20, 60)


def test_updates_of_any_shape_leave_the_rest_readable(home):
    journal, chance = start(), random.Random(3)
    play_a_turn(journal)
    updates = [
        line["update"] for line in map(json.loads, Path(journal.log.path).read_bytes().splitlines()) if "update" in line
    ]
    journal.prompt("Once more")
    for update in chance.choices(updates, k=300):
        journal.update(update | {chance.choice(list(update)): chance.choice([None, 7, "x", [1], [{}], {"a": []}])})
    say(journal, " The end.")
    journal.end_turn("end_turn")
    assert events_of(journal.session_id, e.Reply)[-1].text.endswith("The end.")
    assert session_of(journal.session_id).state == "ready"
