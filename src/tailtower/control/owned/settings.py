"""The model and the permissions of one owned session."""

import time

from tailtower.control.owned.agents import AcpAgent
from tailtower.control.owned.connection import Connection, Json
from tailtower.control.owned.options import Selector
from tailtower.model.errors import AgentError, BadRequestError, ObstacleError
from tailtower.model.session import Permission
from tailtower.model.steering import Choice, Steering
from tailtower.sources.recipes.acp import Preset

# What agents that tailtower does not know tend to call the mode that asks.
_ASKING_MODES = ("default", "ask", "manual")


class Settings:
    def __init__(self, agent: AcpAgent, preset: Preset, connection: Connection) -> None:
        self.model, self.mode = Selector("model"), Selector("mode")
        self.since = time.time()
        self._agent, self._started_as, self._connection = agent, preset, connection
        self._first_mode: str | None = None

    @property
    def preset(self) -> Preset | None:
        if self._started_as.mode in (None, self.mode.current) and self.mode.current == self._first_mode:
            return self._started_as
        return next((preset for preset in self._switchable() if preset.mode == self.mode.current), None)

    @property
    def permission(self) -> Permission | None:
        """None where the log knows better."""
        if self._agent.recipe.keeps_preset or not (name := self._name()):
            return None
        return Permission(name, self.preset.tier if self.preset else None, self.since, "acp")

    @property
    def modes(self) -> list[Choice]:
        """Presets where there are any for its modes, else the agent's own list."""
        presets = [Choice(preset.id, preset.label, preset.tier) for preset in self._switchable()]
        return presets or [Choice(mode, label) for mode, label in self.mode.choices.items()]

    def hear(self, message: Json) -> bool:
        """Returns whether anything changed."""
        before = self._state()
        self.model.hear(message)
        self.mode.hear(message)
        if changed := before != self._state():
            self.since = time.time()
        return changed

    async def begin(self, opened: Json) -> None:
        """Sets the mode, whatever the agent says that it is in."""
        self.hear(opened)
        if mode := self._started_as.mode or next((one for one in _ASKING_MODES if one in self.mode.choices), None):
            await self._set_mode(mode)
        self._first_mode = self.mode.current

    async def restore_model(self, model: str) -> None:
        """Some agents resume with their default. One that chooses by itself is left to."""
        if model in self.model.choices and self.model.current not in (model, "auto"):
            await self.set_model(model)

    async def set_model(self, wanted: str) -> None:
        self.hear(await self.model.choose(self._connection, self.model.find(wanted, self._agent.label)))

    async def set_mode(self, wanted: str, confirmed: bool) -> None:
        choice = next((one for one in self.modes if wanted in (one.id, one.tier)), None)
        if choice is None:
            offered = ", ".join(one.id for one in self.modes)
            raise BadRequestError(f"{self._agent.label} cannot switch to the mode {wanted!r}, only to: {offered}")
        mode = next((preset.mode for preset in self._switchable() if preset.id == choice.id), None) or choice.id
        if choice.tier == "bypass" and not confirmed:
            raise ObstacleError("full_access")
        if choice.tier is None and mode != self._first_mode and not confirmed:
            raise ObstacleError("full_access", "what this mode allows is not known, so it needs its own confirmation")
        await self._set_mode(mode)

    def describe(self, steering: Steering) -> None:
        steering.model, steering.models = self.model.current, tuple(Choice(*one) for one in self.model.choices.items())
        steering.modes = tuple(self.modes)
        named = self._name() if self._switchable() else self.mode.current
        steering.mode = named if any(one.id == named for one in steering.modes) else None

    async def _set_mode(self, mode: str) -> None:
        if self.mode.choices and mode not in self.mode.choices:
            raise BadRequestError(f"{self._agent.label} offers no mode {mode!r} here")
        self.hear(await self.mode.choose(self._connection, mode))
        self.since = time.time()
        if self.mode.current != mode:
            raise AgentError(f"{self._agent.label} stayed in the mode {self.mode.current!r}")

    def _name(self) -> str | None:
        preset = self.preset
        return preset.id if preset and (preset.mode or preset.tier) else self.mode.current

    def _switchable(self) -> list[Preset]:
        """A preset with other variables would need another process."""
        presets = self._agent.presets
        return [one for one in presets if one.mode in self.mode.choices and one.variables == self._started_as.variables]

    def _state(self) -> object:
        return self.model.current, self.model.choices, self.mode.current, self.mode.choices
