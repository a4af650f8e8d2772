import pytest
from hypothesis import given
from hypothesis import strategies as st

from tailtower.privacy.cues import Cues, branches
from tailtower.privacy.rule import compiled

ATOMS = st.sampled_from(["a", "b", "A", r"\(", r"\|", "[|)a]", r"[\]b]", r"\b", "^"])


def grown(parts):
    groups = st.tuples(st.sampled_from(["(", "(?:", "(?i:", "(?s:"]), parts, st.sampled_from([")", ")?", ")+", "){2}"]))
    return groups.map("".join) | st.tuples(parts, st.sampled_from(["", "|"]), parts).map("".join)


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("a|(?:b|c)d", ["a", "bd", "cd"]),
        ("(?:(?i:a|b)|c)d", ["(?i:a)d", "(?i:b)d", "cd"]),
        ("(?:a|b)?c", ["(?:a|b)?c"]),
        ("a(?:b|c)", ["a(?:b|c)"]),
    ],
)
def test_a_leading_group_is_opened_unless_it_repeats(pattern, expected):
    assert list(branches(pattern)) == expected


@given(st.lists(st.recursive(ATOMS, grown, max_leaves=6), min_size=1, max_size=4), st.text("abAB(|] ", max_size=8))
def test_the_set_finds_what_each_cue_finds_alone(cues, text):
    data = text.encode()
    assert Cues(cues).found_in(data) == {index for index, cue in enumerate(cues) if compiled(cue).search(data)}
