"""What the fuzzers found, and a few cases of each, so that they keep working."""

import asyncio
import json

import pytest

from stress.fuzz.__main__ import TARGETS, fuzz
from stress.fuzz.case import BrokenRuleError
from stress.fuzz.frames import LAST_WORDS, feishu_frame, hear
from stress.fuzz.samples import SAMPLES, message
from tailtower.chat.channel import Incoming, Room
from tailtower.chat.channels.slack import _as_typed
from tests.support.tower import Opened, append, claude_line, claude_path, claude_prompt, claude_reply


@pytest.mark.parametrize("target", TARGETS)
def test_a_few_cases_find_nothing(target, tmp_path):
    assert fuzz(target, 0, range(2), tmp_path) == (2, {})


def test_a_finding_is_saved_once_with_its_command(tmp_path, monkeypatch):
    def broken(case):
        raise BrokenRuleError("a rule")

    monkeypatch.setattr("stress.fuzz.texts.run_words", broken)
    assert fuzz("words", 3, range(2), tmp_path / "out") == (2, {"a rule": 2})
    (saved,) = tmp_path.glob("out/*/finding.txt")
    assert saved.read_text().startswith("python -m stress.fuzz words --seed 3 --case 0")


@pytest.mark.parametrize("platform", SAMPLES)
def test_a_bad_frame_costs_only_itself(platform):
    shapeless = [b"[]", b"{", b"\xff", b"{}", b'{"op": 0}', b'{"update_id": 1, "message": 5, "payload": 5}']
    frames = [*shapeless, *(json.dumps(message(platform, text)).encode() for text in (5, "half \ud83d"))]
    if platform == "feishu":
        pong = feishu_frame(b'{"PingInterval": 1%s}' % (b"0" * 400))._replace(headers={"type": "pong"})
        frames = [pong.encode(), *(feishu_frame(frame).encode() for frame in frames)]
    assert [one.text for one in asyncio.run(hear(platform, frames))] == ["half \ufffd", LAST_WORDS]


def test_the_search_for_a_slack_address_ends_at_the_next_one():
    """Or each unclosed one would be followed to the end of the text."""
    assert _as_typed("<a:b <c:d>") == "<a:b c:d"


@pytest.mark.parametrize("part", [{"time": float("nan")}, {"sender": ["42"]}, {"key": 5}, {"replied_to": {}}])
def test_a_message_has_a_time_and_ids_of_text(part):
    with pytest.raises(ValueError, match="no message"):
        Incoming(**{"room": Room("slack", "1", True), "key": "k", "sender": "1", "text": "", "time": 1.0} | part)


def test_a_result_of_a_new_type_is_no_forks_first_prompt(home):
    result = {"content": [{"tool_use_id": "t", "type": "novel_result"}]}
    answered = claude_line("user", message=result, promptId="p", promptSource="sdk")
    append(claude_path(home), claude_prompt("Go", promptId="p"), claude_reply("r", 7), answered)
    with Opened() as tower:
        assert tower.session("claude:s1").tokens.output == 7


def test_an_edit_without_a_path_edits_no_file(home):
    call = claude_reply("r", block={"type": "tool_use", "id": "t", "name": "Write", "input": {}}, stop="tool_use")
    result = {"content": [{"tool_use_id": "t", "type": "tool_result"}]}
    append(claude_path(home), claude_prompt("Go"))
    with Opened() as tower:
        tower.events("claude:s1")  # From now on it is read in detail.
        append(claude_path(home), call, claude_line("user", message=result, toolUseResult={"type": "create"}))
        assert tower.look().session("claude:s1").files_edited == []
