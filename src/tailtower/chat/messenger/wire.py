"""pydantic-ai and the providers' clients. It takes seconds to import, so a thread does that."""

import base64
import ssl
from collections.abc import Awaitable, Callable, Iterator, Sequence

import httpx2
import pydantic_ai
from pydantic_ai import Agent, Tool, UsageLimits
from pydantic_ai.exceptions import ModelAPIError, ModelHTTPError, UsageLimitExceeded
from pydantic_ai.messages import ModelMessage, ModelRequest, ModelResponse, TextPart
from pydantic_ai.models import Model

from tailtower.chat.messenger.model import MessengerError
from tailtower.config.schema import Messenger
from tailtower.model.errors import TailtowerError
from tailtower.model.language import t

Function = Callable[..., Awaitable[str]]
MOST_REQUESTS = 6
MOST_CALLS = 10
CONNECT_SECONDS = 10
LONGEST_ANSWER_TOKENS = 8192
# The clients add keys, ids and whole headers from the environment. Those belong to the user's agents.
SENT_HEADERS = frozenset(
    ("host", "accept", "accept-encoding", "content-type", "content-length", "anthropic-version", "anthropic-beta")
)
NOT_THE_KEY = "unset"

pydantic_ai.BANNER_ENABLED = False  # With its banner comes a check for new versions, over the network.


class Wire:
    """One question's connection. httpx2 reads the proxy and certificate variables, and follows no redirect."""

    def __init__(
        self, settings: Messenger, address: str, instructions: str, tools: Sequence[Function], retries: int
    ) -> None:
        try:
            self._url = httpx2.URL(address)
        except httpx2.InvalidURL:
            self._url = httpx2.URL()
        if self._url.scheme not in ("http", "https") or not self._url.host or (self._url.port or 0) > 65535:
            raise MessengerError(
                t("messenger.base_url must be an http or https address", "messenger.base_url 必须是 http 或 https 地址")
            )
        self._own_headers = {"user-agent": "tailtower", **_credentials(settings, self._url)}
        try:
            self.http = httpx2.AsyncClient(
                timeout=httpx2.Timeout(settings.timeout_seconds, connect=CONNECT_SECONDS),
                event_hooks={"request": [self._set_headers]},
            )
        except (OSError, ValueError, ImportError, httpx2.InvalidURL):
            raise MessengerError(
                t("the proxy or certificate variables cannot be used", "代理或证书的环境变量无法使用")
            ) from None
        self._agent: Agent[None, str | None] = Agent(
            _model(settings, address, self.http, retries),
            name="messenger",
            instructions=instructions,
            output_type=[str, type(None)],
            tools=[Tool(tool, sequential=True, strict=False) for tool in tools],
            retries=2 if tools else 0,
        )
        self._agent.instrument = False

    async def run(self, prompt: str, briefing: str | None) -> str:
        # Some chat templates refuse two messages in a row from one side.
        before: list[ModelMessage] = (
            [ModelRequest.user_text_prompt(briefing), ModelResponse([TextPart("Noted.")])] if briefing else []
        )
        limits = UsageLimits(request_limit=MOST_REQUESTS, tool_calls_limit=MOST_CALLS)
        try:
            result = await self._agent.run(prompt, message_history=before, usage_limits=limits)
        except TailtowerError:
            raise
        except Exception as error:
            raise MessengerError(_describe(error, self._url.host)) from None
        words = (result.output or "").strip()
        return words and words + "…" * (result.response.finish_reason == "length")

    async def _set_headers(self, request: httpx2.Request) -> None:
        for name in set(request.headers) - SENT_HEADERS:
            del request.headers[name]
        request.headers.update(self._own_headers)


def _credentials(settings: Messenger, url: httpx2.URL) -> dict[str, str]:
    login = base64.b64encode(f"{url.username}:{url.password}".encode()).decode()
    headers = {"authorization": f"Basic {login}"} if url.userinfo else {}
    if not (key := (settings.api_key or "").strip()):
        return headers
    if not (key.isascii() and key.isprintable()):
        raise MessengerError(t("messenger.api_key holds a character that no key has", "messenger.api_key 含有无效字符"))
    if settings.provider == "anthropic" and settings.auth_style == "key":
        return {**headers, "x-api-key": key}
    return {"authorization": f"Bearer {key}"}


def _model(settings: Messenger, address: str, http: httpx2.AsyncClient, retries: int) -> Model:
    """The clients wait as `Retry-After` says. Given a key and an address, they look for neither elsewhere."""
    name = settings.model or ""
    if settings.provider == "anthropic":
        from anthropic import AsyncAnthropic
        from pydantic_ai.models.anthropic import AnthropicModel
        from pydantic_ai.providers.anthropic import AnthropicProvider

        anthropic = AsyncAnthropic(
            api_key=NOT_THE_KEY,
            base_url=address.rstrip("/").removesuffix("/v1"),
            http_client=http,
            max_retries=retries,
            open_telemetry=False,
        )
        _ = anthropic.beta.messages  # It is imported on first use, which would be on the event loop.
        return AnthropicModel(
            name, provider=AnthropicProvider(anthropic_client=anthropic), settings={"max_tokens": LONGEST_ANSWER_TOKENS}
        )
    from openai import AsyncOpenAI
    from pydantic_ai.models.openai import OpenAIChatModel, OpenAIResponsesModel, OpenAIResponsesModelSettings
    from pydantic_ai.providers.openai import OpenAIProvider

    openai = AsyncOpenAI(api_key=NOT_THE_KEY, base_url=address, http_client=http, max_retries=retries)
    provider = OpenAIProvider(openai_client=openai)
    if settings.provider == "openai":
        _ = openai.responses
        return OpenAIResponsesModel(name, provider=provider, settings=OpenAIResponsesModelSettings(openai_store=False))
    _ = openai.chat.completions
    return OpenAIChatModel(name, provider=provider)


def _describe(error: Exception, host: str) -> str:
    if isinstance(error, ModelHTTPError):
        status = error.status_code
        hint = {
            401: t("the model refused messenger.api_key", "模型拒绝了 messenger.api_key"),
            402: t("the model's account has no credit", "模型账户余额不足"),
            403: t("the model refused messenger.api_key", "模型拒绝了 messenger.api_key"),
            404: t("messenger.model or messenger.base_url is wrong", "messenger.model 或 messenger.base_url 有误"),
            429: t("the model is rate limited", "模型被限流"),
        }.get(status, t("the model answered with an error", "模型返回了错误"))
        return f"{hint} (HTTP {status})"
    if isinstance(error, UsageLimitExceeded):
        return t("the model took too many steps", "模型的步骤太多")
    if any(isinstance(cause, ssl.SSLCertVerificationError) for cause in _causes(error)):
        return t(f"the certificate of {host} is not trusted", f"{host} 的证书不受信任")
    if isinstance(error, ModelAPIError) and any(isinstance(cause, httpx2.TransportError) for cause in _causes(error)):
        return t(f"the model at {host} cannot be reached", f"无法连接 {host} 上的模型")
    return t("the model's answer could not be used", "模型的回答无法使用") + f" ({type(error).__name__})"


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error:
        yield error
        error = error.__cause__ or error.__context__
