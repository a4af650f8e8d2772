"""Finding a server's private line, and asking it one thing. `status` loads this, so it imports little.

A talk is in lines: the two halves of the card's secret, a level with a question, and then each answer.
"""

import contextlib
import os
import threading
from pathlib import Path
from typing import Generic, TypeVar

import msgspec

from tailtower.config.folders import data_dir, short_path
from tailtower.control.hook.entry import connect, exchange
from tailtower.model.asks import Ask
from tailtower.model.errors import NotFoundError, TailtowerError
from tailtower.model.text import PrivacyLevel

PATIENCE_SECONDS = 1
SETTING_VARIABLES = ("TAILTOWER_CONFIG_DIR", "XDG_CONFIG_HOME", "TAILTOWER_PRIVACY_", "TAILTOWER_SOURCES_")
T = TypeVar("T")


class Card(msgspec.Struct):
    """`variables` are the server's values of those that say where logs are, and what is masked."""

    socket: str
    knock: str
    reply: str
    pid: int
    port: int
    demo: bool
    started: float
    variables: dict[str, str | None]

    def sees_what_we_would(self) -> bool:
        ours = (name for name in os.environ if name in self.variables or name.startswith(SETTING_VARIABLES))
        return not self.demo and all(os.environ[name] == self.variables.get(name) for name in ours)

    def address(self) -> contextlib.AbstractContextManager[str]:
        return contextlib.nullcontext(self.socket) if os.name == "nt" else short_path(line_dir() / self.socket)


class Answer(msgspec.Struct, Generic[T]):
    value: T | None = None
    error: str = ""
    not_found: bool = False

    def result(self) -> T:
        if self.value is None:
            raise (NotFoundError if self.not_found else TailtowerError)(self.error)
        return self.value


def line_dir() -> Path:
    return data_dir() / "lines"


def cards(port: int | None = None) -> list[Card]:
    """Newest first. A demo, or a server that reads other folders, counts only when its port is named."""
    found = []
    for path in line_dir().glob("*.json"):
        with contextlib.suppress(OSError, ValueError):
            found.append(msgspec.json.decode(path.read_bytes(), type=Card))
    fitting = (card for card in found if (card.port == port if port else card.sees_what_we_would()))
    return sorted(fitting, key=lambda card: -card.started)


def ask_server(level: PrivacyLevel, question: Ask, kind: type[T]) -> T | None:
    """None if no server has the answer in time."""
    answers: list[T] = []

    def call() -> None:
        for card in cards():
            quietly = contextlib.suppress(OSError, ValueError, TailtowerError)
            with quietly, card.address() as address, connect(address) as line:
                if exchange(line, card.knock) == f"{card.reply}\n".encode():
                    said = exchange(line, msgspec.json.encode((level, question)).decode())
                    answers.append(decode_answer(said, kind))
                    return

    # On a thread, since a named pipe has no timeout.
    caller = threading.Thread(target=call, daemon=True)
    caller.start()
    caller.join(PATIENCE_SECONDS)
    return next(iter(answers), None)


def decode_answer(said: bytes, kind: type[T]) -> T:
    answer: Answer[T] = msgspec.json.decode(said, type=Answer[kind])  # type: ignore[valid-type]
    return answer.result()
