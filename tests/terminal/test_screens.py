import random

from msgspec.structs import replace
from rich.cells import cell_len

from tailtower.app.feed import Snapshot
from tailtower.model.fleet import Member
from tailtower.model.plain import CONTROL
from tailtower.terminal.following import Following
from tailtower.terminal.rows import _changed_span
from tailtower.terminal.screens import Screens
from tests.support.tower import events_of, session_of
from tests.terminal.conftest import working


def cells(row, width):
    """What each cell of the terminal shows."""
    shown = [(letter, style) for text, style in row for letter in text for _ in range(cell_len(letter))]
    return shown + [(" ", "")] * (width - len(shown))


def test_at_any_size_rows_fit_and_every_changed_cell_is_redrawn(home):
    rng, log = random.Random(1), working(home, "Go \x1b[2J")[0]
    model, events = session_of(log.id), events_of(log.id)

    def text():
        return "".join(rng.choices("ab 结账🛒\x1b\n\t\x9b[]", k=rng.randrange(60)))

    sessions = [replace(model, id=f"claude:{n}", title=text(), model=text()) for n in range(40)]
    for width, height in [(rng.randrange(50, 220), rng.randrange(4, 50)) for _ in range(40)]:
        screens, before = Screens("off"), []
        for now in range(6):
            selected = screens.selected
            screens.take(Snapshot("live", sessions=rng.sample(sessions, 40), events={selected: events}))
            assert screens.selected == (selected or screens.selected)
            screens.following = Following(screens.selected) if rng.random() < 0.2 else None
            screens.move(rng.randrange(-9, 20))
            rows = screens.rows(width, height, model.updated + now)
            assert len(rows) == height
            assert all(len(cells(row, width)) == width for row in rows)
            assert not CONTROL.search("".join(text for row in rows for text, _ in row))
            assert screens.following or sum(row[:1] != [] and row[0][0] == "❯ " for row in rows) == (height > 4)
            for old, new in zip(before, rows, strict=False):
                start, end = _changed_span(old, new) if old != new else (0, 0)
                was, drawn = cells(old, width), cells(new, width)
                assert was[:start] + drawn[start:end] + was[end:] == drawn
            before = rows


def test_a_fleet_has_a_column_of_hosts_a_filter_and_a_line_for_what_is_missing(home):
    here = replace(session_of(working(home, "Go")[0].id), title="Near")
    there = replace(here, id=f"{here.id}@cloud", host="cloud", title="Far")
    snapshot = Snapshot("live", sessions=[here, there], missing=[Member(name="desk", reachable=False)])

    def shown(host):
        screens = Screens("off", host, "laptop")
        screens.take(snapshot)
        text = "".join(text for row in screens.rows(100, 12, here.updated) for text, _ in row)
        return [word for word in ("laptop", "Near", "cloud", "Far", "missing: desk") if word in text]

    assert shown(None) == ["laptop", "Near", "cloud", "Far", "missing: desk"]
    assert (shown("laptop"), shown("cloud"), shown("desk")) == (["Near"], ["cloud", "Far"], ["missing: desk"])
