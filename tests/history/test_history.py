import pytest
from markdown_it import MarkdownIt

from tailtower.demo.claude_log import ClaudeLog
from tailtower.demo.dsh_log import DshLog
from tailtower.history import edits
from tailtower.history.edits import find_edits
from tailtower.history.inert import block, prose, span
from tailtower.history.turns import summarise_turn
from tests.support.server import Served, run
from tests.support.tower import Opened, install

HOSTILE = [
    "<img src=x onerror=alert(1)>",
    "![a](https://example.com/a.png)",
    "[a](javascript:alert(1))",
    "[a](&#106;avascript:alert(1))",
    "<JavaScript:alert(1)>",
    "[a]: javascript:alert(1)",
    "```\nan open fence",
    "````\n```\n<script>alert(1)</script>",
    "| a | b |\n|-|-|\n| `x | <b>` |",
    "> " * 200 + "<script>alert(1)</script>",
    "`` ` <i>",
    "a\r<script>",
]


@pytest.mark.parametrize("log_type", [ClaudeLog, DshLog])
def test_edits_come_in_pages_with_their_diffs(home, log_type, monkeypatch):
    monkeypatch.setattr(edits, "MOST_EVENTS_SEARCHED", 7)
    log = log_type(home, "/w")
    log.prompt("go")
    for number in range(6):
        log.result(log.create(f"{number % 2}.py", f"line {number}\n"))
        log.result(log.edit("failed.py", "a\n", "a", "b"), exit_code=1)
        for _ in range(number):
            log.result(log.run("ls"))

    def every(limit, file=None):
        found, before = [], None
        while True:
            page = tower.run(find_edits(tower.tower, log.id, limit, 0, before, file))
            found[:0] = [edit.change for edit in page.edits]
            if (before := page.before) is None:
                return found

    with Opened() as tower:
        changes = every(100)
        assert [(change.op, change.diff[-7:]) for change in changes] == [("create", f"+line {n}") for n in range(6)]
        assert (every(1), every(1, changes[1].ref)) == (changes, changes[1::2])


@pytest.mark.parametrize(("scenario", "ref"), [("claude/basic-tools", "a40a"), ("dsh/plain", "5c8e")])
def test_turns_add_up_to_their_session(home, scenario, ref):
    install(scenario, home)
    with Opened() as tower:
        session = tower.session(ref)
        starts = [event.seq for event in tower.events(ref) if event.__struct_config__.tag == "turn_start"]
        turns = [tower.run(summarise_turn(tower.tower, ref, seq + 2)) for seq in starts]
    assert [(turn.first_seq, turn.reason, turn.models) for turn in turns] == [
        (seq, "completed", [session.model]) for seq in starts
    ]
    assert sum(count.calls for turn in turns for count in turn.actions) == session.tool_calls
    assert sum(turn.tokens.total for turn in turns) == session.tokens.total
    assert sum(turn.cost_usd for turn in turns) == pytest.approx(session.cost_usd)
    assert (sorted(turns[0].files), turns[0].failures, turns[0].removed) == (session.files_edited, 1, 1)


def test_the_export_is_the_same_from_the_command_and_the_api(home, tmp_path):
    install("claude/basic-tools", home)
    printed = run("export", "a40a", "--redact", "stream").stdout
    with Served() as server:
        assert server.client.get("/api/sessions/a40a/export").text == printed
    assert all(
        words in printed
        for words in ("## Turn 1", "**You**\n\nFix the cart total", "```diff", "exit code 1", "failures: 1")
    )
    assert ("/home/dev" in printed, "/home/dev" in run("export", "a40a").stdout) == (False, True)
    (tmp_path / "kept.md").write_text("mine")
    assert run("export", "a40a", "-o", tmp_path / "kept.md", check=False).returncode == 1
    assert (tmp_path / "kept.md").read_text() == "mine"


@pytest.mark.parametrize("inert", [prose, block, span])
@pytest.mark.parametrize("tables", [False, True])
def test_hostile_text_stays_text(inert, tables):
    viewer = MarkdownIt("commonmark", {"maxNesting": 500}).enable(["table"] * tables)
    viewer.validateLink = lambda url: True
    for text in HOSTILE:
        html = viewer.render("\n\n".join([inert(text), prose("```\n<script>\n```\n\n[a]"), "# after"]))
        assert not any(tag in html for tag in ("<img", "<script", "<a ", "<b>", "<i>")), text
        assert html.endswith("<h1>after</h1>\n")


def test_no_field_of_a_log_is_markup_in_the_export(home):
    text = " ".join(HOSTILE[:3])
    log = ClaudeLog(home, f"/w/{text}", model=text)
    log.prompt(text)
    for write in (log.title, log.think, log.set_mode, lambda one: log.todos([one], done=0)):
        write(text)
    for call in (log.run(text), log.edit(text, text, text, f"{text}!"), log.call(text, {text: text}, text)):
        log.result(call, text, exit_code=1)
    log.start_job(text, text)
    log.end(text)
    viewer = MarkdownIt("commonmark")
    viewer.validateLink = lambda url: True
    html = viewer.render(run("export", log.id).stdout)
    assert (html.count("&lt;img") > 12, "<img" in html, "<a " in html) == (True, False, False)


def test_harmless_markdown_is_kept_as_written():
    text = "## Done\n\n| a |\n|-|\n| `<T>` |\n\n```html\n<b>\n```\n\n[Docs](https://example.com), [this](src/a.py)."
    assert prose(text) == text
