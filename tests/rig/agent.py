"""What every agent's driver offers, so that one scenario serves them all."""

import re
from abc import ABC, abstractmethod

from tests.rig.conversation import Conversation
from tests.rig.processes import is_alive


class Agent(Conversation, ABC):
    """A running agent and its current session.

    A driver sets `source`, `native_id`, `process` (a psutil.Process), `tools` (a module that makes its calls),
    `no_credit` (its provider's refusal), `retries` (how often it asks again), `job_pattern` and `subagent_header`.
    """

    unreported_tokens = ()

    def __init__(self, rig):
        super().__init__(rig, self)
        self.native_id = None
        _ = rig.server  # It watches from before the agent starts.
        rig.model.asides.add(self.aside)

    @staticmethod
    @abstractmethod
    def aside(request):
        """The reply to a request that is no part of the conversation, else None."""

    @abstractmethod
    def send(self, text): ...

    @abstractmethod
    def approve(self): ...

    @abstractmethod
    def reject(self): ...

    @abstractmethod
    def interrupt(self): ...

    @abstractmethod
    def resume(self):
        """Starts the program again on the same session."""

    def prompt(self, text, heard_as=None):
        """`heard_as` is what the model gets of it, if that differs. No two sessions may use the same words."""
        self.script.cues.append(heard_as or text)
        self.send(text)

    def turn(self, prompt, answer):
        """One whole turn without tools."""
        self.prompt(prompt)
        self.reply(answer)
        self.expect(state="ready")

    def last_job(self):
        """The id of the newest background job, as the model was told it."""
        return re.findall(self.job_pattern, self.wait_for_request().heard)[-1]

    def quit(self):
        self._go_down(self.process.terminate)

    def kill(self):
        self._go_down(self.process.kill)

    def wait_for_exit(self):
        self.rig.until(lambda: not is_alive(self.process), "the agent to exit")

    def _go_down(self, cause):
        self.rig.family.count_in_descendants()
        cause()
        self.wait_for_exit()
