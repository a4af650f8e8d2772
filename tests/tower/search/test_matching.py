"""What a query finds, and what an asker may learn from it."""

import random

import pytest

from tailtower.demo.claude_log import ClaudeLog
from tailtower.demo.dsh_log import DshLog
from tailtower.model.errors import BadRequestError
from tailtower.model.events import Call, Prompt, Reply
from tailtower.model.search import INDEXED_KINDS
from tests.support.search import Searching
from tests.support.tower import RECORDINGS, append, claude_path, claude_prompt, install

SECRET = "ghp_" + "Zq8xW3vT9rLm2KpB7nYc4HsD6fGj1AeU5oXi"
SOURCES = sorted({path.parent.parent.name for path in RECORDINGS.glob("*/*/expected.json")})
# A text, queries that find it, and queries that do not.
CASES = [
    ("The connection was reset", ["CONN", "conn*", "reset connection", '"was reset"', '"was res"*', "reset?"], ["set"]),
    ("alpha beta\ngamma", ['"beta gamma"', "“alpha beta”", '"alpha'], ['"beta alpha"', '"alpha bet"', "alpha OR x"]),
    (
        "getUserName(HTTPServer)",
        ["username", "GETUSER", "server", "user_name", '"user name"', "getUserName()"],
        ["ser_"],
    ),
    ("max_retry_count sha256", ["retry", "retry_count", "256", '"retry count"'], ["etry"]),
    ("open src\\cart\\total.py", ["cart/total.py", "total.py", ".py"], ["cart/other.py"]),
    ("修复结账页面的React错误", ["结账", "账页", "误", "react", "的react错", "结账 错误"], ["账结", "结页"]),
    ("ファイルを検索する", ["検索", "ファイル", "する"], ["索検"]),
    ("Ärger in der Straße, ПРИВЕТ cafe\u0301", ["ärger", "STRASSE", "привет", "CAFÉ"], ["rger"]),
    ("use c++ --force => now", ["c++", "--force", "=>", '"c++ --force"'], ["c#", "<="]),
    ("\x1b[31mfailed\x1b[0m twice", ['"failed twice"'], ["31m"]),
    ("averyveryverylongwordindeed", ["averyveryverylongwordin"], ["averyveryverylongwordout"]),
]


def write_prompts(home, texts, name="s1"):
    append(claude_path(home, name), *(claude_prompt(text, at=1_798_000_000 + at) for at, text in enumerate(texts)))


def marked(hit):
    return [hit.snippet[start:end] for start, end in hit.highlights]


def test_words_phrases_parts_and_scripts(home):
    write_prompts(home, [text for text, _, _ in CASES])
    with Searching() as tower:
        for position, (_, finding, missing) in enumerate(CASES):
            for query in finding + missing:
                hits = [hit for hit in tower.search(query).hits if hit.time == 1_798_000_000 + position]
                assert len(hits) == (query in finding), query
                assert all(map(marked, hits)), query


def test_whatever_is_typed_the_index_and_a_scan_agree(home):
    rng = random.Random(10)
    pieces = [
        *"\"'*()^:-+{}_./\\%\0\n é结账ßİı🛒▓",
        " ",
        " ",
        "AND",
        "NEAR",
        "or",
        "get",
        "User",
        "HTTP",
        "42",
        "\u0301",
    ]

    def jumble(most, more=()):
        return "".join(rng.choices([*pieces, *more], k=rng.randint(1, most)))

    write_prompts(home, [jumble(25) for _ in range(60)])
    with Searching() as tower:
        with_hits = 0
        for query in [jumble(4, ["\ud800"]) for _ in range(250)]:
            hits = tower.search(query, limit=100).hits
            assert hits == tower.scanned(query, limit=100), repr(query)
            with_hits += bool(hits)
        assert with_hits > 60
        with pytest.raises(BadRequestError, match="1,000 characters"):
            tower.search("x" * 1001)


def test_a_snippet_is_one_plain_line_around_the_match(home):
    write_prompts(home, ["🛒 far " * 100 + "\x1b[31m <b>needle</b>\n" + "away " * 100])
    with Searching() as tower:
        (hit,) = tower.search("NEEDLE").hits
        assert marked(hit) == ["needle"]
        assert (hit.snippet[0], hit.snippet[-1]) == ("…", "…")
        assert "far <b>needle</b> away" in hit.snippet
        assert tower.events(hit.session, limit=1, before=hit.seq + 1)[0].id == hit.event


def test_a_snippet_drops_the_marks_of_a_reply_and_no_part_of_its_code(home):
    untouched = "2**3**4, src/**/a/**/b, f(**a, **b), rows[0](x), #5"
    with ClaudeLog(home, "/work/shop").attach() as log:
        log.prompt("**needle**")
        log.end(f"## Done\n**A `needle`**, 是**好**的 [see](/guide) ``a`**b**`` {untouched}\n```sh\n# `c`\n```\n|-|:-|")
    with Searching() as tower:
        hits = {hit.kind: hit for hit in tower.search("needle").hits}
        assert hits["reply"].snippet == f"Done A needle, 是好的 see a`**b** {untouched} # `c`"
        assert (marked(hits["reply"]), hits["prompt"].snippet) == (["needle"], "**needle**")
        (link,) = tower.search("guide").hits
        assert (marked(link), "[see](/guide)" in link.snippet) == (["guide"], True)


