import random
import re
import string

import pytest

from tailtower.config.schema import Privacy
from tailtower.model.plain import MASK, plain
from tailtower.model.steering import Screen
from tailtower.privacy.door import Door

DOOR = Door("secrets", Privacy(literals=("Project Falcon",)))
# How a row of a terminal, of a tool's output, of a dialog, of a diff, of a table and beside a sidebar is framed.
FRAMES = ["{}", "     {}", "│ {} │", "      +{}", "│ name │ {} │ note │", "  ┃  {}    Context used"]


def shown(rows, columns=80, above=""):
    screen = DOOR.show(Screen("\n".join(rows), columns, len(rows), above))
    assert not screen.above
    return screen.text


def secret(chance):
    """What comes before it, and the part that must not show."""

    def some(count, letters=string.ascii_letters + string.digits):
        return "".join(chance.choices(letters, k=count))

    return chance.choice(
        [
            ("sk-ant-api03-", some(95)),
            ("ghp_", some(36)),
            ("AKIA", some(16, string.ascii_uppercase + "234567")),
            ("Authorization: Bearer ", some(150)),
            ("DB_PASSWORD=", some(24)),
        ]
    )


@pytest.mark.parametrize("frame", FRAMES)
def test_no_piece_of_a_wrapped_and_coloured_secret_shows(frame):
    chance = random.Random(frame)
    for _ in range(100):
        width, (label, value) = chance.randint(40, 100), secret(chance)
        text = f"{'.' * chance.randint(1, 2 * width)} {label}{value}{chance.choice(['', ' and so on'])}"
        rows = [text[start : start + width] for start in range(0, len(text), width)]
        rows = [frame.format(row.ljust(width)) for row in ("w" * chance.choice([5, width]), *rows, "next words")]
        rows = ["".join("\x1b[31m" * (chance.random() < 0.05) + letter for letter in row) for row in rows]
        columns, scrolled = len(frame.format(" " * width)), chance.choice([0, 0, 2, 3])
        visible = plain(shown(rows[scrolled:], columns, "".join(f"{row}\n" for row in rows[:scrolled])))
        pieces = {value[at : at + 5] for at in range(len(value) - 4)}
        assert not [piece for piece in pieces if piece in visible], visible


def test_words_that_were_wrapped_apart():
    rows = [
        f"  {'word ' * 13}Project",
        "  Falcon is on time",
        f"  {'word ' * 10}Authorization: Bearer",
        "  x8Kq2Lm9Zp4Rt7Vw",
    ]
    assert not re.search("Project|Falcon|x8Kq", shown(rows))


def test_a_links_hidden_address_is_dropped():
    assert shown(["\x1b]8;;https://a.example/?t=hush\x1b\\docs\x1b]8;;\x1b\\"]) == "docs"


def test_the_rest_of_the_screen_stays_as_it_is():
    rows = [
        "\x1b[1m$ make\x1b[0m",
        "API_KEY=x8Kq2Lm9Zp4Rt7Vw",
        "PORT=3000",
        "",
        "│ 你好 │ \x1b[38;5;3mok │",
        "x" * 80,
        "y",
    ]
    assert shown(rows) == "\n".join(rows).replace("x8Kq2Lm9Zp4Rt7Vw", MASK * 16)


def test_the_rows_above_never_leave():
    assert Door("off", Privacy()).show(Screen("a", 80, 1, "b\n")) == Screen("a", 80, 1)
