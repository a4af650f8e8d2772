"""An agent may be able to write the config file, so a running server takes only edits that narrow rights."""

from msgspec.structs import replace

from tailtower.config.schema import Agent, Chat, Config, Control, Fleet, Messenger, Server


def without_new_rights(wanted: Config, held: Config) -> Config:
    """`wanted`, less whatever it allows that `held` does not."""
    return replace(
        wanted,
        server=_server(wanted.server, held.server),
        control=_control(wanted.control, held.control),
        agents={name: _agent(agent, held.agents[name]) for name, agent in wanted.agents.items() if name in held.agents},
        chat={name: _chat(chat, held.chat[name]) for name, chat in wanted.chat.items() if name in held.chat},
        messenger=wanted.messenger if wanted.messenger == Messenger() else _messenger(wanted.messenger, held.messenger),
        ask=replace(wanted.ask, agents=_narrower(wanted.ask.agents, held.ask.agents)),
        notify=replace(wanted.notify, push=_common(wanted.notify.push, held.notify.push)),
        fleet=_fleet(wanted.fleet, held.fleet),
    )


def _common(wanted: tuple[str, ...], held: tuple[str, ...]) -> tuple[str, ...]:
    allowed = set(held)
    return tuple(item for item in wanted if item in allowed)


def _server(wanted: Server, held: Server) -> Server:
    return replace(
        wanted,
        allow_control=wanted.allow_control and held.allow_control,
        public_url=wanted.public_url if wanted.public_url == held.public_url else None,
    )


def _control(wanted: Control, held: Control) -> Control:
    most = min(wanted.max_sessions, held.max_sessions)
    return replace(wanted, workspaces=_common(wanted.workspaces, held.workspaces), agent=held.agent, max_sessions=most)


def _fleet(wanted: Fleet, held: Fleet) -> Fleet:
    """A server stays connected until it stops, so a table that is taken out and put back must not add a name."""
    return replace(
        held if wanted.url else wanted,
        steered_by=_common(wanted.steered_by, held.steered_by),
        redact="stream" if "stream" in (wanted.redact, held.redact) else "secrets",
        answer_seconds=wanted.answer_seconds,
    )


def _agent(wanted: Agent, held: Agent) -> Agent:
    return replace(held, pass_env=_common(wanted.pass_env, held.pass_env))


def _chat(wanted: Chat, held: Chat) -> Chat:
    """A setting that is not named here waits, whichever way it changes."""
    keys = ("token", "app_token", "client_secret", "app_secret")
    return replace(
        held,
        **{name: getattr(wanted, name) and getattr(held, name) for name in keys},
        enabled=wanted.enabled and held.enabled,
        # In the order held: the first sender gets the notifications.
        allow=_common(held.allow, wanted.allow),
        groups=_common(wanted.groups, held.groups),
        confirm_words=_common(wanted.confirm_words, held.confirm_words),
        cancel_words=wanted.cancel_words,
        quote_reply=wanted.quote_reply,
    )


def _messenger(wanted: Messenger, held: Messenger) -> Messenger:
    """Another model at the same address allows nothing more, but one at another address is not meant for this one."""
    same_place = (wanted.provider, wanted.base_url) == (held.provider, held.base_url)
    model = wanted.model and held.model and (wanted.model if same_place else held.model)
    return replace(
        held,
        model=model,
        api_key=wanted.api_key and held.api_key,
        language=wanted.language,
        timeout_seconds=wanted.timeout_seconds,
    )


def _narrower(wanted: tuple[str, ...] | None, held: tuple[str, ...] | None) -> tuple[str, ...] | None:
    """None allows all."""
    if held is None:
        return wanted
    return held if wanted is None else _common(wanted, held)
