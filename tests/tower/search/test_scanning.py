"""A scan that skips spans by their raw bytes finds what decoding everything finds."""

import json
import random
import sys
import unicodedata
from concurrent.futures import BrokenExecutor

import pytest

from tailtower.model.search import INDEXED_KINDS, SCANNED_KINDS, SearchQuery
from tailtower.sources import files
from tailtower.tower import reading
from tailtower.tower.search import finder, scanning, screen
from tailtower.tower.search.hits import Sieve
from tailtower.tower.search.passages import texts_of
from tailtower.tower.search.terms import Terms
from tailtower.tower.search.words import composed, folded, tokens
from tests.support import journal
from tests.support.search import Searching
from tests.support.tower import RECORDINGS, append, claude_path, claude_prompt, install

PIECES = [
    *'abkKsSiI1 _-.\n"\\/<>ßẞſİıﬁ\u212a\u0307\u0301\u0345éÉпПςΣαᾴ结账\uf900\u8c48か\u3099が한\U00010400\U00010428',
    *("\x1b[31m", "\x1b[0m", "\x1b]8;;a\x07", "\u1112\u1161\u11ab", "ss", "fi", "ab"),
]
SCENARIOS = sorted(path.parent.relative_to(RECORDINGS).as_posix() for path in RECORDINGS.glob("*/*/expected.json"))
QUOTING = [one for one in SCENARIOS if scanning.source_named(one.partition("/")[0]).decoder().quotes]


@pytest.fixture
def small_spans(monkeypatch):
    monkeypatch.setattr(reading, "SPAN_BYTES", 1)
    monkeypatch.setattr(files, "CHUNK", 300)
    monkeypatch.setattr(scanning, "PIECE_SPANS", 3)
    monkeypatch.setattr(finder, "SCREENED_BYTES", 0)


def own_events(tower):
    for log_id, entry in tower.tower.index.entries.items():
        yield log_id, [one for one in tower.events(log_id, limit=10**6) if one.seq >= entry.summary.inherited_before]


def check(tower, logs, text, limit):
    kinds = [kind for kind in INDEXED_KINDS + SCANNED_KINDS if kind != "title"]
    sieve = Sieve(SearchQuery(text=text, limit=limit), kinds, tower.door)
    plain = sieve.newest(one for log_id, events in logs for one in sieve.events(log_id, events))[:limit]
    plain = plain if sieve.terms else []
    hits = tower.scanned(text, kinds=kinds, limit=limit)
    assert [(hit.session, hit.seq, hit.snippet) for hit in hits] == [(x.log_id, x.seq, x.snippet) for x in plain], text
    return hits


def jumble(rng, most):
    return "".join(rng.choices(PIECES, k=rng.randint(1, most)))


def test_no_spelling_of_a_text_hides_its_words():
    rng, turned_away = random.Random(1), 0
    spellings = [
        json.dumps,
        lambda text: json.dumps(text, ensure_ascii=False),
        lambda text: json.dumps(json.dumps(text)),
        lambda text: json.dumps(text).replace("k", "\\u006B"),
        lambda text: json.dumps([{"text": text[:2]}, {"text": text[2:]}], ensure_ascii=False),
    ]
    for _ in range(400):
        text = jumble(rng, 8)
        may_match = screen.screen_of(screen.patterns_for(tokens(composed(text))), "", "")
        assert all(may_match(spell(text).encode()) for spell in spellings), ascii(text)
        turned_away += not may_match(b'{"type":"other"}')
    assert turned_away > 250


def test_no_character_beyond_the_table_changes():
    beyond = "".join(map(chr, range(screen.LAST_CHANGING + 1, sys.maxunicode + 1)))
    assert folded(unicodedata.normalize("NFD", beyond)) == beyond


def test_a_phrase_screen_turns_away_no_match():
    rng, matched, turned_away = random.Random(2), 0, 0
    for _ in range(600):
        typed = jumble(rng, 5)
        terms = Terms(rng.choice([typed, f'"{typed}"']))
        may_match = screen.phrase_screen(terms.typed)
        for spelled in (typed, typed.upper(), folded(typed), typed.title().replace(" ", "")):
            if terms.match(composed(text := unicodedata.normalize(rng.choice(["NFC", "NFD"]), spelled))):
                matched += 1
                assert may_match(text.encode()), ascii((typed, text))
        turned_away += not may_match(b"other")
    assert (matched > 1000, turned_away > 200) == (True, True)


def test_a_phrase_among_screened_candidates(home, monkeypatch):
    monkeypatch.setattr(finder, "UNSCREENED_ROWS", 2)
    monkeypatch.setattr(finder, "SCREENED_TOGETHER", 2)
    texts = ["The End", "theEnd", "the \x1b[1mend", "the, end"]
    append(claude_path(home), *(claude_prompt(one) for text in texts for one in (text, *["end the war"] * 4)))
    with Searching() as tower:
        assert sorted(tower.found('"the end"')) == ["The End", "the end", "the, end", "theEnd"]


@pytest.mark.parametrize("scenario", QUOTING)
def test_a_recording_quotes_every_word(scenario, home, small_spans):
    install(scenario, home)
    with Searching() as tower:
        logs = list(own_events(tower))
        texts = [text for _, events in logs for event in events for _, text in texts_of(event)]
        words = sorted({token for text in texts for token in tokens(composed(text))})
        for word in random.Random(scenario).sample(words, min(3, len(words))):
            check(tower, logs, word, 100)


def test_most_spans_are_not_decoded(home, small_spans, monkeypatch):
    texts = ["horse " * 50] * 30 + ["ze\x1b[1mB<bash-stdout>ra"] + ["horse " * 50] * 30
    append(claude_path(home), *map(claude_prompt, texts))
    decoded = []
    monkeypatch.setattr(scanning, "events_of", lambda *given: decoded.append(1) or reading.events_of(*given))
    with Searching() as tower:
        assert [hit.snippet for hit in tower.scanned("zebra")] == ["zeBra"]
    assert len(decoded) < 4


def test_an_event_counts_in_its_latest_form(home, small_spans):
    log = journal.start()
    journal.tell(log, "tool_call", toolCallId="1", kind="execute", title="run", rawInput={"command": "zebra"})
    for number in range(20):
        journal.tell(log, "notice", title=f"{number} " * 100)
    journal.tell(log, "tool_call_update", toolCallId="1", rawInput={"command": "okapi"})
    with Searching() as tower:
        assert (tower.scanned("zebra"), [hit.snippet for hit in tower.scanned("okapi")]) == ([], ["okapi"])


@pytest.mark.parametrize("hands", ["thread", "workers", "killed"])
def test_random_logs(hands, home, small_spans, monkeypatch):
    def killed(*_):
        raise BrokenExecutor

    rng = random.Random(hands)
    for name in "abcd":
        prompts = (claude_prompt(jumble(rng, 30), at=1_798_000_000 + rng.randrange(99)) for _ in range(15))
        append(claude_path(home, name), *sorted(prompts, key=lambda line: line["timestamp"]))
    if hands == "workers":
        monkeypatch.setattr(scanning, "POOL_BYTES", 0)
    elif hands == "killed":
        monkeypatch.setattr(scanning, "wanted_in", killed)
    with Searching() as tower:
        logs = list(own_events(tower))
        queries = [jumble(rng, 2) for _ in range(40)] if hands == "thread" else ["ab"]
        assert sum(bool(check(tower, logs, query, rng.choice([3, 100]))) for query in queries) > len(queries) / 3
