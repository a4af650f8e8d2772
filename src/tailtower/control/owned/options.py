"""A session's models and modes. Agents give them as config options, or in the older fields of their own."""

from dataclasses import dataclass, field

from tailtower.control.owned.connection import Connection, Json
from tailtower.model.errors import BadRequestError
from tailtower.sources.parsing import object_at, objects_at, text_at


@dataclass
class Selector:
    """`choices` are labels by id. `option` is the id of its config option, if it is one."""

    kind: str
    choices: dict[str, str] = field(default_factory=dict)
    current: str | None = None
    option: str | None = None

    def hear(self, message: Json) -> None:
        """From an answer or an update, whatever it says of this."""
        title = self.kind.title()
        older = object_at(message, f"{self.kind}s") or message
        self.current = text_at(older, f"current{title}Id") or self.current
        if listed := objects_at(older, f"available{title}s"):
            self.choices = _labels(listed, f"{self.kind}Id", "id")
        for option in objects_at(message, "configOptions"):
            if self.kind in (option.get("category"), option.get("id")):
                entries = [one for group in objects_at(option, "options") for one in _members(group)]
                self.option, self.current = text_at(option, "id"), text_at(option, "currentValue") or None
                self.choices = _labels(entries, "value")
                break

    def find(self, wanted: str, agent: str) -> str:
        """By id, by label, or by the last part of an id that names its provider too."""
        if wanted in self.choices:
            return wanted
        found = [
            key
            for key, label in self.choices.items()
            if label.lower() == wanted.lower() or key.endswith((f'"{wanted}"]', f"/{wanted}"))
        ]
        if len(found) != 1:
            offered = ", ".join(found or self.choices) or "none"
            raise BadRequestError(f"{wanted!r} is not one {self.kind} of {agent}, which offers: {offered}")
        return found[0]

    async def choose(self, connection: Connection, value: str) -> Json:
        session = {"sessionId": connection.native_id}
        if self.option:
            parameters = {**session, "configId": self.option, "value": value}
            answer = await connection.call("session/set_config_option", parameters)
        else:
            answer = await connection.call(f"session/set_{self.kind}", {**session, f"{self.kind}Id": value})
        self.current = value
        self.hear(answer)
        return answer


def _members(entry: Json) -> list[Json]:
    return objects_at(entry, "options") or [entry]


def _labels(entries: list[Json], *keys: str) -> dict[str, str]:
    return {key: text_at(entry, "name") or key for entry in entries if (key := text_at(entry, *keys))}
