"""The hits of a search in a secret file are masked whole, though they do not name it."""

import pytest

from tailtower.config.schema import Privacy
from tailtower.model.events import Result
from tailtower.privacy.door import Door
from tests.support.tower import Opened, append, claude_line, claude_path, claude_reply, events_of

HITS = "2:db:app:plumtree"


@pytest.mark.parametrize(
    ("where", "shown"),
    [
        ({"path": "/w/.pgpass"}, "▓" * len(HITS)),
        ({"path": "/w", "glob": "*.pem"}, "▓" * len(HITS)),
        ({"path": "/w/.env.example"}, HITS),
        ({"path": "/w/notes.txt"}, HITS),
    ],
)
def test_hits_are_masked_by_where_they_were_found(home, where, shown):
    call = {"type": "tool_use", "id": "t1", "name": "Grep", "input": {"pattern": "app", **where}}
    append(claude_path(home), claude_reply("m1", block=call, stop="tool_use"))
    Opened().__exit__()  # The call is read in one run, and its result in the next.
    hits = {"type": "tool_result", "tool_use_id": "t1", "content": HITS}
    append(claude_path(home), claude_line("user", message={"content": [hits]}))
    (result,) = Door("secrets", Privacy()).show(events_of("s1", Result))
    assert (result.output, result.within) == (shown, ())
