"""Every setting, with its type and default."""

from dataclasses import dataclass
from typing import Annotated, Literal, NewType

from msgspec import Meta, Struct, field, structs

from tailtower.model.events import Tier
from tailtower.model.text import HideAfter, PrivacyLevel


@dataclass(frozen=True)
class Secret:
    """Marks a setting that is never shown. With `in_url`, only the address's user and password are secret.

    One that is secret `by_name` is masked in logs only if its name speaks of a key: others are as plain as `1`.
    """

    in_url: bool = False
    by_name: bool = False


Port = Annotated[int, Meta(ge=0, le=65535)]
Seconds = Annotated[float, Meta(ge=0, le=86400)]
Rate = Annotated[float, Meta(ge=0, le=1_000_000)]
Url = Annotated[str | None, Secret(in_url=True)]
Variable = NewType("Variable", str)
"""A name that keeps its letter case."""
Variables = dict[Variable, Annotated[str, Secret(by_name=True)]]
Key = Annotated[str | None, Secret()]
ChatPlatform = Literal["telegram", "dingtalk", "feishu", "slack", "discord", "cc_connect"]
# One platform, at home and abroad.
FEISHU, LARK = "https://open.feishu.cn", "https://open.larksuite.com"
GATE_SETTINGS = ("allow", "groups", "prefix", "confirm_words", "cancel_words", "quote_reply")


