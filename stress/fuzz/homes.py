"""Fills a scratch home from the recordings, and spoils its files, each after its format."""

import contextlib
import json
import os
import sqlite3
from pathlib import Path
from random import Random

from stress.fuzz.case import Case
from stress.fuzz.mutate import spoiled_bytes, spoiled_record, spoiled_records, spoiled_scalar
from tailtower.tower.readers.frames import zstd
from tailtower.tower.workers import source_named
from tests.support import journal
from tests.support.tower import RECORDINGS, install

SOURCES = (*sorted(folder.name for folder in RECORDINGS.iterdir()), "acp")
LONG_AGO = 1_700_000_000


def fill(case: Case) -> list[Path]:
    """One scenario of one source. Returns its files."""
    source_named.cache_clear()  # A source knows the home in which it was made.
    source = case.dice.choice(SOURCES)
    if source == "acp":
        journal.play_a_turn(played := journal.start())
        played.close()
    else:
        scenario = case.dice.choice(sorted((RECORDINGS / source).glob("*/home"))).parent
        case.inputs["scenario"] = f"{source}/{scenario.name}"
        install(scenario, case.home)
    if source == "claude":
        _add_status_file(case)
    return sorted(path for path in case.home.rglob("*") if path.is_file() and not path.name.endswith("-wal"))


def spoil(path: Path, dice: Random) -> None:
    if path.suffix == ".db":
        _spoil_rows(path, dice)
    elif path.suffix == ".json":
        path.write_bytes(spoiled_record(path.read_bytes(), dice))
    else:
        write_records(path, spoiled_records(records_of(path), dice), dice)
    if dice.random() < (0.3 if path.suffix == ".zstd" else 0.05):
        path.write_bytes(spoiled_bytes(path.read_bytes(), dice))
    os.utime(path, (LONG_AGO, LONG_AGO))  # A fresh document that cannot be read counts as half written.


def records_of(path: Path) -> list[bytes]:
    data = path.read_bytes()
    return (zstd.decompress(data) if path.suffix == ".zstd" else data).removesuffix(b"\n").split(b"\n")


def write_records(path: Path, records: list[bytes], dice: Random) -> None:
    lines, step = [record + b"\n" for record in records], dice.choice((1, 4, 1000))
    if path.suffix == ".zstd":
        lines = [zstd.compress(b"".join(lines[at : at + step])) for at in range(0, len(lines), step)]
    path.write_bytes(b"".join(lines))


def _add_status_file(case: Case) -> None:
    """It names this process, so that it is believed."""
    status = json.loads(case.dice.choice(sorted(RECORDINGS.glob("claude/live/*.json"))).read_bytes())
    status = {name: value for name, value in status.items() if name not in ("procStart", "pidDomain")}
    log = min(case.home.glob(".claude/projects/*/*.jsonl"))
    (folder := case.home / ".claude/sessions").mkdir(exist_ok=True)
    (folder / f"{os.getpid()}.json").write_text(json.dumps(status | {"pid": os.getpid(), "sessionId": log.stem}))


def _spoil_rows(path: Path, dice: Random) -> None:
    """SQLite lets any column hold any type."""
    with contextlib.closing(sqlite3.connect(path)) as database, database:
        for _ in range(dice.choice((1, 5, 30))):
            table = dice.choice(("session", "message", "message", "part", "part", "part", "event"))
            rows = database.execute(f"SELECT rowid, * FROM {table}")
            columns = [column[0] for column in rows.description]
            row = dict(zip(columns, dice.choice(rows.fetchall() or [[0] * len(columns)]), strict=True))
            column = "data" if "data" in row and dice.random() < 0.75 else dice.choice(columns[1:])
            value = spoiled_scalar(row[column], dice) if dice.random() < 0.85 else dice.choice((None, b"\xff", "x", 5))
            with contextlib.suppress(sqlite3.IntegrityError, OverflowError, UnicodeEncodeError):
                database.execute(f"UPDATE {table} SET {column} = ? WHERE rowid = ?", (value, row["rowid"]))
