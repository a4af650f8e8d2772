"""The secrets among the settings."""

import re
from typing import Any

from tailtower.config.keys import settings
from tailtower.config.schema import Config, Secret

MASK = "********"
# Up to the last "@", since people leave "/" and "@" in a password unescaped. A NATS token stands there alone.
URL_LOGIN = re.compile(r"(?:[\w+.-]+://)?(.*)@", re.DOTALL)
SECRET_NAME = re.compile(r"(?:KEY|TOKEN|SECRET|PASS|PASSWORD|AUTH|HEADERS)$", re.IGNORECASE)


def secret_values(config: Config) -> list[str]:
    """Every secret that the settings hold, for the privacy door to mask wherever it turns up."""
    secrets = (
        _secret_in(hint, one)
        for key, hint, value in settings(config)
        if not _is_plain(key[-1], hint)
        for one in (value if isinstance(value, tuple) else [value])
    )
    return [secret for secret in secrets if secret]


def masked(hint: Any, value: Any) -> Any:
    """A setting's value, fit to print."""
    if isinstance(value, tuple | list):
        return type(value)(masked(hint, one) for one in value)
    secret = _secret_in(hint, value)
    return value.replace(secret, MASK) if secret else value


def mark_of(hint: Any) -> Secret | None:
    return next((mark for mark in getattr(hint, "__metadata__", ()) if isinstance(mark, Secret)), None)


def _is_plain(name: str, hint: Any) -> bool:
    return mark_of(hint) == Secret(by_name=True) and not SECRET_NAME.search(name)


def _secret_in(hint: Any, value: Any) -> str | None:
    mark = mark_of(hint)
    if mark is None or not value:
        return None
    if not mark.in_url:
        return str(value)
    login = URL_LOGIN.match(value)
    return (login[1].partition(":")[2] or login[1]) if login else None
