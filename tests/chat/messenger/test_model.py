import asyncio
import contextlib
import socket
import ssl
import subprocess
import sys

import pytest
import trustme

from tailtower.chat.messenger import Messenger, MessengerError
from tailtower.config import schema
from tests.chat.messenger.scripted import KEY, Scripted, call
from tests.rig.script import BAD_KEY, OVERLOADED, RATE_LIMITED, Refusal

pytestmark = pytest.mark.slow
PROVIDERS = ("openai-compatible", "openai", "anthropic")
AGENTS_OWN = (
    "OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID", "ANTHROPIC_API_KEY",
    "ANTHROPIC_AUTH_TOKEN",
)  # fmt: skip


def messenger(model, /, provider="openai-compatible", **settings):
    given = {"provider": provider, "model": "small", "base_url": f"{model.url}/v1", "api_key": KEY, **settings}
    return Messenger(schema.Messenger(**given))


def failure(asking):
    with pytest.raises(MessengerError) as raised:
        asyncio.run(asking)
    return str(raised.value)


async def look_up(name: str) -> str:
    """Looks something up."""
    return f"{name} is fine"


@pytest.mark.parametrize(
    ("provider", "style", "path", "credentials"),
    [
        ("openai-compatible", "key", "/v1/chat/completions", {"authorization": f"Bearer {KEY}"}),
        ("openai", "key", "/v1/responses", {"authorization": f"Bearer {KEY}"}),
        ("anthropic", "key", "/v1/messages", {"x-api-key": KEY}),
        ("anthropic", "bearer", "/v1/messages", {"authorization": f"Bearer {KEY}"}),
    ],
)
def test_a_tool_call_goes_there_and_back(model, provider, style, path, credentials):
    model.will(call("look_up", name="the build"), "All well.")
    assert (
        asyncio.run(messenger(model, provider, auth_style=style).ask("Help.", "How?", tools=[look_up])) == "All well."
    )
    assert [one.partition("?")[0] for one in model.paths] == [path, path]
    headers = {name.lower(): value for name, value in model.requests[-1].headers.items()}
    assert {name: headers[name] for name in ("authorization", "x-api-key") if name in headers} == credentials
    assert "the build is fine" in model.requests[-1].heard
    assert model.requests[-1].body.get("store") is (False if provider == "openai" else None)


@pytest.mark.parametrize("provider", PROVIDERS)
@pytest.mark.parametrize("key", [KEY, None])
def test_nothing_of_an_agents_environment_is_sent(model, monkeypatch, provider, key):
    for name in AGENTS_OWN:
        monkeypatch.setenv(name, "belongs-to-an-agent")
    for vendor in ("OPENAI", "ANTHROPIC"):
        monkeypatch.setenv(f"{vendor}_BASE_URL", f"{model.url}/belongs-to-an-agent")
        monkeypatch.setenv(
            f"{vendor}_CUSTOM_HEADERS", "X-Gate: belongs-to-an-agent\nAuthorization: belongs-to-an-agent"
        )
    model.will("OK")
    assert asyncio.run(messenger(model, provider, api_key=key).check()) == "small"
    headers = str(model.requests[0].headers).lower()
    assert "belongs" not in headers + model.paths[0]
    assert "stainless" not in headers
    assert ("authorization" in headers or "x-api-key" in headers) == bool(key)


@pytest.mark.parametrize("provider", PROVIDERS)
def test_the_proxy_is_used(model, monkeypatch, provider):
    with contextlib.closing(Scripted()) as proxy:
        monkeypatch.setenv("HTTPS_PROXY", proxy.url)
        address = model.url.replace("http", "https")
        assert "cannot be reached" in failure(messenger(model, provider, base_url=address).check())
        assert proxy.outside == [address.removeprefix("https://")]


@pytest.mark.parametrize("provider", PROVIDERS)
def test_a_private_authority_is_trusted_only_when_named(home, monkeypatch, provider):
    authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path(home / "ca.pem")
    with contextlib.closing(Scripted(tls)) as model:
        model.will("OK")
        assert "certificate of 127.0.0.1 is not trusted" in failure(messenger(model, provider).check())
        monkeypatch.setenv("SSL_CERT_FILE", str(home / "ca.pem"))
        assert asyncio.run(messenger(model, provider).check()) == "small"


@pytest.mark.parametrize("provider", PROVIDERS)
def test_rate_limits_are_retried_within_a_bound(model, provider):
    model.will(RATE_LIMITED, OVERLOADED, "At last.", *[RATE_LIMITED] * 4)
    assert asyncio.run(messenger(model, provider).ask("Help.", "How?", retries=2)) == "At last."
    assert "rate limited" in failure(messenger(model, provider).ask("Help.", "How?", retries=2))
    assert len(model.requests) == 6


@pytest.mark.parametrize("provider", PROVIDERS)
def test_a_failure_never_quotes_the_provider(model, provider):
    model.will(BAD_KEY, Refusal(400, "invalid_request_error", f"Bad {KEY}"), Refusal(200, "error", f"Bad {KEY}"))
    lines = [failure(messenger(model, provider).check()) for _ in range(3)]
    assert lines[:2] == [
        "the model refused messenger.api_key (HTTP 401)",
        "the model answered with an error (HTTP 400)",
    ]
    assert KEY not in lines[2]


def test_steps_are_bounded(model):
    model.will(*[call("look_up", name="again") for _ in range(20)])
    assert "too many steps" in failure(messenger(model).ask("Help.", "How?", tools=[look_up]))
    assert len(model.requests) == 6


def test_time_is_bounded(model):
    assert "did not answer within 0.2 s" in failure(messenger(model, timeout_seconds=0.2).check())


def test_a_closed_port_is_named(model):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"http://127.0.0.1:{closed.getsockname()[1]}"
        assert failure(messenger(model, base_url=address).check()) == "the model at 127.0.0.1 cannot be reached"


@pytest.mark.parametrize(
    ("settings", "named"),
    [
        ({"model": None}, "messenger.model"),
        ({"base_url": None}, "messenger.base_url"),
        ({"base_url": "127.0.0.1/v1"}, "messenger.base_url"),
        ({"base_url": "http://127.0.0.1:port"}, "messenger.base_url"),
        ({"base_url": "http://127.0.0.1/a\x01b"}, "messenger.base_url"),
        ({"api_key": "two\nlines"}, "messenger.api_key"),
    ],
)
def test_a_bad_setting_is_named(model, settings, named):
    assert named in failure(messenger(model, **settings).check())


def test_a_missing_certificate_file_is_named(model, home, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(home / "missing.pem"))
    assert "certificate variables" in failure(messenger(model).check())


def test_the_library_shows_no_banner_and_so_checks_for_no_version(model):
    model.will("OK")
    asyncio.run(messenger(model).check())
    assert sys.modules["pydantic_ai"].BANNER_ENABLED is False


def test_chat_without_a_model_does_not_import_it():
    loaded = "import sys, tailtower.chat.service; print({'pydantic_ai', 'openai', 'anthropic'} & set(sys.modules))"
    assert (
        subprocess.run([sys.executable, "-c", loaded], capture_output=True, text=True, check=True).stdout == "set()\n"
    )
