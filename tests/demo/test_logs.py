import json
import sys

import pytest

from tailtower.demo.claude_log import ClaudeLog
from tailtower.demo.dsh_log import DshLog
from tests.support.server import run

pytestmark = pytest.mark.parametrize("writer", [ClaudeLog, DshLog])


def listed():
    return {session["id"]: session for session in json.loads(run("sessions", "--all", "--json").stdout)}


def test_the_product_counts_what_a_writer_wrote(home, writer):
    log = writer(home, home / "小店", seed=1)
    log.prompt("Fix it")
    log.title("A title")
    log.think("Hmm.")
    log.todos(["One", "Two", "Three"], 1)
    log.result(log.read("a.py", "x = 1\n"))
    log.result(log.edit("a.py", "x = 1\n", "1", "2"))
    log.result(log.create("b.py", ""))
    log.result(log.search("x", "a.py:1"))
    log.result(log.run("false"), "no", exit_code=3)
    call, subagent = log.delegate("Look", "Look around")
    subagent.end("Nothing.")
    log.result(call)
    log.compact()
    log.end("Fixed.")
    fork = log.fork()
    fork.prompt("Again")
    fork.end()
    sessions = listed()
    assert sessions.keys() == {log.id, subagent.id, fork.id}
    for each in (log, subagent, fork):
        session = sessions[each.id]
        counts = session | session["tokens"]
        assert {name: counts[name] for name in each.truth} == each.truth
        assert session["unreadable"] == session["unknown"] == 0
    session = sessions[log.id]
    assert (session["title"], session["todo"], session["tool_failures"]) == ("A title", {"done": 1, "total": 3}, 1)
    assert session["files_edited"] == [str(home / "小店" / name) for name in ("a.py", "b.py")]
    assert (sessions[subagent.id]["parent"], sessions[fork.id]["parent"]) == (log.id, None)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux lists the locks that are held")
def test_an_attached_session_is_seen_alive(home, writer):
    with writer(home, home).attach() as waits, writer(home, home).attach() as broke:
        waits.prompt("Go")
        waits.ask_permission(waits.run("make"))
        broke.prompt("Go")
        broke.fail(402)
        sessions = listed()
    assert [sessions[log.id]["attention"]["kind"] for log in (waits, broke)] == ["permission", "quota"]
    assert sessions[waits.id]["attention"]["certainty"] == "sure"
