"""A source for Jotter, a made-up agent that writes one JSON object a line to ~/.jotter/logs/<id>.jsonl."""

from pathlib import Path

import msgspec

from tailtower.model.events import Call, Prompt, Reply, Tokens, Usage
from tailtower.sources.decoder import Decoder, DecoderState
from tailtower.sources.parsing import parse
from tailtower.sources.source import Found, Log, Source


class Line(msgspec.Struct):
    type: str
    time: float
    id: str = ""
    text: str = ""
    cwd: str | None = None
    exit_code: int = 0
    model: str | None = None
    tokens: Tokens = Tokens()


LINE = msgspec.json.Decoder(Line)


class JotterDecoder(Decoder[DecoderState]):
    state_type = DecoderState

    def reads(self, record_type: str) -> bool:
        return record_type in ("prompt", "run", "ran", "answer")

    def decode(self, record: bytes) -> None:
        line = parse(LINE, record)
        self.state.time = line.time
        match line.type:
            case "prompt":
                self.facts.cwd = self.state.cwd = line.cwd
                self.start_turn()
                self.emit(Prompt(line.text))
            case "run":
                self.open_call(line.id, Call("shell", "command", line.text))
            case "ran":
                _, result = self.close_call(line.id, "failed" if line.exit_code else "ok")
                result.exit_code, result.output = line.exit_code, line.text
            case "answer":
                self.facts.model = line.model
                self.emit(Reply(line.text))
                self.emit(Usage(line.id, line.model, tokens=line.tokens))
                self.end_turn("completed")
            case _:
                self.pass_over(line.type)


class JotterSource(Source):
    name = "jotter"
    label = "Jotter"
    version = 1
    log_folders = ("logs",)
    log_patterns = ("*.jsonl",)

    def default_roots(self) -> list[Path]:
        return [self.surroundings.folder("JOTTER_HOME", self.surroundings.home / ".jotter") / "logs"]

    def identify(self, found: Found) -> Log:
        return Log(self.name, found.names[-1].removesuffix(".jsonl"), found.path)

    def decoder(self) -> type[JotterDecoder]:
        return JotterDecoder
