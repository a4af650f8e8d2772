"""Marked values, planted in every text field of every source's recordings, come out of no route."""

import contextlib
import json
import re
import sqlite3
import zlib
from pathlib import Path

import pytest

from tailtower.sources.registry import BUILT_IN
from tailtower.tower.readers.frames import zstd
from tests.support.journal import play_a_turn, start
from tests.support.server import Served
from tests.support.tower import RECORDINGS, install

pytestmark = pytest.mark.server

SECRET = "ghp" + "_" + "Zq7" * 12
EMAIL = "planted@example.org"
ID_FIELDS = ("id", "native_id", "parent", "parent_native_id", "subagent")
WORD = re.compile(r"[\w/:+-]*(?:\.\d+Z)?")
DATABASE_TEXT = {
    "part": ["data"],
    "message": ["data"],
    "session": ["title", "directory", "version"],
    "todo": ["content"],
}


def planted(value, chosen, key=""):
    if isinstance(value, dict):
        return {name: planted(item, chosen, name) for name, item in value.items()}
    if isinstance(value, list):
        return [planted(item, chosen, key) for item in value]
    if not isinstance(value, str):
        return value
    with contextlib.suppress(ValueError):
        if value.startswith(("{", "[", '"')):
            return json.dumps(planted(json.loads(value), chosen, key))
    return f"{value} {SECRET} {EMAIL}" if chosen(key, value) else value


def plant_in_file(path, chosen):
    if path.suffix == ".db":
        with contextlib.closing(sqlite3.connect(path)) as database, database:
            for table, columns in DATABASE_TEXT.items():
                for column in columns:
                    database.create_function("plant", 1, lambda text, key=column: planted(text, chosen, key))
                    database.execute(f"UPDATE {table} SET {column} = plant({column})")
    elif path.suffix in (".jsonl", ".json", ".zstd"):
        data = zstd.decompress(path.read_bytes()) if path.suffix == ".zstd" else path.read_bytes()
        records = [data] if path.suffix == ".json" else filter(None, data.split(b"\n"))
        data = "".join(planted(record.decode(), chosen) + "\n" for record in records).encode()
        path.write_bytes(zstd.compress(data) if path.suffix == ".zstd" else data)


def plant_in_a_journal(chosen):
    journal = start()
    play_a_turn(journal)
    # The label is the user's own, from config.
    plant_in_file(Path(journal.log.path), lambda key, value: key != "label" and chosen(key, value))


def without_ids(value):
    if isinstance(value, dict):
        is_ours = "kind" in value or "state" in value
        return {key: without_ids(item) for key, item in value.items() if not (is_ours and key in ID_FIELDS)}
    return list(map(without_ids, value)) if isinstance(value, list) else value


def answers_by_source(server):
    answers = dict.fromkeys(BUILT_IN, "")
    for session in server.sessions():
        if SECRET not in session["id"]:
            events = server.events(session["id"])
            whole = [
                server.get(f"/api/sessions/{session['id']}/events/{one['seq']}") for one in events if one["clipped"]
            ]
            answers[session["source"]] += json.dumps(without_ids([session, events, whole]))
    return answers


def in_prose(key, value):
    return not WORD.fullmatch(value) or value.startswith("/")


def in_one_of_four(part):
    """Single words too. A decoder needs some of those intact, so they take turns."""
    return lambda key, value: in_prose(key, value) or zlib.crc32(key.encode()) % 4 == part


@pytest.mark.parametrize("chosen", [in_prose, *map(in_one_of_four, range(4))])
def test_no_planted_value_comes_out(home, chosen):
    for scenario in RECORDINGS.glob("*/*/home"):
        install(scenario.parent.relative_to(RECORDINGS), home)
    for path in list(filter(lambda path: path.is_file(), home.rglob("*"))):
        plant_in_file(path, chosen)
    plant_in_a_journal(chosen)
    with Served() as server:
        leaks = {
            source: re.findall(f".{{0,80}}(?:{SECRET[4:16]}|{EMAIL})", text)
            for source, text in answers_by_source(server).items()
        }
    assert not any(leaks.values()), leaks
    if chosen is in_prose:
        with Served("--redact", "off") as server:
            assert [source for source, text in answers_by_source(server).items() if text.count(SECRET) < 5] == []
