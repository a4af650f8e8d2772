"""What people really type and paste."""

import random
import string

import pytest

from tailtower.model.errors import TailtowerError
from tailtower.onboarding.agents import work_folders
from tailtower.onboarding.control import folders_named
from tailtower.onboarding.keyboard import QUOTES, cleaned


def test_a_pasted_value_is_the_same_however_it_is_wrapped():
    dice = random.Random(13)
    for _ in range(200):
        value = "".join(dice.choices(string.ascii_letters + string.digits + ":-_./+=", k=dice.randint(1, 60)))
        opening, closing = dice.choice([("", ""), *QUOTES.items()])
        before = dice.choice(["", " \t", "\ufeff", "\u3000", "\x1b[200~"])
        after = dice.choice(["\n", " \r\n", "\u200b\n", "\xa0\n", "\x1b[201~\n"])
        assert cleaned(f"{before}{opening}{value}{closing}{after}") == value


def test_folders_by_number_or_path(home):
    (spaced := home / "my work").mkdir()
    suggested = [home / "a", home / "b"]
    assert folders_named("２，1 2", suggested) == suggested[::-1]
    assert folders_named("~/my work/", suggested) == folders_named(r"~/my\ work", suggested) == [spaced]
    for wrong in ("0", "3", ",", "~/nowhere", "\0"):
        with pytest.raises(TailtowerError):
            folders_named(wrong, suggested)


def test_the_home_folder_is_never_suggested(home):
    for name in ("rare", "usual"):
        (home / name).mkdir()
    used = [home, home.parent, home / "gone", home / "rare", home / "usual", home / "usual"]
    assert work_folders([None, ".", *map(str, used)]) == [home / "usual", home / "rare"]
