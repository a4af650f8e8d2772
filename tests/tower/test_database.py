"""The reader of databases, on the one source that has one."""

import json
import os
import random
import shutil
import sqlite3
from contextlib import closing

import pytest

from benchmarks.logs.opencode import DATABASE, RECORDED, Database, tool, write
from tailtower.config.folders import cache_dir
from tailtower.model.events import Prompt, Reply
from tailtower.sources import files
from tailtower.sources.opencode.tables import OpenCodeTables
from tailtower.sources.side_files import Followed
from tailtower.tower import reading
from tailtower.tower.readers.base import NotReadyError
from tailtower.tower.readers.connection import snapshot
from tests.support.tower import Opened, append, claude_path, claude_prompt, install, ledger
from tests.tower.test_pieces import outcome


@pytest.fixture
def database(home):
    made = Database(home)
    made.largest = made.session("ses_1")
    yield made
    made.connection.close()


def look(tower, database):
    database.connection.commit()
    return tower.look().session("opencode:ses_1")


@pytest.mark.parametrize(
    "query",
    [
        *(f"SELECT * FROM {table}" for table in ("account", "control_account", "credential", "session_share")),
        "SELECT count(*) FROM credential",
        "SELECT id FROM session WHERE EXISTS (SELECT 1 FROM account)",
        "SELECT * FROM disguise",
        "SELECT sql FROM sqlite_master",
        "ATTACH ':memory:' AS other",
        "PRAGMA wal_checkpoint",
        "DELETE FROM session",
    ],
)
def test_only_the_named_tables_can_be_read(database, query):
    database.connection.executescript("CREATE VIEW disguise AS SELECT * FROM credential")
    with snapshot(str(database.path), OpenCodeTables.allowed | {"disguise"}) as opened:
        assert list(opened.select("SELECT id FROM session", ())) == [(b"ses_1",)]
        with pytest.raises(sqlite3.DatabaseError, match=r"prohibited|not authorized"):
            opened.select(query, ())


def test_a_database_at_rest_gains_no_files(home):
    install("opencode/basic", home)
    with Opened() as tower:
        assert tower.events(tower.sessions()[0].id, Prompt)[1].text == "And what changed?"
    assert os.listdir((home / DATABASE).parent) == ["opencode.db"]
    assert (home / DATABASE).read_bytes() == RECORDED.read_bytes()


def test_a_read_without_locks_is_dropped_if_a_writer_comes(home):
    install("opencode/basic", home)
    with snapshot(str(home / DATABASE), {"session"}) as opened, closing(sqlite3.connect(home / DATABASE)) as writer:
        opened.confirm()
        writer.executescript("UPDATE session SET title = 'New'")
        with pytest.raises(NotReadyError):
            opened.confirm()


def test_live_rows_are_seen_and_the_writer_is_never_held_up(database):
    with Opened() as tower:
        database.append_prompt("In the WAL")
        assert look(tower, database).last_prompt == "In the WAL"
        assert database.connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone() == (0, 0, 0)
        database.connection.close()
        assert os.listdir(database.path.parent) == ["opencode.db"]


def test_a_locked_database_leaves_all_else_working(database, home):
    database.append_prompt("Before")
    with Opened() as tower:
        database.connection.execute("PRAGMA locking_mode = EXCLUSIVE")
        database.append_prompt("After")
        append(claude_path(home), claude_prompt("Elsewhere"))
        with pytest.raises(NotReadyError), snapshot(str(database.path), {"session"}) as opened:
            opened.select("SELECT id FROM session", ())
        assert {(one.last_prompt, one.unreadable) for one in tower.look().sessions()} == {
            ("Before", 0),
            ("Elsewhere", 0),
        }
        database.connection.close()
        assert tower.look().session(database.id).last_prompt == "After"


def test_a_file_that_is_no_database_leaves_all_else_working(home):
    append(home / DATABASE, b"not a database" * 100)
    append(claude_path(home), claude_prompt("Elsewhere"))
    with Opened() as tower:
        assert [session.last_prompt for session in tower.sessions()] == ["Elsewhere"]
        assert "it raised DatabaseError" in tower.tower.catalog.problems.values()


def test_a_write_leads_to_its_own_session_alone(home):
    database = write(home, 1, seed=1)
    with closing(database.connection), Opened() as tower:
        sessions = tower.sessions()
        assert {kind: sum(getattr(one.tokens, kind) for one in sessions) for kind in database.truth} == database.truth
        database.append_prompt("More")
        assert [log.id for log in tower.tower.catalog.locate(f"{database.path}-wal")] == [database.id]
        assert tower.tower.catalog.locate(f"{database.path}-wal") == []

        # The feed's row numbers are now used again.
        for table, column in (("event", "aggregate_id"), ("session", "id")):
            database.connection.execute(f"DELETE FROM {table} WHERE {column} = ?", (database.largest,))
        database.largest = sessions[-1].native_id
        database.append_prompt("Instead")
        assert len(tower.tower.catalog.locate(f"{database.path}-wal")) == 2
        assert len(tower.look().sessions()) == len(sessions) - 1


