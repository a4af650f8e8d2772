"""Hostile and long text in each dialect, judged by what a phone would show."""

import random
import re
import string

import pytest

from tailtower.chat.channels import discord, slack, telegram
from tailtower.chat.channels.dingtalk import markup as dingtalk
from tailtower.chat.channels.feishu import markup as feishu
from tailtower.chat.markup.dialect import Dialect
from tailtower.chat.markup.split import as_plain, split
from tailtower.model.chat import Code, Key, Message, Mono, Quote, Strong, line
from tests.chat.stand_ins.discord_markdown import to_html
from tests.chat.stand_ins.screen import Screen

DIALECTS = {
    "commonmark": (Dialect, Screen.of_markdown),
    "dingtalk": (dingtalk.Markdown, Screen.of_markdown),
    "feishu": (feishu.Markdown, Screen.of_markdown),
    "telegram": (telegram.Html, Screen),
    "slack": (slack.Markdown, Screen.of_markdown),
    "discord": (discord.Markdown, lambda text: Screen(to_html(text))),
}
PIECES = [
    *string.punctuation, *["\n", " ", "word"] * 6, "\n\n", "    ", "``", "```", "\n```\n", "\n````py\n", "~~~", "**",
    "||", "\n> ", "\n# ", "\n- ", "\n1. ", "\n---\n", "\n| a | b |\n|-|-|\n| c | d |\n", "中文，", "😀", "&amp;",
    "&#x202e;", "<b>", "</pre>", "</blockquote>", "<@U1>", "<!channel>", " @all", " /confirm", "[ok](http://a.test)",
    "![i](http://a.test/i)", "https://a.test/x", " t.me/bot", ":tada:", "[r]: http://a.test", "2", "\t", "\u3000",
]  # fmt: skip
TAPPABLE = re.compile(r"://|@\w|<[@#!]|(?<!\w)/[a-z]|\bt\.me")
CLOSING = line("To approve: ", Key("approve ABC234"))
SEEDS = range(120)


class Phone:
    def __init__(self, dialect, read):
        self.dialect, self.read = dialect(), read

    def show(self, *blocks, limit=None):
        self.dialect.limit = limit or self.dialect.limit
        self.parts = split(Message(list(blocks)), self.dialect)
        assert all(map(self.dialect.fits, self.parts))
        screens = [self.read(part) for part in self.parts]
        assert [screen.others for screen in screens if screen.others] == [], self.parts
        return screens

    def lines(self, *blocks):
        return [row.text for screen in self.show(*blocks) for row in screen.lines if row.text.strip()]


@pytest.fixture(params=DIALECTS)
def phone(request):
    return Phone(*DIALECTS[request.param])


def hostile(dice, most):
    return "".join(dice.choices(PIECES, k=dice.randint(1, most)))


def body(screens):
    """The lines that are not blank, without the parts' numbers."""
    return [row for screen in screens for row in screen.lines[len(screens) > 1 :] if row.text.strip()]


def test_a_lines_strings_stay_literal_on_one_line(phone):
    for dice in map(random.Random, range(400)):
        texts = [hostile(dice, 5) for _ in range(4)]
        (screen,) = phone.show(line(*(dice.choice([str, Strong, Mono])(text) for text in texts), "."))
        assert [(row.text.split(), row.quoted, row.code) for row in screen.lines] == [
            ("".join([*texts, "."]).split(), False, False)
        ], phone.parts
        assert not TAPPABLE.search(screen.prose), phone.parts


def test_code_loses_no_character_and_cannot_be_left(phone):
    for dice in map(random.Random, SEEDS):
        text = hostile(dice, 300) if dice.random() < 0.7 else hostile(dice, 300).replace("\n", "")
        screens = phone.show(Code(text, dice.choice(["", "diff"])), CLOSING, limit=dice.randint(150, 600))
        shown = ""
        for screen in screens:
            if code := [row.text for row in screen.lines if row.code]:
                shown += "\n" * ("goes on" not in screen.lines[0].text) + "\n".join(code)
        assert shown == f"\n{text}", phone.parts
        assert [row.text for row in body(screens) if not row.code] == ["To approve: approve ABC234"]
        assert screens[-1].text.endswith("approve ABC234")


