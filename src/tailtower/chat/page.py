"""The owner's conversation and the test message, for the page."""

import asyncio

from tailtower.chat.admission import OWNER
from tailtower.chat.channel import ChannelError
from tailtower.chat.faults import PASSING_FAULTS, describe
from tailtower.chat.links import Links
from tailtower.chat.office import Office
from tailtower.chat.proposals import Proposals
from tailtower.model.chat import Message, note
from tailtower.model.chat_page import ChatConversation, PendingProposal, Tested
from tailtower.model.errors import AgentError, BadRequestError, NotFoundError
from tailtower.model.language import t
from tailtower.model.session import Session

TEST_SECONDS = 20


def trial_message() -> Message:
    return note(t("✅ This is a test message from tailtower.", "✅ 这是来自 tailtower 的测试消息。"))


class Page:
    def __init__(self, office: Office, proposals: Proposals, links: Links) -> None:
        self._office, self._proposals, self._links = office, proposals, links

    async def conversation(self) -> ChatConversation:
        """A card that waits comes apart from the history, which keeps only a clipped copy."""
        current, entries = await self._current(), self._office.conversations.entries(OWNER)
        proposal = self._proposals.of(OWNER)
        if proposal is None or proposal.shown is None:
            return ChatConversation(entries, current, None)
        stored = self._office.door().show(proposal.card).blocks
        if copies := [place for place, entry in enumerate(entries) if entry.message.blocks == stored]:
            del entries[copies[-1]]
        # Its first and last lines ask for the confirmation, which the page does in its own way.
        action = proposal.card.blocks[1:-1]
        return ChatConversation(
            entries, current, PendingProposal(proposal.code, proposal.asker.room.platform, action, proposal.expires)
        )

    async def test_link(self, platform: str) -> Tested:
        """To where notifications go. With no such place yet, the credentials alone are tried."""
        if (link := self._links.health.get(platform)) is None:
            raise BadRequestError(f"{platform} is switched off")
        if (channel := self._links.channels.get(platform)) is None:
            raise AgentError(link.problem or f"{platform} is not connected yet")
        try:
            async with asyncio.timeout(TEST_SECONDS):
                if (target := self._office.admission.target(platform)) is None:
                    return Tested(False, await channel.check())
                await self._office.outbox.send(target.room, trial_message(), patience=0)
                return Tested(True)
        except (ChannelError, *PASSING_FAULTS) as error:
            raise AgentError(describe(error)) from None

    async def _current(self) -> Session | None:
        try:
            chosen = self._office.conversations.current(OWNER)
            return await self._office.sessions.get(chosen) if chosen else None
        except NotFoundError:
            return None
