"""Children that outlived a server which was killed."""

from tailtower.processes.births import lives
from tailtower.processes.ending import Known, end_all
from tailtower.tower.tower import Tower


async def end_survivors(tower: Tower) -> None:
    """Their sessions can then be resumed. A living server's children are left alone."""
    orphans = {name: child for name, child in tower.children.all().items() if not lives(*child.server)}
    if not orphans:
        return
    await end_all(Known(*known) for child in orphans.values() for known in child.family)
    tower.review(child.session for child in orphans.values() if child.session)
    for name, child in orphans.items():
        if not any(lives(*known) for known in child.family):
            tower.children.remove(name)
