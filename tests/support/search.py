"""Searching a tower in this process."""

from tailtower.config.folders import cache_dir
from tailtower.config.schema import Privacy
from tailtower.model.search import SearchQuery
from tailtower.privacy.door import Door
from tailtower.store.texts import FILE_NAME
from tests.support.tower import Opened


class Searching(Opened):
    def __init__(self, level="off", **privacy):
        super().__init__(searching=True)
        self.door = Door(level, Privacy(**privacy))

    def search(self, text, **query):
        return self.run(self.tower.search(SearchQuery(text=text, **query), self.door))

    def found(self, text, **query):
        return [hit.snippet for hit in self.search(text, **query).hits]

    def steps(self, text, **query):
        async def every_step():
            return [step async for step in await self.tower.scan(SearchQuery(text=text, **query), self.door)]

        return self.run(every_step())

    def scanned(self, text, **query):
        return self.steps(text, **query)[-1].hits


def index_path():
    return cache_dir() / FILE_NAME


def cached_bytes():
    return b"".join(path.read_bytes() for path in cache_dir().iterdir() if path.is_file())
