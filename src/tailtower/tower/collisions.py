"""Files that two live agents have both edited. One working copy means one absolute path."""

from collections import defaultdict

from tailtower.model.session import Collision
from tailtower.tower.board import Board
from tailtower.tower.index import Index

LIVE = ("needs_you", "working", "ready")
# An agent that idles at its prompt all day does not collide over what it edited in the morning.
RECENT_SECONDS = 3600


class Collisions:
    """A session answers for its subagents' edits, and never collides with them."""

    def __init__(self, index: Index, board: Board) -> None:
        self.by_id: dict[str, list[Collision]] = {}
        self._index, self._board = index, board

    def update(self, now: float) -> set[str]:
        """Returns the sessions whose collisions changed."""
        board = self._board
        live = [one for one in board.unsettled if board.verdicts[one].state in LIVE and not board.parent(one)]
        editors: dict[str, dict[str, float]] = defaultdict(dict)
        for log_id in live if len(live) > 1 else ():
            for member in (log_id, *board.descendants(log_id)):
                for path, touch in self._index.entries[member].summary.work.files.items():
                    if touch.seq is not None and now - touch.last < RECENT_SECONDS:
                        editors[path][log_id] = max(touch.last, editors[path].get(log_id, 0))
        found: dict[str, list[Collision]] = defaultdict(list)
        for path in sorted(path for path, by in editors.items() if len(by) > 1):
            by = editors[path]
            for log_id in by:
                found[log_id].append(
                    Collision(self._index.refs.of(path), path, sorted(by.keys() - {log_id}), max(by.values()))
                )
        changed = {one for one in found.keys() | self.by_id.keys() if found.get(one) != self.by_id.get(one)}
        self.by_id = dict(found)
        return changed