class Table(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    pass


class Server(Table, frozen=True):
    port: Port = 8787
    open: bool = True
    stream_mode: bool = True
    redact: PrivacyLevel | None = None
    allow_control: bool = False
    public_url: str | None = None

    @property
    def level(self) -> PrivacyLevel:
        return self.redact or ("stream" if self.stream_mode else "secrets")


class Privacy(Table, frozen=True):
    literals: tuple[str, ...] = ()
    patterns: tuple[str, ...] = ()
    private_folders: tuple[str, ...] = ()


class Watch(Table, frozen=True):
    notifications: bool = True


class SearchSettings(Table, frozen=True):
    index: bool = True


class BoardSettings(Table, frozen=True):
    hide_after: HideAfter = "7d"

    def shown_since(self, now: float) -> float | None:
        """Sessions that finished before this are hidden."""
        return None if self.hide_after == "never" else now - int(self.hide_after.removesuffix("d")) * 86400


class FileSettings(Table, frozen=True):
    ignore: tuple[str, ...] = ()
    roots: dict[str, str] = field(default_factory=dict)


class SourceSettings(Table, frozen=True):
    folders: tuple[str, ...] = ()


class AskSettings(Table, frozen=True):
    """With no `agents`, any that is installed may answer."""

    seconds: Annotated[float, Meta(gt=0, le=3600)] = 120
    agents: tuple[str, ...] | None = None


class Price(Table, frozen=True, kw_only=True):
    """USD per million tokens. A cache rate that is left out is the input rate."""

    input: Rate
    output: Rate
    cache_read: Rate | None = None
    cache_write: Rate | None = None
    cache_write_1h: Rate | None = None
    window: Annotated[int, Meta(gt=0)] | None = None


class Control(Table, frozen=True):
    workspaces: tuple[str, ...] = ()
    agent: str | None = None
    max_sessions: Annotated[int, Meta(ge=1, le=100)] = 8
    timeout_seconds: Annotated[float, Meta(ge=1, le=3600)] = 60


class AgentPreset(Table, frozen=True):
    label: str | None = None
    tier: Tier | None = None
    mode: str | None = None
    env: Variables = field(default_factory=dict)


class Agent(Table, frozen=True):
    command: tuple[str, ...] = ()
    terminal: tuple[str, ...] = ()
    pass_env: tuple[str, ...] = ()
    env: Variables = field(default_factory=dict)
    label: str | None = None
    preset: str | None = None
    model: str | None = None
    presets: dict[str, AgentPreset] = field(default_factory=dict)
    home: str | None = None
    profile: str | None = None
    patch: str | None = None


class Chat(Table, frozen=True):
    """Each platform reads the credentials that it calls by these names."""

    enabled: bool = True
    token: Key = None
    app_token: Key = None
    client_id: str | None = None
    client_secret: Key = None
    app_id: str | None = None
    app_secret: Key = None
    api_url: Url = None
    card_template_id: str | None = None
    card_template_key: str = "content"
    allow: tuple[str, ...] = ()
    groups: tuple[str, ...] = ()
    prefix: str = "/ai"
    confirm_words: tuple[str, ...] = ("yes", "y", "ok", "确定", "好", "是")
    cancel_words: tuple[str, ...] = ("no", "n", "不", "否")
    quote_reply: bool = True

    @property
    def connection(self) -> "Chat":
        """Without the settings that only the gate reads."""
        return structs.replace(self, **{name: getattr(Chat(), name) for name in GATE_SETTINGS})


class Messenger(Table, frozen=True):
    """It is off until a model is named. With no `language`, the locale's is used."""

    provider: Literal["openai-compatible", "openai", "anthropic"] = "openai-compatible"
    model: str | None = None
    base_url: Url = None
    api_key: Key = None
    auth_style: Literal["key", "bearer"] = "key"
    language: Literal["zh", "en", "ja", "ko", "fr", "es", "de", "ru", "pt", "it"] | None = None
    timeout_seconds: Annotated[float, Meta(gt=0, le=600)] = 60


class Notify(Table, frozen=True):
    """`failed` covers crashes. `push` holds apprise URLs."""

    enabled: bool = True
    needs_you: bool = True
    finished: bool = True
    failed: bool = True
    delay_seconds: Seconds = 10
    cooldown_seconds: Seconds = 15
    short_turn_seconds: Seconds = 20
    quiet_hours: str = ""
    desktop_apps: bool = False
    push: Annotated[tuple[str, ...], Secret()] = ()


class HudSettings(Table, frozen=True):
    with_serve: bool = False
    notifications: bool = True
    pulse: bool = True


class PillSettings(Table, frozen=True):
    start_server: bool = False
    start_hud: bool = False


class Fleet(Table, frozen=True):
    url: Url = None
    name: str | None = None
    user: str | None = None
    password: Key = None
    token: Key = None
    creds_file: str | None = None
    nkey_file: str | None = None
    ca_file: str | None = None
    cert_file: str | None = None
    key_file: str | None = None
    server_name: str | None = None
    allow_insecure: bool = False
    steered_by: tuple[str, ...] = ()
    heartbeat_seconds: Annotated[float, Meta(ge=0.1, le=60)] = 5
    answer_seconds: Annotated[float, Meta(ge=0.1, le=600)] = 5
    redact: Literal["secrets", "stream"] = "secrets"


class Config(Table, frozen=True):
    server: Server = field(default_factory=Server)
    privacy: Privacy = field(default_factory=Privacy)
    watch: Watch = field(default_factory=Watch)
    search: SearchSettings = field(default_factory=SearchSettings)
    board: BoardSettings = field(default_factory=BoardSettings)
    files: FileSettings = field(default_factory=FileSettings)
    ask: AskSettings = field(default_factory=AskSettings)
    sources: dict[str, SourceSettings] = field(default_factory=dict)
    prices: dict[str, Price] = field(default_factory=dict)
    control: Control = field(default_factory=Control)
    agents: dict[str, Agent] = field(default_factory=dict)
    chat: dict[ChatPlatform, Chat] = field(default_factory=dict)
    messenger: Messenger = field(default_factory=Messenger)
    notify: Notify = field(default_factory=Notify)
    hud: HudSettings = field(default_factory=HudSettings)
    pill: PillSettings = field(default_factory=PillSettings)
    fleet: Fleet = field(default_factory=Fleet)

    @property
    def wants_chat(self) -> bool:
        return bool(self.messenger.model or self.notify.push) or any(one.enabled for one in self.chat.values())
