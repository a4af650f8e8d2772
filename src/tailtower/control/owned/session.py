"""One owned session: its child, its turns and its queue."""

import asyncio
import base64
import contextlib
import time
from collections.abc import Callable
from pathlib import Path

from tailtower.control.driver import Ground
from tailtower.control.narrowing import environment_in
from tailtower.control.owned.agents import AcpAgent
from tailtower.control.owned.asking import Asking
from tailtower.control.owned.connection import AgentGoneError, Connection, Json
from tailtower.control.owned.journal import SOURCE, Journal
from tailtower.control.owned.memory import Memory, Message, Past
from tailtower.control.owned.presence import Presence
from tailtower.control.owned.recorder import Recorder
from tailtower.control.owned.settings import Settings
from tailtower.control.owned.tools import ToolProcesses
from tailtower.model.errors import AgentError, TailtowerError
from tailtower.processes.ending import end_all
from tailtower.sources.journal.records import Decision
from tailtower.sources.parsing import object_at, text_at
from tailtower.sources.recipes.acp import Preset

STOP_SECONDS = 5
# Lets a decision reach the agent before the tower and the file hear of it.
PUBLISH_SECONDS = 0.01
# Agents run a prompt that begins with one of these as a command, also after a space, but not after a word joiner.
_COMMAND_MARKS, _WORD_JOINER = ("/", "!", "$"), "\u2060"
_ANSWERS = ("agent_message_chunk", "agent_thought_chunk", "tool_call")
Turn = asyncio.Task[TailtowerError | None]
"""It gives what made the turn fail."""


