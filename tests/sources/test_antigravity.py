"""Antigravity's transcripts, with each of the ways in which real ones are out of order."""

import json
import random
import time

import pytest

from tailtower.model.events import Call, Compaction, Job, Problem, Reply, Result, TurnEnd
from tailtower.sources.antigravity import steps
from tests.support.antigravity import ID, REF, START, error, message, planner, prompt, result, run, step, transcript
from tests.support.tower import RECORDINGS, Opened, append, events_of, install, session_of
from tests.tower.test_pieces import check

FAILED = "The command exited with code 3.\nOutput:\nno"
OPENING = [prompt(0), planner(1, run("a"), run("b"))]
TWO_TURNS = [*OPENING, result(2), result(3, FAILED), planner(4, content="hm"), prompt(5), planner(6, run("c"))]
REWOUND = [prompt(5, "again", at=START + 50), planner(6, run("d"), at=START + 51), result(7, at=START + 52)]
HAZARDS = {
    "results in reverse": ([*OPENING, result(3, FAILED), result(2)], 1, "b:failed a:ok"),
    "result before call": ([prompt(0), result(3, FAILED), OPENING[1], result(2)], 1, "b:failed a:ok"),
    "missing result": ([*OPENING, result(3), planner(4, content="so")], 1, "b:ok a:unknown"),
    "very late result": ([*OPENING, result(3), planner(4), result(2, FAILED)], 1, "b:ok a:unknown a:failed"),
    "invalid call": ([*OPENING, error(2, "There was a problem parsing the tool call."), result(3)], 1, "a:failed b:ok"),
    "repeated run": ([*TWO_TURNS, *TWO_TURNS, result(7)], 2, "a:ok b:failed c:ok"),
    "rewind": ([*TWO_TURNS, *REWOUND], 3, "a:ok b:failed c:unknown d:ok"),
    "repeat after rewind": ([*TWO_TURNS, *REWOUND, *TWO_TURNS, *REWOUND], 3, "a:ok b:failed c:unknown d:ok"),
    "abandoned step again": ([*TWO_TURNS, *REWOUND[:2], TWO_TURNS[-1], REWOUND[2]], 3, "a:ok b:failed c:unknown d:ok"),
    "rewind by a restart": (
        [*TWO_TURNS, message(4, "system", "Restarted", "LOW", at=START + 51), *REWOUND],
        3,
        "a:ok b:failed c:unknown d:ok",
    ),
    "late start": ([b'ent":"half"}\n', planner(6636, run("a")), result(6637, FAILED)], 0, "a:failed"),
    "marker in output": ([*OPENING, result(2, "The command completed successfully.\nOutput:\n" + FAILED)], 1, "a:ok"),
    "denied": ([*OPENING, result(2, "", status="ERROR", error="user denied permission")], 1, "a:rejected"),
}


@pytest.mark.parametrize("name", HAZARDS)
def test_each_call_gets_its_own_result(name, home):
    lines, turns, outcomes = HAZARDS[name]
    append(transcript(home), *lines)

    with Opened() as tower:
        session, results = tower.session(REF), tower.events(REF, Result)

    assert " ".join(f"{one.target}:{one.outcome}" for one in results) == outcomes
    assert (session.turns, session.tokens) == (turns, None)
    assert session.tool_failures == outcomes.count("failed") + outcomes.count("rejected")


@pytest.mark.parametrize("name", ["result before call", "repeat after rewind"])
def test_hazards_in_pieces(name, home, monkeypatch):
    data = "".join(json.dumps(line) + "\n" for line in HAZARDS[name][0]).encode()
    assert check(transcript(home), data, random.Random(name), monkeypatch).turns == HAZARDS[name][1]


@pytest.mark.parametrize("conversation", ["fe1b1434", "93e9f59b"])
def test_a_recording_in_pieces(conversation, home, monkeypatch):
    (log,) = RECORDINGS.glob(f"antigravity/*/home/.gemini/*/brain/{conversation}*/*/logs/transcript.jsonl")
    path = transcript(home, conversation=log.parts[-4])
    append(path.with_name("transcript_full.jsonl"), log.with_name("transcript_full.jsonl").read_bytes())
    assert check(path, log.read_bytes(), random.Random(conversation), monkeypatch).tool_calls == 7


def test_a_step_that_is_written_again_counts_once_in_its_last_form(home):
    done = planner(1, run("a"), content="Whole", input_tokens=9, output_tokens=5)
    append(
        transcript(home), prompt(0), planner(1, status="RUNNING", content="Wh", output_tokens=1), done, result(2), done
    )

    session = session_of(REF)

    assert (session.tool_calls, session.tokens.input, session.tokens.output) == (1, 9, 5)
    assert (session.tokens_per_second, [reply.text for reply in events_of(REF, Reply)]) == (None, ["Whole"])


