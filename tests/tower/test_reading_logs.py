"""Logs as they really are: cut, damaged, replaced, huge."""

import gzip
import hashlib
import json
import os
import tracemalloc
from pathlib import Path

import psutil
import pytest

from tailtower.demo.claude_log import ClaudeLog
from tailtower.demo.dsh_log import DshLog
from tailtower.model.events import Prompt, Reply, Unreadable
from tailtower.model.session import SessionQuery
from tailtower.model.usage import UsageQuery
from tailtower.sources import files
from tailtower.tower import index, reading
from tailtower.tower.readers import appended
from tailtower.tower.readers.appended import Lines
from tailtower.tower.readers.frames import zstd
from tests.support.server import run
from tests.support.tower import (
    Opened,
    append,
    claude_path,
    claude_prompt,
    claude_reply,
    events_of,
    install,
    ledger,
    session_of,
)
from tests.support.usage import reported
from tests.test_recordings import SCENARIOS


def texts(events):
    return [event.text for event in events]


def test_a_line_cut_inside_a_character_is_emitted_once_when_complete(home):
    line = json.dumps(claude_prompt("结账 🛒"), ensure_ascii=False).encode() + b"\n"
    cut = line.index("🛒".encode()) + 2
    append(claude_path(home), line[:cut])
    with Opened() as tower:
        assert tower.events("s1") == []
        append(claude_path(home), line[cut:-1])
        assert tower.events("s1") == []
        append(claude_path(home), b"\n")
        assert texts(tower.events("s1", Prompt)) == ["结账 🛒"]
        assert tower.session("s1").unreadable == 0


def test_a_torn_frame_is_held_back_and_may_be_cut_off_in_place(home):
    log = DshLog(home, "/w")
    log.prompt("first")
    whole = log.path.stat().st_size
    log.end("never finished")
    os.truncate(log.path, whole + 30)
    with Opened() as tower:
        assert texts(tower.events(log.id, Reply)) == []
        os.truncate(log.path, whole)
        log.end("after the resume")
        assert texts(tower.events(log.id, Reply)) == ["after the resume"]
        assert (tower.session(log.id).unreadable, tower.session(log.id).turns) == (0, 1)


@pytest.mark.parametrize("log_type", [ClaudeLog, DshLog])
def test_only_a_newline_ends_a_line(home, log_type):
    log = log_type(home, "/w")
    log.prompt("a\u2028b\u0085c\x0bd\re")
    assert texts(events_of(log.id, Prompt)) == ["a\u2028b\u0085c\x0bd\re"]


@pytest.mark.parametrize(
    ("written", "read"),
    [
        (rb"a\ud83d", "a\ufffd"),
        (rb"\ude00 \ud83d\ude00 \\ud83d", "\ufffd 😀 \\ud83d"),
        (b"a\xff\xe7b", "a\ufffd\ufffdb"),
    ],
)
def test_broken_characters_are_replaced(home, written, read):
    result = {"type": "tool_result", "tool_use_id": "t", "content": "HERE"}
    lines = [claude_prompt("HERE"), claude_prompt([result])]
    append(claude_path(home), *(json.dumps(line).encode().replace(b"HERE", written) + b"\n" for line in lines))
    _, prompt, result = events_of("s1")
    assert (prompt.text, result.output) == (read, read)