def test_an_undo_has_the_session_read_again(database):
    said = {"type": "text", "text": "Done."}
    names = [name for text in "AB" for name in (database.prompt("ses_1", text), database.reply("ses_1", said))]
    with Opened() as tower:
        assert look(tower, database).turns == 2
        database.connection.execute("DELETE FROM message WHERE id IN (?, ?)", names[2:])
        database.prompt("ses_1", "C")
        database.reply("ses_1", said)
        assert look(tower, database).turns == 2
        assert [prompt.text for prompt in tower.events(database.id, Prompt)] == ["A", "C"]
        database.remove("ses_1", names[0])
        assert look(tower, database).turns == 1


def test_an_abandoned_reply_blocks_nothing_and_counts_if_it_ends_after_all(database):
    database.prompt("ses_1", "A")
    dead = database.reply("ses_1", tool("bash", {"command": "sleep 9"}, "running"), ended=False)
    created = {"created": database.now - 20}
    database.prompt("ses_1", "B")
    database.reply("ses_1", {"type": "text", "text": "Done."})
    with Opened() as tower:
        session = look(tower, database)
        assert (session.turns, session.tokens.input, len(tower.events(database.id, Reply))) == (2, 100, 1)
        ended = {"role": "assistant", "time": {**created, "completed": database.now}, "tokens": {"input": 5}}
        database.message("ses_1", dead, ended)
        assert look(tower, database).tokens.input == 105


def test_a_database_without_the_change_feed_is_followed_too(database):
    database.prompt("ses_1", "A")
    database.reply("ses_1", tool("bash", {"command": "make"}, "running"), ended=False)
    database.connection.executescript("DROP TABLE event; DROP TABLE event_sequence")
    with Opened() as tower:
        assert look(tower, database).tool_failures == 0
        failing = "UPDATE part SET data = replace(data, 'running', 'error'), time_updated = time_updated + 1"
        database.connection.execute(failing)
        assert look(tower, database).tool_failures == 1


@pytest.mark.parametrize("seed", range(2))
def test_recorded_writes_in_pieces_end_as_one_read(seed, home, monkeypatch):
    """The recording's change feed holds every write that the real program made, in order."""
    rng, database = random.Random(seed), Database(home)
    monkeypatch.setattr(reading, "SPAN_BYTES", (1, 2000)[seed])
    monkeypatch.setattr(files, "CHUNK", (100, 3000)[seed])
    with closing(sqlite3.connect(f"{RECORDED.as_uri()}?immutable=1", uri=True)) as recorded:
        writes = [(kind, json.loads(data)) for kind, data in recorded.execute("SELECT type, data FROM event")]
    fresh_starts, read_on = [], reading.read_on

    def counted(source, log, so_far, *rest):
        fresh_starts.append(not so_far.progress.seal)
        return read_on(source, log, so_far, *rest)

    for module in ("index", "workers"):
        monkeypatch.setattr(f"tailtower.tower.{module}.read_on", counted)
    while writes:
        with Opened() as tower:
            for _ in range(min(len(writes), rng.randint(20, 60))):
                replay(database, *writes.pop(0))
                tower.look()
    assert sum(fresh_starts) == 1
    with Opened() as tower:
        in_pieces = outcome(tower, rng)
    rows = ledger()
    database.connection.close()
    shutil.rmtree(cache_dir())
    with Opened() as tower:
        session, events = outcome(tower)
    assert (session, *events) == (in_pieces[0], *in_pieces[1])
    assert (ledger(), in_pieces[0].tokens.input) == (rows, 13698)


def replay(database, kind, data):
    if part := data.get("part"):
        database.now = data["time"]
        database.part(part["sessionID"], part["messageID"], part, part["id"])
    elif kind.startswith("message"):
        database.message(data["sessionID"], data["info"]["id"], data["info"])
    else:
        database.session(data["sessionID"], data["info"]["title"], created=data["info"]["time"]["created"])
    database.connection.commit()


def test_only_the_end_of_a_long_side_log_is_read(tmp_path):
    followed, path = Followed(list, list.append, last_bytes=4), tmp_path / "log"
    append(path, b"a\nb\nc\n")
    assert followed.get(path) == [b"b\n", b"c\n"]
    append(path, b"d\ne\nf\n")
    assert len(followed.get(path)) == 5
