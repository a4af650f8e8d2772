"""What shows only with several sessions, or across visits."""

import time

import pytest

from tailtower.demo.claude_log import ClaudeLog
from tailtower.demo.dsh_log import DshLog
from tailtower.tower import board
from tests import needs
from tests.support.tower import Opened, session_of


def editing(log_type, home, cwd, ago=0):
    log = log_type(home, cwd, at=time.time() - ago)
    log.prompt("go")
    log.result(log.edit("a.py", "a\n", "a", "b"))
    return log


def test_two_live_agents_on_one_file_of_one_working_copy_collide(home):
    first, second = editing(ClaudeLog, home, "/w"), editing(DshLog, home, "/w")
    editing(ClaudeLog, home, "/worktree")
    editing(ClaudeLog, home, "/w", ago=1500).end()
    with editing(ClaudeLog, home, "/w", ago=7200).attach(), Opened() as tower:
        found = {
            one.id: [(hit.path, hit.others) for hit in one.collisions] for one in tower.sessions() if one.collisions
        }
        assert found == {first.id: [("/w/a.py", [second.id])], second.id: [("/w/a.py", [first.id])]}
        second.fail(429)
        assert tower.look().session(first.id).collisions == []


def test_a_subagents_edit_is_its_parents(home):
    parent = editing(ClaudeLog, home, "/w")
    _, child = parent.delegate("Help", "Help out")
    for name in ("a.py", "b.py"):
        child.result(child.edit(name, "a\n", "a", "b"))
    other = ClaudeLog(home, "/w")
    other.prompt("go")
    other.result(other.create("b.py", "x"))
    assert [(hit.path, hit.others) for hit in session_of(other.id).collisions] == [("/w/b.py", [parent.id])]
    assert len(session_of(parent.id).collisions) == 1


def test_seen_lasts_until_the_session_comes_to_rest_again(home):
    log = editing(ClaudeLog, home, "/w", ago=60)
    assert not session_of(log.id).unseen
    log.end()
    with Opened() as tower:
        assert tower.session(log.id).unseen
        tower.run(tower.tower.mark_seen([log.id]))
    assert not session_of(log.id).unseen
    log.wait(5)
    log.prompt("more")
    log.end()
    assert session_of(log.id).unseen


@pytest.mark.parametrize(("booted_ago", "line"), [(30, "■ Cut off by a reboot"), (3600, "✗ Crashed")])
@needs.linux
def test_a_reboot_is_told_from_a_crash(home, monkeypatch, booted_ago, line):
    monkeypatch.setattr(board, "boot_time", lambda: time.time() - booted_ago)
    log = editing(DshLog, home, "/w", ago=600).attach()
    log.close()
    session = session_of(log.id)
    assert (session.state, session.status.line.split(" · ")[0]) == ("crashed", line)


def test_the_score_and_where_a_wait_is(home):
    with editing(ClaudeLog, home, "/w").attach() as log:
        for exit_code in (1, 0, 0):
            log.result(log.run("make"), exit_code=exit_code)
        _, child = log.delegate("Help", "Help out")
        log.ask_permission(child.run("rm -r x"))
        with Opened() as tower:
            session = tower.session(log.id)
            call = next(
                event for event in tower.events(session.attention.session) if event.id == session.attention.call
            )
    assert (session.score.edits, session.score.commands, session.score.streak) == (1, 3, 2)
    assert (session.attention.session, call.target) == (child.id, "rm -r x")