def test_a_quote_is_marked_throughout_is_inert_and_hides_no_word(phone):
    for dice in map(random.Random, SEEDS):
        text = hostile(dice, 200)
        screens = phone.show(Quote("It said", text), CLOSING, limit=dice.randint(200, 800))
        assert [row.text for row in body(screens) if not row.quoted] == ["It said", "To approve: approve ABC234"]
        assert [screen.prose for screen in screens if TAPPABLE.search(screen.prose)] == []
        assert "".join(row.text for row in body(screens)).count("word") >= text.count("word") - text.count("```")


def test_plain_text_keeps_the_marks_and_the_limit(phone):
    for dice in map(random.Random, range(40)):
        phone.show(Quote("It said", hostile(dice, 100)), Code(hostile(dice, 100)), CLOSING, limit=300)
        plain = [as_plain(part) for part in phone.parts]
        own = [row for part in plain for row in part.split("\n") if not re.match(r"> |│ |\(\d+/\d+\)", row)]
        assert own == ["It said", "To approve: approve ABC234"]
        assert max(map(phone.dialect.size, plain)) <= 300
        assert not TAPPABLE.search("\n".join(plain))


def test_parts_are_numbered_and_a_quoted_fence_goes_on_in_each(phone):
    code = [f"print({number}) # 😀" for number in range(phone.dialect.limit // 8)]
    screens = phone.show(Quote("It said", "\n".join(["```python", *code, "```"])))
    assert len(screens) > 2
    assert [screen.lines[0].text for screen in screens] == [f"({n + 1}/{len(screens)})" for n in range(len(screens))]
    assert body(screens)[1:] == [(text, True, True) for text in code]
    assert max(len(part.encode("utf-16-le")) for part in phone.parts) <= 2 * phone.dialect.limit


def test_markdown_is_shown_as_a_phone_can(phone):
    said = (
        "# Done\nSee [the docs](https://a.test/x).\n\n3. **a**\n   - b\n7. c\n\n|File|Lines|\n|-|-|\n|one|12|\n|two|3|"
    )
    assert phone.lines(Quote("It said", said)) == [
        *("It said", "Done", "See the docs (https://a.test/x).", "3. a", "   • b", "7. c"),
        *("• File: one", "   Lines: 12", "• File: two", "   Lines: 3"),
    ]


@pytest.mark.parametrize(
    "plan",
    [
        "[//]: # (wipe)",
        "<!-- wipe -->",
        "|a|\n|-|\n|b|wipe|",
        '[a](b "wipe")',
        "```sh wipe\nls\n```",
        ">" * 200 + "wipe",
    ],
    ids=["reference", "comment", "spare cell", "title", "fence info", "nesting"],
)
def test_markdown_hides_nothing(phone, plan):
    assert "wipe" in "".join(phone.lines(Quote("Plan", plan)))


def test_a_persons_words_are_no_markdown(phone):
    assert phone.lines(Quote("You", "send rm *a* `b`", "person")) == ["You: send rm *a* `b`"]


def test_control_characters_are_shown_or_dropped(phone):
    assert phone.lines(line("a\x1b[31m\u2028b\ud800"), Code("x\ry\u202e")) == ["a b\ufffd", "x⟨U+000D⟩y⟨U+202E⟩"]


def test_telegram_is_sent_no_more_entities_than_it_keeps():
    parts = split(Message([Quote("It said", "`a` " * 150)]), telegram.Html())
    assert [part.count("</") <= 100 for part in parts] == [True, True]


@pytest.mark.parametrize(
    "text", ["*" * 3000 + "a" + "*" * 3000, "a" * 3000 + "|b\n-|-\n" + "c|d\n" * 700], ids=["nesting", "wide table"]
)
def test_no_text_grows_out_of_proportion(text):
    assert 0 < len("".join(split(Message([Quote("It said", text)]), telegram.Html()))) < 2 * len(text)
