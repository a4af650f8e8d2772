"""Any log, cut into any pieces, with restarts in between, ends with the same events and totals as one read."""

import itertools
import random
import shutil

import msgspec
import pytest

from tailtower.config.folders import cache_dir, data_dir
from tailtower.demo.claude_log import ClaudeLog
from tailtower.demo.dsh_log import DshLog
from tailtower.sources import files
from tailtower.tower import index, reading
from tests.support.tower import RECORDINGS, Opened, append, ledger

LOGS = sorted(path for pattern in ("claude/**/*.jsonl", "dsh/**/*.zstd") for path in RECORDINGS.glob(pattern))
JUNK = (b"{half\n", b"\n", b'{"type":"novel"}\n', b"\xff\xfe\n")


def outcome(tower, rng=None):
    (session,) = tower.sessions()
    events = []
    # Pages of any size must join up to the same whole.
    while page := tower.events(
        session.id, limit=rng.randint(1, 40) if rng else 10**6, before=events[0].seq if events else None
    ):
        events[:0] = page
    assert [event.seq for event in events] == list(range(len(events)))
    for change in (change for event in events for change in getattr(event, "changes", ())):
        change.ref = ""  # Its salt goes with the data folder.
    return msgspec.structs.replace(session, project=None), events


def check(path, data, rng, monkeypatch):
    append(path, data)
    with Opened() as tower:
        expected = outcome(tower)
    expected_rows = ledger()
    for folder in (cache_dir(), data_dir()):
        shutil.rmtree(folder)
    path.unlink()
    monkeypatch.setattr(reading, "SPAN_BYTES", rng.choice([1, 2000, 20_000]))
    monkeypatch.setattr(files, "CHUNK", rng.choice([100, 3000, 100_000]))
    monkeypatch.setattr(index, "INLINE_BYTES", rng.choice([500, 1 << 20]))
    cuts = sorted({0, len(data), *(rng.randrange(len(data)) for _ in range(rng.randint(2, 25)))})
    pieces = [data[start:end] for start, end in itertools.pairwise(cuts)]
    while pieces:
        with Opened() as tower:
            for _ in range(min(len(pieces), rng.randint(1, 8))):
                append(path, pieces.pop(0))
                (session,) = tower.look().sessions()
                if rng.random() < 0.5:
                    tower.events(session.id, limit=5)
        if rng.random() < 0.15:
            shutil.rmtree(cache_dir())
    with Opened() as tower:
        assert outcome(tower, rng) == expected
    assert ledger() == expected_rows
    return expected[0]


@pytest.mark.parametrize("log", LOGS, ids=lambda log: f"{log.relative_to(RECORDINGS).parts[1]}-{LOGS.index(log)}")
def test_a_recording_in_pieces(log, home, monkeypatch):
    names = log.relative_to(RECORDINGS).parts
    check(home.joinpath(*names[3:]), log.read_bytes(), random.Random(LOGS.index(log)), monkeypatch)


@pytest.mark.parametrize("log_type", [ClaudeLog, DshLog])
@pytest.mark.parametrize("seed", range(12))
def test_a_random_log_in_pieces(log_type, seed, home, tmp_path, monkeypatch):
    rng = random.Random(seed)
    log = log_type(tmp_path / "draft", "/w", at=1_700_000_000, seed=seed)
    for _ in range(rng.randint(1, 5)):
        if log.size and rng.random() < 0.25:
            log = log.fork()
        log.prompt(rng.choice(["修复 🛒\u2028", "fix it"]))
        for _ in range(rng.randrange(5)):
            log.wait(rng.uniform(0, 9))
            log.think("hm")
            call = rng.choice([lambda one: one.run("make"), lambda one: one.edit("a.py", "a\nb\n", "a", "c")])(log)
            log.result(call, "out\n" * rng.randrange(300), exit_code=rng.choice([0, 0, 2]))
        rng.choice([log.end, log.compact, lambda: log.fail(429)])()  # noqa: B023
    data = log.path.read_bytes()
    if log_type is ClaudeLog:
        data = b"".join(line + b"\n" + rng.choice(JUNK) * (rng.random() < 0.1) for line in data.split(b"\n")[:-1])

    session = check(home / log.path.relative_to(tmp_path / "draft"), data, rng, monkeypatch)

    counted = msgspec.structs.asdict(session.tokens) | {
        key: getattr(session, key) for key in ("turns", "tool_calls", "tool_failures")
    }
    assert counted == {key: log.truth[key] for key in counted}
