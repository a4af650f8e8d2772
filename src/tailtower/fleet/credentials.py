"""How the settings secure a connection. All of it is worked out before a byte is sent."""

import os
import re
import ssl
from pathlib import Path
from typing import Any

from tailtower.config.folders import config_dir
from tailtower.config.schema import Fleet
from tailtower.fleet.address import Address
from tailtower.model.errors import TailtowerError

_SEED = re.compile(r"\bSU[A-Z2-7]{56}\b")


def wants_tls(settings: Fleet, address: Address) -> bool:
    return bool(address.tls or settings.ca_file or settings.cert_file or settings.server_name)


def lacking(settings: Fleet, address: Address) -> list[str]:
    """What a server on another machine must have, and does not."""
    keys = (settings.password, settings.token, settings.creds_file, settings.nkey_file, settings.cert_file)
    has = {"TLS": wants_tls(settings, address), "credentials": any((*keys, *address.login[-1:]))}
    return [] if address.is_loopback else [name for name, present in has.items() if not present]


def security_options(settings: Fleet, address: Address) -> dict[str, Any]:
    """For nats-py's `connect`. Given `tls`, it sends nothing to a server that does not offer TLS."""
    if (absent := lacking(settings, address)) and not settings.allow_insecure:
        raise TailtowerError(
            f"refused to reach {address} without {' and '.join(absent)}: "
            "use `tailtower fleet init` and `fleet join`, or set fleet.allow_insecure = true"
        )
    if settings.key_file and not settings.cert_file:
        raise TailtowerError("fleet.key_file needs fleet.cert_file")
    options = _login(settings, address)
    if wants_tls(settings, address):
        options |= {"tls": _context(settings), "tls_hostname": settings.server_name}
    return options


def file_at(setting: str) -> Path:
    return config_dir() / os.path.expanduser(setting)


def _login(settings: Fleet, address: Address) -> dict[str, Any]:
    if bool(settings.user) != bool(settings.password):
        raise TailtowerError("fleet.user and fleet.password go together")
    ways = [settings.password, settings.token, settings.creds_file, settings.nkey_file, address.login]
    if sum(map(bool, ways)) > 1:
        raise TailtowerError("[fleet] takes one of password, token, creds_file, nkey_file and a login in the url")
    if settings.creds_file:
        from nats.aio.client import RawCredentials

        text = _with_seed("creds_file", settings.creds_file)
        # nats-py reads on for ever in a file that lacks these lines.
        if not all(f"-----BEGIN {part}-----\n" in text for part in ("NATS USER JWT", "USER NKEY SEED")):
            raise TailtowerError("fleet.creds_file is not a NATS user's .creds file")
        return {"user_credentials": RawCredentials(text)}
    if settings.nkey_file:
        return {"nkeys_seed_str": _SEED.findall(_with_seed("nkey_file", settings.nkey_file))[0]}
    if len(address.login) == 2:
        return {"user": address.login[0], "password": address.login[1]}
    return {
        "user": settings.user,
        "password": settings.password,
        "token": settings.token or "".join(address.login) or None,
    }


def _with_seed(key: str, setting: str) -> str:
    if not _SEED.search(text := _read(key, setting)):
        raise TailtowerError(f"fleet.{key} holds no user's NKey seed")
    return text


def _read(key: str, setting: str) -> str:
    try:
        return file_at(setting).read_text("utf-8-sig", errors="replace")
    except OSError as error:
        raise TailtowerError(f"fleet.{key} cannot be read: {error.strerror}") from None


def _context(settings: Fleet) -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    try:
        if settings.ca_file:
            context.load_verify_locations(cadata=_read("ca_file", settings.ca_file).encode("ascii", "ignore").decode())
        else:
            context.load_default_certs()
    except (ssl.SSLError, ValueError):
        raise TailtowerError("fleet.ca_file holds no certificate in PEM form") from None
    if settings.cert_file:
        key = file_at(settings.key_file) if settings.key_file else None
        try:
            # Without a password, OpenSSL would ask the terminal for one.
            context.load_cert_chain(file_at(settings.cert_file), key, password="")
        except ssl.SSLError:
            raise TailtowerError("fleet.cert_file needs a certificate and its unencrypted key, in PEM form") from None
        except OSError as error:
            raise TailtowerError(f"fleet.cert_file or its key cannot be read: {error.strerror}") from None
    return context