def test_a_locale_that_is_not_utf8_changes_nothing(home):
    append(claude_path(home), claude_prompt("结账 🛒", cwd="/w/项目🛒"), claude_reply("m", 5, cwd="/w/项目🛒"))
    ascii_only = {**os.environ, "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    (session,) = json.loads(run("sessions", "--all", "--json", env=ascii_only).stdout)
    assert (session["title"], session["project"]["name"], session["tokens"]["output"]) == ("结账 🛒", "项目🛒", 5)


def test_a_bom_crlf_and_blank_lines_change_nothing(home):
    lines = [json.dumps(line).encode() for line in (claude_prompt("hi"), claude_reply("m", 5))]
    append(claude_path(home, "clean"), b"\n".join(lines) + b"\n")
    append(claude_path(home, "saved"), b"\xef\xbb\xbf" + b"\r\n\r\n".join(lines) + b"\r\n  \r\n")
    assert events_of("saved") == events_of("clean") != []


def test_bad_lines_are_counted_and_shown_and_the_rest_loads(home):
    deep = b'{"type":"user","x":' + b"[" * 1_000_000 + b"]" * 1_000_000 + b"}\n"
    odd = [{"type": "novel", "message": 7}, {"type": "novel"}, {"type": "assistant", "message": 7}, [1]]
    append(claude_path(home), claude_prompt("before"), b"{not json\n", deep, *odd, claude_reply("m", 5))
    session = session_of("s1")
    assert [event.damage for event in events_of("s1", Unreadable)] == [
        "malformed",
        "too_deep",
        "malformed",
        "malformed",
    ]
    assert (session.unreadable, session.unknown, session.turns, session.tokens.output) == (4, 2, 1, 5)


def test_a_50_megabyte_line_loads(home):
    append(claude_path(home), claude_prompt("x " * 25_000_000), claude_reply("m", 5))
    session = session_of("s1")
    assert (session.unreadable, session.turns, session.tokens.output) == (0, 1, 5)
    assert len(session.title) < 5000


def test_a_long_line_that_arrives_in_pieces_is_read_about_twice(home, monkeypatch):
    line, sizes = json.dumps(claude_prompt("x" * 8_000_000)).encode() + b"\n", []

    def counted(file, offset):
        for chunk in files.chunks_of(file, offset):
            sizes.append(len(chunk))
            yield chunk

    monkeypatch.setattr(appended, "chunks_of", counted)
    with Opened() as tower:
        for start in range(0, len(line), 400_000):
            append(claude_path(home), line[start : start + 400_000])
            tower.look()
        assert (tower.session("s1").turns, sum(sizes) < 2.5 * len(line)) == (1, True)


def test_a_line_past_the_limit_is_skipped_visibly(home, monkeypatch):
    monkeypatch.setattr(files, "LONGEST_LINE", 300_000)
    append(claude_path(home), claude_prompt("a"), claude_prompt("x" * 400_000), claude_prompt("b"))
    assert texts(events_of("s1", Prompt)) == ["a", "b"]
    assert [event.damage for event in events_of("s1", Unreadable)] == ["too_long"]


@pytest.mark.parametrize("damage", ["content", "header", "garbage"])
def test_a_bad_frame_is_counted_and_later_frames_load(home, damage):
    log = DshLog(home, "/w")
    log.prompt("first")
    start = log.path.stat().st_size
    log.end("in the bad frame")
    log.prompt("second")
    data = bytearray(log.path.read_bytes())
    if damage == "garbage":
        data[start:start] = b"\0" * 100
    else:
        data[start + (40 if damage == "content" else 4)] ^= 0xFF
    log.path.write_bytes(data)
    assert texts(events_of(log.id, Prompt)) == ["first", "second"]
    assert [event.damage for event in events_of(log.id, Unreadable)] == ["bad_frame"]


def test_dsh_logs_read_the_same_uncompressed_and_as_one_large_frame(home, monkeypatch):
    install("dsh/plain", home)
    (path,) = home.glob(".dsh/sessions/*/*/*")
    expected, text = events_of("5c8e"), zstd.decompress(path.read_bytes())
    monkeypatch.setattr(files, "CHUNK", 700)
    monkeypatch.setattr(reading, "SPAN_BYTES", 1500)
    path.write_bytes(zstd.compress(text))
    assert events_of("5c8e") == expected
    path.unlink()
    path.with_suffix("").write_bytes(text)
    assert events_of("5c8e") == expected


def test_only_the_newest_generation_counts(home):
    install("dsh/plain-v3", home)
    (old,) = home.glob(".dsh/sessions/*/*/*")
    with Opened() as tower:
        before = tower.session("3d4f")
        extra = {"type": "session/title", "seq": 999, "time": 1, "data": {"title": "Migrated"}}
        old.with_name("session.v4.jsonl.zstd").write_bytes(old.read_bytes() + zstd.compress(json.dumps(extra).encode()))
        old.with_name("session.migration.x.jsonl.zstd.tmp").write_bytes(b"half")
        (after,) = tower.look().sessions()
    assert (after.title, after.tokens, after.turns) == ("Migrated", before.tokens, before.turns)
    assert sum(output for (output,) in ledger("output")) == before.tokens.output


@pytest.mark.parametrize("how", ["shrink", "rewrite", "rename"])
def test_a_log_that_shrinks_or_is_replaced_starts_over(home, how):
    path = claude_path(home)
    append(path, claude_prompt("one"), claude_reply("m1", 10))
    first = path.read_bytes()
    append(path, claude_prompt("two"), claude_reply("m2", 20))
    with Opened() as tower:
        assert tower.session("s1").tokens.output == 30
        if how == "shrink":
            path.write_bytes(first)
        else:
            new = path if how == "rewrite" else path.with_suffix(".new")
            new.write_bytes(first)
            append(new, claude_prompt("a longer second"), claude_reply("m3", 0))
            new.replace(path)
        assert tower.look().session("s1").tokens.output == 10
        assert "two" not in texts(tower.events("s1", Prompt))
    append(path, claude_reply("m4", 1))
    assert session_of("s1").tokens.output == 11
    assert ("m2", 20, 0) in ledger("reply, output, in_log")


def test_work_follows_the_new_bytes(home, monkeypatch):
    for number in range(300):
        append(claude_path(home, f"old{number}"), claude_prompt("old"))
    append(
        claude_path(home),
        *(claude_reply(f"m{number}", block={"type": "text", "text": "x" * 9000}) for number in range(900)),
    )
    session_of("s1")
    opened, fed = set(), []
    read_records = Lines.records

    def counted(lines, cursor):
        opened.add(lines.file.name)
        for records, after in read_records(lines, cursor):
            fed.extend(records)
            yield records, after

    monkeypatch.setattr(Lines, "records", counted)
    append(claude_path(home), claude_reply("last"))
    with Opened() as tower:
        assert (tower.session("s1").tokens.output, len(fed), len(opened)) == (901, 1, 1)
        assert len(tower.events("s1", limit=10, before=700)) == 10
    assert len(fed) < 80


def test_logs_at_rest_are_neither_held_open_nor_read_again_even_with_a_bad_line(home, monkeypatch):
    for number in range(20):
        append(claude_path(home, f"s{number}"), claude_prompt("hi"), b"{not json\n")
    with Opened() as tower:
        assert tower.events("s0", Unreadable)
        assert [file for file in psutil.Process().open_files() if file.path.endswith(".jsonl")] == []
        opened = []
        monkeypatch.setattr(appended, "open_shared", opened.append)
        assert (len(tower.look().look().sessions()), opened) == (20, [])


def test_a_large_log_is_opened_without_being_held_in_memory(home):
    block = {"type": "text", "text": "x" * 100_000}
    append(claude_path(home), claude_prompt("hi"), claude_reply("first"))
    session_of("s1")  # For the imports.
    append(claude_path(home), *(claude_reply(f"m{number}", block=block) for number in range(200)))
    tracemalloc.start()
    try:
        with Opened() as tower:
            assert (tower.session("s1").tokens.output, len(tower.events("s1", limit=10))) == (201, 10)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < claude_path(home).stat().st_size / 4


def test_totals_are_marked_while_a_log_waits_to_be_read(home, monkeypatch):
    monkeypatch.setattr(index, "INLINE_BYTES", 0)

    async def marks(tower):
        tower.sweep()
        return (await tower.query(SessionQuery())).indexing is not None, (await tower.usage(UsageQuery())).partial

    with Opened() as tower:
        append(claude_path(home), claude_reply("m", 5))
        assert tower.run(marks(tower.tower)) == (True, True)
        assert tower.run(marks(tower.look().tower)) == (False, False)


@pytest.mark.parametrize("scenario", {one.partition("/")[0]: one for one in SCENARIOS}.values())
def test_logs_that_are_rotated_or_gzipped_keep_their_usage_and_count_once_when_back(home, scenario):
    install(scenario, home)
    with Opened() as tower:
        tower.run(tower.tower.records.save())
        listed, totals = {one.id: one.tokens for one in tower.sessions()}, reported().totals
        logs = {path: path.read_bytes() for path in (Path(log.path) for log in tower.tower.index.logs.values())}
        for path, data in logs.items():
            path.rename(f"{path}.1")
            Path(f"{path}.gz").write_bytes(gzip.compress(data))
        assert (tower.look().sessions(), reported().totals, tower.tower.catalog.problems) == ([], totals, {})
        for path, data in logs.items():
            path.write_bytes(data)
        assert {one.id: one.tokens for one in tower.look().sessions()} == listed != {}
    assert reported().totals == totals


def test_one_id_is_two_sessions_in_two_agents_and_one_in_two_folders(home):
    append(claude_path(home, project="-old"), claude_prompt("moved"), claude_reply("m", 5))
    os.utime(claude_path(home, project="-old"), (1000, 1000))
    append(claude_path(home), claude_prompt("moved"), claude_reply("m", 5), claude_reply("n", 2))
    append(home / ".qoder/projects/-w/s1.jsonl", claude_prompt("other", origin={"kind": "human"}))
    with Opened() as tower:
        assert sorted((one.id, one.title) for one in tower.sessions()) == [
            ("claude:s1", "moved"),
            ("qoder:s1", "other"),
        ]
    assert reported().totals.tokens.output == 7


def test_projects_come_from_the_recorded_folder(home):
    for name, cwd in {"a": "/w/项目", "b": "/w/测试", "c": "C:\\work\\a_b", "d": "C:\\work\\a-b"}.items():
        edit = {"type": "tool_use", "id": "t", "name": "Write", "input": {"file_path": "src/../x.py", "content": ""}}
        result = claude_prompt([{"type": "tool_result", "tool_use_id": "t"}], cwd=cwd)
        append(
            claude_path(home, name, "shared"),
            claude_prompt("hi", cwd=cwd),
            claude_reply("m", block=edit, cwd=cwd),
            result,
        )
    with Opened() as tower:
        sessions = [tower.session(name) for name in "abcd"]
    assert [session.project.name for session in sessions] == ["项目", "测试", "a_b", "a-b"]
    assert len({session.project.ref for session in sessions}) == 4
    assert [sessions[0].files_edited, sessions[2].files_edited] == [["/w/项目/x.py"], ["C:\\work\\a_b\\x.py"]]


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="this system has no FIFOs")
def test_things_named_like_logs_do_no_harm(home):
    append(claude_path(home), claude_prompt("hi"))
    os.mkfifo(claude_path(home, "pipe"))
    claude_path(home, "folder").mkdir()
    claude_path(home, "dangling").symlink_to(home / "nowhere")
    claude_path(home, "loop").symlink_to(claude_path(home, "loop"))
    with Opened() as tower:
        assert [session.native_id for session in tower.sessions() if not session.unreadable] == ["s1"]


