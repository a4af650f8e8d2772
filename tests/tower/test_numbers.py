import shutil

import pytest

from tailtower.config.folders import cache_dir, config_path, write_private
from tailtower.demo.claude_log import ClaudeLog
from tailtower.demo.dsh_log import DshLog
from tailtower.model.events import Compaction, Tokens, Usage
from tailtower.sources.claude import ClaudeSource
from tailtower.tower.readers.frames import zstd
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


def test_lines_of_one_reply_count_once_and_the_last_wins(home):
    append(claude_path(home), claude_prompt("hi"), *(claude_reply("m", output) for output in (1, 3, 427)))
    assert session_of("s1").tokens.output == 427
    assert [usage.tokens.output for usage in events_of("s1", Usage)] == [427]


def test_a_reply_repeated_much_later_counts_once_even_after_a_restart(home):
    append(claude_path(home), *(claude_reply(f"m{number}", 10) for number in range(500)))
    assert session_of("s1").tokens.output == 5000
    append(claude_path(home), claude_reply("m0", 11))
    assert session_of("s1").tokens.output == 5001


def test_a_fork_adds_only_its_own_tokens_and_equal_turns_both_count(home):
    turn = [claude_prompt("a", promptId="p1"), claude_reply("m1", 100)]
    append(claude_path(home, "parent"), *turn)
    append(claude_path(home, "twin"), *turn)
    append(claude_path(home, "fork"), claude_prompt("a", promptId="p2", at=9), claude_reply("m1", 100, at=9))
    assert session_of("fork").tokens.output == 100  # Nothing says yet that it is a copy.
    append(claude_path(home, "fork"), claude_prompt("b", promptId="p2"), claude_reply("m2", 50))
    assert [session_of(name).tokens.output for name in ("parent", "twin", "fork")] == [100, 100, 50]
    assert ledger("reply, output") == [("m1", 100), ("m1", 100), ("m2", 50)]
    assert [usage.cost_usd is None for usage in events_of("fork", Usage)] == [True, False]


@pytest.mark.parametrize("log_type", [ClaudeLog, DshLog])
def test_a_subagent_adds_to_its_parents_cost_once_and_never_to_its_context(home, log_type):
    parent = log_type(home, "/w")
    parent.prompt("go")
    parent.next_tokens = Tokens(1000, 10)
    _, child = parent.delegate("Look", "Look around")
    child.next_tokens = Tokens(90_000, 10)
    child.end()
    with Opened() as tower:
        (top,), below = tower.sessions(subagents=False), tower.session(child.id)
    assert (top.tokens, top.context.used, below.parent, below.title) == (Tokens(1000, 10), 1000, parent.id, "Look")
    assert top.cost_with_subagents_usd == pytest.approx(top.cost_usd + below.cost_usd)
    assert [subagent.id for subagent in top.subagents] == [child.id]


def test_each_reply_has_its_own_models_price(home):
    install("claude/price-mix", home)
    costs = [usage.cost_usd for usage in events_of("3f5f", Usage)]
    assert costs == pytest.approx([0.11, 0.1462, 0.0173, 0.06965])
    assert session_of("3f5f").cost_usd == pytest.approx(sum(costs))


def test_a_web_search_is_charged(home):
    install("claude/cut-short", home)
    assert [usage.cost_usd for usage in events_of("3c4f", Usage) if usage.side] == [0.01]


def test_an_unknown_model_is_unpriced_until_the_user_prices_it(home):
    append(claude_path(home), claude_reply("m1", 1000, model="claude-opus-5-99"))
    assert (session_of("s1").cost_usd, session_of("s1").unpriced_tokens) == (None, 1000)
    append(claude_path(home), claude_reply("m2", 1000))
    assert (session_of("s1").cost_usd, session_of("s1").unpriced_tokens) == (0.02, 1000)
    write_private(config_path(), b'[prices."claude-opus-5-99"]\ninput = 1\noutput = 5\n')
    assert (session_of("s1").cost_usd, session_of("s1").unpriced_tokens) == (0.025, 0)


@pytest.mark.parametrize("provider", [b"ollama", b"deepseek-account"])
def test_a_local_or_account_route_is_unpriced(home, provider):
    log = DshLog(home, "/w")
    log.prompt("hi")
    log.end()
    assert session_of(log.id).cost_usd > 0
    log.path.write_bytes(zstd.compress(zstd.decompress(log.path.read_bytes()).replace(b"deepseek-official", provider)))
    session = session_of(log.id)
    assert (session.cost_usd, session.unpriced_tokens) == (None, session.tokens.total)


def test_the_context_gauge_never_passes_full(home):
    append(claude_path(home), claude_reply("m1", model="claude-haiku-4-5", usage={"input_tokens": 150_000}))
    assert session_of("s1").context.window == 200_000
    append(claude_path(home), claude_reply("m2", model="claude-haiku-4-5", usage={"input_tokens": 300_000}))
    assert (session_of("s1").context.used, session_of("s1").context.window) == (300_000, None)


@pytest.mark.parametrize("log_type", [ClaudeLog, DshLog])
def test_the_gauge_falls_after_compaction(home, log_type):
    log = log_type(home, "/w")
    log.prompt("x" * 300_000)
    log.end()
    before = session_of(log.id).context.used
    log.compact()
    context = session_of(log.id).context
    assert context is None or context.used < before / 4
    log.prompt("on")
    log.end()
    (compaction,) = events_of(log.id, Compaction)
    assert compaction.after < compaction.before / 4


def test_tokens_a_second_run_from_the_request_to_the_reply(home):
    append(
        claude_path(home), claude_prompt("hi", at=100), claude_reply("m", 400, at=104), claude_reply("m", 400, at=108)
    )
    assert session_of("s1").tokens_per_second == 50


def test_the_ledger_keeps_a_deleted_log_and_does_not_double_it_when_it_returns(home):
    append(claude_path(home), claude_prompt("hi"), claude_reply("m", 7))
    data = claude_path(home).read_bytes()
    with Opened() as tower:
        claude_path(home).unlink()
        assert tower.look().sessions() == []
    assert ledger("reply, output") == [("m", 7)]
    append(claude_path(home, project="moved"), data)
    shutil.rmtree(cache_dir())
    assert session_of("s1").tokens.output == 7
    assert ledger("reply, output") == [("m", 7)]


def test_a_newer_decoder_replaces_a_sessions_rows(home, monkeypatch):
    append(claude_path(home), claude_reply("old", 7))
    session_of("s1")
    claude_path(home).write_bytes(claude_path(home).read_bytes().replace(b"old", b"new"))
    monkeypatch.setattr(ClaudeSource, "version", ClaudeSource.version + 1)
    session_of("s1")
    assert ledger("reply, output") == [("new", 7)]