def test_a_background_command_that_fails_later(home):
    task = f"{ID}/task-2"
    sent = result(2, f"Tool is running as a background task with task id: {task}", status="RUNNING")
    append(transcript(home), prompt(0), planner(1, run("make")), sent, planner(3, content="On it", at=time.time()))
    append(transcript(home).parents[1] / "tasks/task-2.log", b"compiling\n")
    with Opened() as tower:
        running = tower.session(REF)
        assert (running.reason, running.tool_failures) == ("background_job", 0)
        assert tower.run(tower.tower.job_output(REF, running.jobs[0].id)).text == "compiling\n"

        append(transcript(home), message(4, task, f'Task id "{task}" finished with result:\n\n\t{FAILED}'))

        ended, (job,), (_, second) = tower.look().session(REF), tower.events(REF, Job), tower.events(REF, Result)
    assert (ended.state, ended.turns, ended.tool_failures, ended.jobs) == ("working", 1, 1, [])
    assert (job.status, second.call, second.outcome, second.exit_code) == ("failed", job.call, "failed", 3)


def test_cut_text_comes_from_the_full_transcript_or_stays_marked(home):
    cut = step(1, "PLANNER_RESPONSE", content="a\n<truncated 9 bytes>\nz")
    cut["tool_calls"] = [{"name": "run_command", "args": {"CommandLine": '"echo \\"h\\\n<truncated 4 bytes>'}}]
    full = cut | {"content": "a to z", "tool_calls": [{"name": "run_command", "args": {"CommandLine": '"ls"'}}]}
    append(transcript(home), prompt(0), cut)
    assert events_of(REF, Call)[0].target == 'echo "h\n<truncated 4 bytes>'

    abandoned = full | {"created_at": "2026-01-01T00:00:00Z", "content": "other"}
    append(transcript(home).with_name("transcript_full.jsonl"), abandoned, result(2), full)

    assert (events_of(REF, Reply)[0].text, events_of(REF, Call)[0].target) == ("a to z", '"ls"')


def test_a_new_cut_step_costs_only_new_lines_of_the_full_transcript(home, monkeypatch):
    def write(index):
        append(transcript(home).with_name("transcript_full.jsonl"), planner(index, content="whole"))
        append(transcript(home), planner(index, content="\n<truncated 5 bytes>\n"))

    for index in range(100):
        write(index)
    with Opened() as tower:
        parsed, parse_or = [], steps.parse_or
        monkeypatch.setattr(steps, "parse_or", lambda *given: parsed.append(given) or parse_or(*given))
        write(100)
        tower.look()
        assert len(parsed) == 2


@pytest.mark.parametrize(
    ("ending", "fault", "state"),
    [
        ([error(1, "overloaded SECRET", error_code=429)], "rate_limit", "working"),
        ([error(1, "overloaded SECRET", error_code=503), planner(2)], "server", "failed"),
        ([error(1, "SECRET", error_code=500), planner(2), planner(3, content="Done")], "server", "ready"),
        ([error(1, "You have exhausted your quota SECRET", error_code=429)], "quota", "needs_you"),
        ([error(1, "model unreachable: SECRET")], "network", "failed"),
    ],
)
def test_provider_errors(ending, fault, state, home):
    append(transcript(home), prompt(0, at=time.time()), *ending)

    with Opened() as tower:
        assert (tower.session(REF).state, tower.events(REF, Problem)[0].fault) == (state, fault)
        assert "SECRET" not in repr(tower.events(REF))
        assert len(tower.events(REF, TurnEnd)) == (state != "working")


def test_the_checklist_the_title_and_a_compaction(home):
    path = {"TargetFile": f"/h/.gemini/antigravity/brain/{ID}/task.md"}
    write = "write_to_file", path | {"CodeContent": "- [ ] one\n- `[/]` two\n"}
    tick = "replace_file_content", path | {"TargetContent": "[ ] one", "ReplacementContent": "[x] one"}
    first, later = (f"{{{{ CHECKPOINT {n} }}}}\n# USER Objective:\nAim {n}\n" for n in (0, 1))
    checkpoints = [step(4, "CHECKPOINT", source="SYSTEM", content=first), step(5, "CHECKPOINT", content=later)]
    append(
        transcript(home), prompt(0), planner(1, write, tick), result(2, "Created file"), result(3, "Ok"), *checkpoints
    )

    session = session_of(REF)
    assert (session.todo.done, session.todo.total, session.files_edited, session.cwd) == (1, 2, [], None)
    assert (session.title, len(events_of(REF, Compaction))) == ("Aim 0", 1)

    append(home / f".gemini/antigravity-cli/annotations/{ID}.pbtxt", b'title:"Caf\\303\\251 \\"1\\""')
    assert session_of(REF).title == 'Café "1"'


def test_a_subagent_without_its_first_step_is_claimed_by_its_parent(home):
    install("antigravity/cli-generic-subagent", home)
    (child,) = home.glob(".gemini/*/brain/13ef*/*/logs/transcript.jsonl")
    child.write_bytes(child.read_bytes().partition(b"\n")[2])

    assert session_of("13ef").parent_native_id.startswith("93e9")


def test_a_turn_that_ended_between_two_runs_is_not_held_as_working(home):
    append(transcript(home), prompt(0, at=time.time()))
    assert session_of(REF).state == "working"

    append(transcript(home), planner(1, content="Done"))

    assert session_of(REF).state == "ready"