def test_agents_files_are_never_written(home):
    install("claude/subagent", home)
    install("dsh/plain", home)

    def snapshot():
        paths = [*home.glob(".claude/**/*"), *home.glob(".dsh/**/*")]
        return {
            path: (path.stat().st_ctime_ns, path.is_file() and hashlib.md5(path.read_bytes()).digest())
            for path in paths
        }

    before = snapshot()
    with Opened() as tower:
        for session in tower.sessions():
            assert tower.events(session.id)
            tower.run(tower.tower.set_nickname(session.id, "named"))
    assert snapshot() == before


@pytest.mark.parametrize(
    ("variable", "scenario", "moved"),
    [
        ("CLAUDE_CONFIG_DIR", "claude/killed", ".claude"),
        ("CLAUDE_PROJECTS_ROOT", "claude/killed", ".claude/projects"),
        ("DSH_HOME", "dsh/plain", ".dsh"),
        ("DSH_SESSIONS_ROOT", "dsh/plain", ".dsh/sessions"),
    ],
)
def test_moved_roots_are_honoured(tmp_path, monkeypatch, variable, scenario, moved):
    install(scenario, tmp_path / "elsewhere")
    monkeypatch.setenv(variable, str(tmp_path / "elsewhere" / moved))
    with Opened() as tower:
        assert len(tower.sessions()) == 1