class OwnedSession:
    """`on_end` hears once that the child is gone. `trouble` is the last thing that went wrong in the background."""

    def __init__(
        self,
        ground: Ground,
        memory: Memory,
        agent: AcpAgent,
        preset: Preset,
        folder: Path,
        on_end: Callable[["OwnedSession"], None],
        session_id: str,
    ) -> None:
        """A new session has no id until it is open."""
        self.id, self.agent = session_id, agent
        self.trouble: str | None = None
        self.turn: Turn | None = None
        self.has_answered = False
        self.asking = Asking(ground.desk, agent.recipe, str(folder), self._say, self._note_permission, self.changed)
        patience = ground.config().control.timeout_seconds
        self.connection = Connection(
            agent.label, self._hear, self.asking.permission, self.asking.form, self._complain, patience
        )
        self.settings = Settings(agent, preset, self.connection)
        self._tower, self._memory, self._preset, self._folder = ground.tower, memory, preset, folder
        self._presence = Presence(ground.tower, self.connection)
        self._tools = ToolProcesses(self.connection, agent.recipe.helpers)
        self._on_end = on_end
        # A command from config may be a wrapper that keeps the log elsewhere, or another program altogether.
        self.recorder = Recorder(bool(agent.settings.command), self._complain)
        self._record = self.recorder.record
        self._publishing: asyncio.TimerHandle | None = None
        self._watching: asyncio.Task[None] | None = None
        self._counting: asyncio.Task[None] | None = None
        self._ending: asyncio.Task[None] | None = None
        self._noted: object = None
        self._stopping = 0

    @property
    def takes_images(self) -> bool:
        return object_at(self.connection.capabilities, "promptCapabilities").get("image") is True

    @property
    def queue(self) -> list[Message]:
        return self._memory.unsent.get(self.id, [])

    @property
    def busy(self) -> bool:
        """Whether a message would have to wait."""
        return bool(self.turn or self._stopping or not self.is_open)

    @property
    def is_open(self) -> bool:
        return bool(self._watching and not self._ending)

    async def open(self, model: str | None, resumes: str | None = None) -> None:
        """To resume, give the agent's own id as `resumes`."""
        connection, agent = self.connection, self.agent
        command = agent.command()
        await connection.spawn(command, self._folder, await environment_in(self._folder, agent, self._preset, command))
        self.publish()
        await connection.initialize()
        opened = await (
            connection.resume_session(resumes, self._folder) if resumes else connection.new_session(self._folder)
        )
        await self.settings.begin(opened)
        if model:
            await (self.settings.restore_model(model) if resumes else self.settings.set_model(model))
        await connection.count_family()
        if agent.source is None or self.id.startswith(f"{SOURCE}:"):
            self._keep_journal(self.id or None)
        else:
            self.id = f"{agent.source}:{connection.native_id}"
            self.asking.move_to(self.id)
        self._watching = asyncio.create_task(self._watch())
        self.publish()

    def fall_back_on_journal(self) -> None:
        """For an agent that was expected to write a log. The session gets another id."""
        logless = self.id
        self._keep_journal(None)
        self._tower.set_signal(logless, None)
        self._note_past()
        self.publish()

    def begin(self, message: Message) -> Turn:
        if self.recorder.journal:  # If it cannot be written, the message stays unsent.
            self.recorder.journal.prompt(message.text, len(message.images))
        else:
            self._record(lambda journal: journal.prompt(message.text, len(message.images)))
        self.turn = asyncio.create_task(self._run(message))
        self._presence.set_status("busy")
        self.publish()
        return self.turn

    def go_on(self) -> None:
        if self.queue and not self.busy:
            message, *rest = self.queue
            before = self.prompts_logged()
            turn = self.begin(message)
            self._memory.keep(self.id, rest)
            self.publish()
            turn.add_done_callback(lambda _: self._keep_if_lost(message, turn, before))

    def prompts_logged(self) -> tuple[int, str | None]:
        """A mark that changes when the agent's log gains a prompt."""
        index = self._tower.index
        if log := index.logs.get(self.id):
            index.refresh(log)
        entry = index.entries.get(self.id)
        return (entry.summary.work.turns, entry.summary.work.last_prompt) if entry else (0, None)

    async def stop(self) -> bool:
        """Ends the turn and its tools' processes. Returns whether the agent obeyed. The queue waits for `go_on`."""
        if not (turn := self.turn):
            return True
        self._stopping += 1
        try:
            tools = await self._tools.of(self.asking.calls)
            # Again each second: it may not have begun the turn yet, or have been about to ask.
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(STOP_SECONDS):
                    while not turn.done():
                        await self.connection.cancel()
                        self.asking.cancel()
                        await asyncio.wait([turn], timeout=1)
            await end_all(tools, grace=1)
        finally:
            self._stopping -= 1
        return turn.done()

    async def end(self, trouble: str | None = None) -> None:
        if not self._ending:
            self.trouble = trouble
        self._ending = self._ending or asyncio.create_task(self._end())
        await asyncio.shield(self._ending)

    def changed(self) -> None:
        self._publishing = self._publishing or asyncio.get_running_loop().call_later(PUBLISH_SECONDS, self.publish)

    def publish(self) -> None:
        if self._publishing:
            self._publishing.cancel()
        self._publishing = None
        self._note_settings()
        self._presence.publish(self.id, self.settings.permission if self._watching else None, self.asking.first)

    async def _run(self, message: Message) -> TailtowerError | None:
        counting, answer, failure = asyncio.create_task(self._tools.follow_turn(self.changed)), {}, None
        try:
            answer = await self.connection.prompt(_blocks(message))
        except AgentError as error:
            failure = error
        finally:
            counting.cancel()
            self.turn = None
        if isinstance(failure, AgentGoneError):
            return failure
        reason = text_at(answer, "stopReason")
        if failure and not self._stopping:
            self.trouble = str(failure)
        if failure or reason == "cancelled":
            self.asking.cancel()
            self.asking.calls.clear()
        usage = object_at(answer, "usage")
        self._record(lambda journal: journal.fail_turn() if failure else journal.end_turn(reason, usage))
        self._note_past()
        self._presence.rest(self.id, cleanly=reason == "end_turn")
        self.publish()
        self._counting = asyncio.create_task(self._tools.count(self.changed))
        asyncio.get_running_loop().call_soon(self.go_on)
        return failure

    def _keep_if_lost(self, message: Message, turn: Turn, before: object) -> None:
        if turn.cancelled() or not (failure := turn.result()) or self.prompts_logged() != before:
            return
        if isinstance(failure, AgentGoneError):
            self._memory.keep(self.id, [message, *self.queue])
        else:  # Back in the queue, it would be refused for ever.
            self._complain(f"{failure}. This message was not seen to arrive: {message.text}")

    async def _watch(self) -> None:
        gone = await self.connection.wait_until_gone()
        if not self._ending:
            await self.end(str(gone))

    async def _end(self) -> None:
        on_purpose = self._watching and not self.trouble
        try:
            with self._tower.endings.noting(self.id) if on_purpose else contextlib.nullcontext():
                if on_purpose:
                    await self.stop()  # So that its log has the turn's end.
                self.asking.cancel()
                await self.connection.close()
                if self.turn:
                    await asyncio.wait([self.turn])
                self._record(Journal.close)
            self._note_past()
        finally:
            self._on_end(self)
            self._presence.leave(self.id)

    def _hear(self, update: Json) -> None:
        self._record(lambda journal: journal.update(update))
        self.has_answered |= update.get("sessionUpdate") in _ANSWERS
        if update.get("sessionUpdate") in ("tool_call", "tool_call_update"):
            self._tools.hear_of(text_at(update, "toolCallId"))
            self.asking.hear(update)
        elif self.settings.hear(update):
            self.changed()

    def _say(self, text: str) -> None:
        self._memory.keep(self.id, [Message(text), *self.queue])
        self.go_on()

    def _complain(self, trouble: str) -> None:
        self.trouble = trouble
        self.changed()

    def _note_permission(self, call: Json, outcome: Decision) -> None:
        self._record(lambda journal: journal.permission(call, outcome))

    def _note_settings(self) -> None:
        preset, model, mode = self.settings.preset, self.settings.model.current, self.settings.mode.current
        if self._watching and self._noted != (preset, model, mode):
            self._noted = preset, model, mode
            self._note_past()
            self._record(lambda journal: journal.settings(model, mode, preset.tier if preset else None))

    def _note_past(self) -> None:
        if self._watching:
            preset, model = self.settings.preset, self.settings.model.current
            self._memory.note(self.id, Past(self.agent.name, preset.id if preset else None, model, time.time()))

    def _keep_journal(self, resumes: str | None) -> None:
        agent, child = self.agent, self.connection
        journal = Journal(agent.name, agent.label, child.native_id, self._folder, child.pid, resumes)
        self.id = journal.session_id
        self.recorder.decide(journal)
        self._tower.index.notice(journal.log)
        self.asking.move_to(self.id)


def _blocks(message: Message) -> list[Json]:
    disarmed = not message.as_command and message.text.lstrip().startswith(_COMMAND_MARKS)
    text = [{"type": "text", "text": _WORD_JOINER * disarmed + message.text}] if message.text.strip() else []
    images = [
        {"type": "image", "mimeType": image.media_type, "data": base64.b64encode(image.data).decode()}
        for image in message.images
    ]
    return [*text, *images]
