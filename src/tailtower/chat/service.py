"""Puts chat together. It is imported only once a channel or a model is configured."""

import sqlite3
import time
from collections.abc import Callable

from tailtower.chat.admission import Admission
from tailtower.chat.conversation import Conversations
from tailtower.chat.links import Links
from tailtower.chat.messenger.router import Router
from tailtower.chat.notify.notifier import Notifier
from tailtower.chat.office import Office
from tailtower.chat.outbox import Outbox
from tailtower.chat.page import Page
from tailtower.chat.reception import Reception
from tailtower.config.schema import Config
from tailtower.model.protocols import Actions, Sessions, Sharing
from tailtower.privacy.door import Door
from tailtower.store.chat import ChatStore


class ChatService:
    """`changed` is called when the conversation, a proposal or a link has changed.

    `started` is when the server did.
    """

    def __init__(
        self,
        sessions: Sessions,
        actions: Actions,
        database: sqlite3.Connection,
        config: Callable[[], Config],
        door: Callable[[], Door],
        may_act: bool,
        changed: Callable[[], None],
        started: float | None = None,
        sharing: Sharing | None = None,
    ) -> None:
        store = ChatStore(database)

        def link_changed() -> None:
            self.notifier.review()
            changed()

        self.links = Links(lambda incoming: self.reception.hear(incoming), link_changed, sharing)  # noqa: PLW0108
        self.office = Office(
            sessions=sessions,
            actions=actions,
            config=config,
            door=door,
            store=store,
            admission=Admission(config, store),
            outbox=Outbox(self.links, store, door),
            conversations=Conversations(store, door, changed),
            may_act=may_act,
            here=config().fleet.name if sharing else None,
        )
        self.reception: Reception = Reception(self.office, changed)
        self._router = Router(self.reception)
        self.page = Page(self.office, self.reception.proposals, self.links)
        self.notifier: Notifier = Notifier(self.office, self.links, self.reception, started or time.time(), changed)

    async def configure(self) -> None:
        """At the start, and after each change of the settings."""
        self._router.configure(self.office.config().messenger)
        await self.links.configure(self.office.config().chat)

    async def aclose(self) -> None:
        await self.notifier.aclose()
        await self.reception.aclose()
        await self.links.aclose()