@pytest.mark.parametrize("source", SOURCES)
def test_every_recorded_prompt_reply_and_command_is_found_once(source, home):
    for expected in sorted((RECORDINGS / source).glob("*/expected.json"))[:3]:
        install(f"{source}/{expected.parent.name}", home)
    with Searching() as tower:
        wanted = {}
        for session in tower.sessions():
            for event in tower.events(session.id, Prompt | Reply | Call):
                words = (event.target if isinstance(event, Call) else event.text)[:40].replace('"', " ").split()
                if words and event.seq >= session.inherited_before:
                    wanted.setdefault(" ".join(words[:3]), []).append((session.id, event.id))
        assert wanted
        for query, events in wanted.items():
            hits = [(hit.session, hit.event) for hit in tower.search(query, limit=1000).hits if hit.kind != "title"]
            assert [hits.count(event) for event in events] == [1] * len(events), query


def test_filters_kinds_and_the_limit(home):
    shop, blog = ClaudeLog(home, "/w/shop", at=1_700_000_000), DshLog(home, "/w/blog", at=1_710_000_000)
    for log in (shop, blog):
        log.prompt("zebra asked")
        log.title("zebra title")
        log.think("zebra thought")
        log.result(log.run("echo zebra"), "zebra printed")
        log.result(log.read("zebra.py", "nothing"))
        log.end("zebra answered")
    with Searching() as tower:
        hits = tower.search("zebra").hits
        assert sorted(hit.kind for hit in hits) == sorted(INDEXED_KINDS * 2)
        assert [hit.time for hit in hits] == sorted((hit.time for hit in hits), reverse=True)
        for only, log in [
            ({"agents": ["DSH"]}, blog),
            ({"project": "Shop"}, shop),
            ({"project": "/w/shop/"}, shop),
            ({"project": hits[0].project.ref}, blog),
            ({"since": 1_705_000_000}, blog),
            ({"until": 1_705_000_000}, shop),
        ]:
            assert [hit.session for hit in tower.search("zebra", **only).hits] == [log.id] * 5
            assert {hit.session for hit in tower.scanned("zebra", **only)} == {log.id}
        assert tower.found("zebra", kinds=["command"]) == ["echo zebra"] * 2
        assert (tower.search("zebra", limit=9).more, tower.search("zebra", limit=10).more) == (True, False)
        assert [hit.kind for hit in tower.scanned("zebra thought")] == ["thinking"] * 2
        assert [hit.kind for hit in tower.scanned("printed", kinds=["output"])] == ["output"] * 2
        for bad, message in [({"agents": ["nobody"]}, "claude"), ({"kinds": ["output"]}, "scan")]:
            with pytest.raises(BadRequestError, match=message):
                tower.search("zebra", **bad)


@pytest.mark.parametrize("log_type", [ClaudeLog, DshLog])
def test_a_subagent_is_searched_and_a_fork_repeats_nothing(home, log_type):
    parent = log_type(home, "/w")
    parent.prompt("shared history")
    call, child = parent.delegate("look", "look around")
    child.end("what the child saw")
    parent.result(call, "fine")
    parent.end("done")
    fork = parent.fork()
    with Searching() as tower:
        fork.prompt("history of its own")
        fork.end("done")
        tower.look()
        for hits in (tower.search("history").hits, tower.scanned("history")):
            assert sorted((hit.snippet, hit.session) for hit in hits) == [
                ("history of its own", fork.id),
                ("shared history", parent.id),
            ]
        assert [(hit.session, hit.parent) for hit in tower.search("child saw").hits] == [(child.id, parent.id)]


def test_a_secret_can_be_neither_confirmed_nor_cut_out_of_its_mask(home):
    log = ClaudeLog(home, "/w/falcon")
    log.prompt(f"{SECRET} {'x' * 40} needle {'y' * 175} {SECRET}")
    log.title(SECRET)
    log.result(log.read(".env", "COLOUR=heliotrope"))
    with Searching() as tower:
        assert len(tower.found(SECRET[:9])) == 2
        assert tower.scanned("heliotrope")
        assert tower.found("needle", project="falcon")
    with Searching("secrets", literals=("falcon",)) as tower:
        for guess in (SECRET, SECRET[:9], f"needle {SECRET[4:9]}", "heliotrope", "falcon"):
            assert tower.search(guess, limit=0) == tower.search("absent", limit=0)
            assert tower.scanned(guess) == []
        assert tower.found("needle", project="falcon") == []
        (snippet,) = tower.found("needle")
        assert snippet.endswith("▓…")
        assert "Zq8" not in snippet


def test_text_is_masked_as_it_was_written(home):
    write_prompts(home, ["needle cafe\u0301"])
    with Searching("secrets", literals=("cafe\u0301",)) as tower:
        assert (tower.found("café"), tower.found("needle")) == ([], ["needle ▓▓▓▓▓"])


def test_a_scan_reports_progress_and_reads_no_further_than_it_must(home, monkeypatch):
    monkeypatch.setattr("tailtower.tower.search.finder.STEP_SECONDS", 0)
    monkeypatch.setattr("tailtower.tower.search.scanning.PIECE_SPANS", 1)
    monkeypatch.setattr("tailtower.tower.reading.SPAN_BYTES", 1)
    monkeypatch.setattr("tailtower.sources.files.CHUNK", 300)
    for number in range(5):
        append(claude_path(home, f"s{number}"), *(claude_prompt("zebra", at=1e9 + number * 9 + n) for n in range(4)))
    with Searching() as tower:
        steps = tower.steps("zebra", limit=100)
        done = [step.progress.bytes_done for step in steps]
        assert (done, done[-1]) == (sorted(set(done)), steps[0].progress.bytes_total)
        assert [step.done for step in steps].index(True) == len(steps) - 1
        assert len(steps[-1].hits) == 20
        *early, last = tower.steps("zebra", limit=2)
        assert {step.progress.logs_done for step in early} == {0}
        assert (last.hits, last.more) == (steps[-1].hits[:2], True)
