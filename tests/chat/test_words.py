import pytest

from tailtower.chat.words import parse, without_prefix
from tailtower.config.schema import Chat


@pytest.mark.parametrize(
    ("typed", "word"),
    [
        ("list", ("list", "")),
        (" List. ", ("list", "")),
        ("/list@tail_bot", ("list", "")),
        ("列表。", ("list", "")),
        ("切换4f1c22", ("use", "4f1c22")),
        ("发送：跑一下测试", ("send", "跑一下测试")),
        ("send\u3000 ./run.sh\n  twice!", ("send", "./run.sh\n  twice!")),
        ("send !ls", ("send", "!ls")),
        ("Approve X7K2M9", ("approve", "X7K2M9")),
        ("取消静音", ("unmute", "")),
        ("Yes!", ("confirm", "")),
        ("/取消", ("cancel", "")),
        ("yes, and delete the rest", None),
        ("listen to this", None),
        ("send-keys is broken", None),
        ("run.sh fails", None),
        ("stop's not working", None),
        ("结束了吗", None),
        ("", None),
    ],
)
def test_a_word_as_people_type_it(typed, word):
    assert parse(typed, Chat()) == word


def test_confirm_and_cancel_words_are_settings():
    settings = Chat(confirm_words=("Ja",), cancel_words=("nein",))
    assert [parse(one, settings) for one in ("ja", "NEIN", "yes")] == [("confirm", ""), ("cancel", ""), None]


@pytest.mark.parametrize(
    ("typed", "prefix", "rest"),
    [
        ("/ai list", "/ai", "list"),
        ("/AI@tail_bot: list", "/ai", "list"),
        ("/ai列表", "/ai", "列表"),
        ("/air quality", "/ai", None),
        ("list", "/ai", None),
        ("!list", "!", "list"),
        ("list", "", "list"),
    ],
)
def test_a_prefix_is_a_word_of_its_own(typed, prefix, rest):
    assert without_prefix(typed, prefix) == rest
