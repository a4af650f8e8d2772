"""Every setting, with its type and default."""

from dataclasses import dataclass
from typing import Annotated

from msgspec import Meta, Struct, field

from tailtower.model.text import PrivacyLevel


@dataclass(frozen=True)
class Secret:
    """Marks a setting that is never shown."""


Port = Annotated[int, Meta(ge=0, le=65535)]
Rate = Annotated[float, Meta(ge=0)]


class Table(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    pass


class Server(Table, frozen=True):
    port: Port = 8787
    open: bool = True
    stream_mode: bool = True
    redact: PrivacyLevel | None = None
    allow_control: bool = False

    @property
    def level(self) -> PrivacyLevel:
        return self.redact or ("stream" if self.stream_mode else "secrets")


class Privacy(Table, frozen=True):
    literals: tuple[str, ...] = ()
    patterns: tuple[str, ...] = ()
    private_folders: tuple[str, ...] = ()


class Watch(Table, frozen=True):
    notifications: bool = True


class SourceSettings(Table, frozen=True):
    folders: tuple[str, ...] = ()


class Price(Table, frozen=True, kw_only=True):
    """USD per million tokens. A cache rate that is left out is the input rate."""

    input: Rate
    output: Rate
    cache_read: Rate | None = None
    cache_write: Rate | None = None
    cache_write_1h: Rate | None = None
    window: Annotated[int, Meta(gt=0)] | None = None


class Config(Table, frozen=True):
    server: Server = field(default_factory=Server)
    privacy: Privacy = field(default_factory=Privacy)
    watch: Watch = field(default_factory=Watch)
    sources: dict[str, SourceSettings] = field(default_factory=dict)
    prices: dict[str, Price] = field(default_factory=dict)
