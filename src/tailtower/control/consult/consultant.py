"""Finds the best answer to be had: from a fork, from an excerpt, or in the session's last reply."""

import asyncio
import re
from collections.abc import Sequence

from tailtower.config.schema import Config
from tailtower.config.secrets import secret_values
from tailtower.control.consult import prompts
from tailtower.control.consult.excerpt import excerpt_of
from tailtower.control.consult.runner import NoAnswerError, Runner, runner_for
from tailtower.control.driver import Ground
from tailtower.history.pages import last_reply
from tailtower.model.actions import Consultation
from tailtower.model.errors import BadRequestError, TailtowerError
from tailtower.model.session import Session
from tailtower.privacy.door import Door
from tailtower.sources.files import regular_file

MOST_AT_ONCE = 3
# A fork pays for its whole context again, and its program reads the whole log.
FORKED_TOKENS, FORKED_BYTES = 120_000, 5 << 20
_PLAIN_ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]*")


class Consultant:
    def __init__(self, ground: Ground) -> None:
        self._tower, self._config = ground.tower, ground.config
        self._under_way = 0

    async def ask(self, session: Session, question: str) -> Consultation:
        if session.empty and not session.inherited_before:
            raise BadRequestError("nothing has been said in this session yet")
        if self._under_way >= MOST_AT_ONCE:
            raise BadRequestError(f"{MOST_AT_ONCE} consultations are under way: wait for one to end")
        config = self._config()
        self._under_way += 1
        try:
            async with asyncio.timeout(config.ask.seconds):
                return await self._answer(session, question, config)
        except TimeoutError:
            raise TailtowerError(f"no answer came within {config.ask.seconds:g} s, the limit in ask.seconds") from None
        finally:
            self._under_way -= 1

    async def _answer(self, session: Session, question: str, config: Config) -> Consultation:
        door = Door("secrets", config.privacy, secret_values(config))
        question = await asyncio.to_thread(door.show, question)
        runners = self._runners(session, config)
        failures: dict[str, str] = {}
        if runners and self._can_fork(session, own := runners[0]):
            try:
                fork = [word.format(id=session.native_id) for word in own.recipe.fork]
                return Consultation(await own.run(prompts.for_fork(question), fork), "fork", own.source.label)
            except NoAnswerError as error:
                failures[own.source.name] = str(error)
        if proven := [runner for runner in runners if runner.recipe.proven]:
            prompt = prompts.for_excerpt(await excerpt_of(self._tower, session.id, door), question)
            for runner in proven:
                try:
                    return Consultation(await runner.run(prompt), "excerpt", runner.source.label)
                except NoAnswerError as error:
                    failures[runner.source.name] = str(error)
        why = "; ".join(failures.values()) or "no agent that is proven read-only is installed and allowed"
        if reply := await last_reply(self._tower, session.id):
            return Consultation(reply.text, "last_reply", why=why)
        raise TailtowerError(f"{why}, and the session has no reply to show")

    def _runners(self, session: Session, config: Config) -> Sequence[Runner]:
        """The session's own agent comes first: its vendor has seen the conversation already."""
        sources, allowed = self._tower.catalog.sources, config.ask.agents
        names = sorted(sources if allowed is None else allowed, key=lambda name: name != session.source)
        return [runner for name in names if name in sources and (runner := runner_for(sources[name], config))]

    def _can_fork(self, session: Session, runner: Runner) -> bool:
        log = self._tower.index.logs.get(session.id)
        file = regular_file(log.path) if log else None
        # A source may read the logs of several products, of which its program resumes one.
        is_own = (session.source, session.source_label) == (runner.source.name, runner.source.label)
        return bool(
            is_own
            and runner.recipe.fork
            and not session.parent_native_id
            and _PLAIN_ID.fullmatch(session.native_id)
            and (file and file.st_size <= FORKED_BYTES)
            and (session.context is None or session.context.used <= FORKED_TOKENS)
        )
