"""Feishu's HTTP side: its token, and what its refusals mean."""

from collections.abc import Callable, Mapping
from typing import Any

from aiohttp import ClientSession, FormData
from yarl import URL

from tailtower.chat.channel import ChannelError, QuotaError, TryAgainError
from tailtower.chat.channels.access_token import AccessToken, TokenRefusedError
from tailtower.chat.channels.manners import file_name
from tailtower.chat.channels.wire import Json, json_body, json_of, required
from tailtower.config.schema import FEISHU, Chat
from tailtower.model.errors import OwnWords

QUOTA = 99991403
_TOO_FAST = (230020, 11232, 99991400)
_BUSY = (1, 1000040343, 230049)
_BAD_TOKEN = (99991661, 99991663, 99991664, 99991665, 99991666, 99991668)
_BAD_CARD = (230099, 11310)
_GONE = (230011, 231003)
_ADVICE = {
    99991672: "the app lacks a permission",
    230002: "the bot is not in that group",
    230006: "the app has no bot",
    230013: "the app is not available to that person",
    230025: "the message is too long",
}


class CardRefusedError(ChannelError):
    pass


class MessageGoneError(ChannelError):
    """The one to reply to was withdrawn or deleted."""


class Api:
    def __init__(self, settings: Chat, http: ClientSession) -> None:
        self.app_id, self._secret = required("feishu", settings, "app_id", "app_secret")
        self._http, self._token = http, AccessToken(self._new_token)
        self._base = (settings.api_url or FEISHU).rstrip("/").removesuffix("/open-apis")

    async def endpoint(self) -> tuple[URL, Json]:
        """Where to connect, and the `ClientConfig` to keep to."""
        match await self._sign_in("/callback/ws/endpoint", {"AppID": self.app_id, "AppSecret": self._secret}):
            case {"data": {"URL": str(url)} as data}:
                return URL(url), data.get("ClientConfig") or {}
        raise TryAgainError("Feishu's answer has no URL")

    async def bot(self) -> Json:
        return (await self._call("GET", "/open-apis/bot/v3/info", lambda: None)).get("bot") or {}

    async def send(self, path: str, body: Json) -> str | None:
        """Returns the message's id."""
        return ((await self._call("POST", path, lambda: json_body(body))).get("data") or {}).get("message_id")

    async def upload(self, image: bytes, media_type: str) -> str:
        def form() -> FormData:
            fields = FormData({"image_type": "message"})
            fields.add_field("image", image, filename=file_name(media_type), content_type=media_type)
            return fields

        match await self._call("POST", "/open-apis/im/v1/images", form):
            case {"data": {"image_key": str(key)}}:
                return key
        raise ChannelError("Feishu did not take the image")

    async def _new_token(self) -> tuple[str, float]:
        body = {"app_id": self.app_id, "app_secret": self._secret}
        answer = await self._sign_in("/open-apis/auth/v3/tenant_access_token/internal", body)
        if not (token := answer.get("tenant_access_token")):
            raise TryAgainError("Feishu's answer has no token")
        return token, float(answer.get("expire") or 7200)

    async def _call(self, method: str, path: str, body: Callable[[], object]) -> Json:
        return await self._token.use(
            lambda token: self._request(method, path, data=body(), headers={"Authorization": f"Bearer {token}"})
        )

    async def _sign_in(self, path: str, body: Json) -> Json:
        try:
            return await self._request("POST", path, data=json_body(body))
        except (TryAgainError, QuotaError):
            raise
        except ChannelError as error:
            advice = "check chat.feishu.app_id and app_secret, and for Lark api_url"
            raise ChannelError(OwnWords(f"{error}: {advice}")) from None

    async def _request(self, method: str, path: str, **options: Any) -> Json:
        async with self._http.request(method, self._base + path, allow_redirects=False, **options) as response:
            answer = await json_of(response)
        code = (answer or {}).get("code")
        if code or response.status >= 300:
            raise _refusal(response.status, code if isinstance(code, int) else 0, response.headers)
        if answer is None:
            raise TryAgainError("Feishu's answer is not JSON")
        return answer


def _refusal(status: int, code: int, headers: Mapping[str, str]) -> ChannelError:
    """Only the code is told: the message beside it may quote the request."""
    said = str(code or f"HTTP {status}")
    if code == QUOTA:  # It comes as a 429, but lasts until the month ends.
        return QuotaError("Feishu", code)
    if status == 429 or code in _TOO_FAST:
        reset = headers.get("x-ogw-ratelimit-reset", "")
        return TryAgainError(OwnWords(f"Feishu's rate limit ({said})"), int(reset) if reset.isdecimal() else None)
    if status >= 500 or code in _BUSY:
        return TryAgainError(OwnWords(f"Feishu is failing ({said})"))
    if status == 401 or code in _BAD_TOKEN:
        return TokenRefusedError(OwnWords(f"Feishu refused the token ({said})"))
    if code in _GONE:
        return MessageGoneError(f"the message to reply to is gone ({said})")
    if code in _BAD_CARD:
        return CardRefusedError(OwnWords(f"Feishu refused the card ({said})"))
    return ChannelError(OwnWords(f"Feishu refused ({said})" + (f": {_ADVICE[code]}" if code in _ADVICE else "")))
