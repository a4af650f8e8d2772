"""Read-only consultations."""

from functools import cached_property
from typing import TYPE_CHECKING

from tailtower.control.driver import Driver, Offers
from tailtower.model.actions import Ask, Receipt, SessionAction
from tailtower.model.session import Session

if TYPE_CHECKING:
    from tailtower.control.consult.consultant import Consultant

_ASK: Offers = {"ask": None}


class ConsultDriver(Driver):
    def offers(self, session: Session) -> Offers:
        return _ASK

    async def perform(self, action: SessionAction, session: Session) -> Receipt:
        assert isinstance(action, Ask)
        return Receipt(session=session.id, answer=await self._consultant.ask(session, action.question))

    @cached_property
    def _consultant(self) -> "Consultant":
        from tailtower.control.consult.consultant import Consultant

        return Consultant(self.ground)
