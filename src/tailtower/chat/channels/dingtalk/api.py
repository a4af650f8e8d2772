"""DingTalk's HTTP side: its two hosts, its token, and what its refusals mean."""

from typing import Any

from aiohttp import ClientSession, FormData
from yarl import URL

from tailtower.chat.channel import ChannelError, QuotaError, TryAgainError
from tailtower.chat.channels.access_token import AccessToken, TokenRefusedError
from tailtower.chat.channels.manners import file_name
from tailtower.chat.channels.wire import Json, json_body, json_of, required
from tailtower.config.schema import Chat
from tailtower.model.errors import OwnWords

API = "https://api.dingtalk.com"
OLD_API = "https://oapi.dingtalk.com"
QUOTA = "Forbidden.AccessDenied.ApiCountLimitForOrg"
_TOO_FAST = ("Forbidden.AccessDenied.QpsLimit", "send.too.fast", "130101")
_BUSY = "-1"
_BAD_TOKEN = ("InvalidAuthentication", "40014", "42001")


class Api:
    def __init__(self, settings: Chat, http: ClientSession) -> None:
        self.client_id, self._secret = required("dingtalk", settings, "client_id", "client_secret")
        self._http, self._token = http, AccessToken(self.new_token)
        self._base = (settings.api_url or API).rstrip("/")
        self._old_base = OLD_API if self._base == API else self._base

    async def open_connection(self, topics: list[str]) -> URL:
        """The address holds a ticket, which is good once."""
        subscriptions = [{"type": "CALLBACK", "topic": topic} for topic in topics]
        body = {"clientId": self.client_id, "clientSecret": self._secret, "subscriptions": subscriptions}
        endpoint, ticket = await self._sign_in("/v1.0/gateway/connections/open", body, "endpoint", "ticket")
        return URL(endpoint).update_query(ticket=ticket)

    async def new_token(self) -> tuple[str, float]:
        body = {"appKey": self.client_id, "appSecret": self._secret}
        token, seconds = await self._sign_in("/v1.0/oauth2/accessToken", body, "accessToken", "expireIn")
        return token, float(seconds)

    async def call(self, method: str, path: str, body: Json) -> Json:
        return await self._token.use(
            lambda token: self._request(
                method, self._base + path, data=json_body(body), headers={"x-acs-dingtalk-access-token": token}
            )
        )

    async def upload(self, image: bytes, media_type: str) -> str:
        async def post(token: str) -> Json:
            form = FormData()
            form.add_field("media", image, filename=file_name(media_type), content_type=media_type)
            query = {"access_token": token, "type": "image"}
            return await self._request("POST", f"{self._old_base}/media/upload", params=query, data=form)

        if not (media_id := (await self._token.use(post)).get("media_id")):
            raise ChannelError("DingTalk did not take the image")
        return str(media_id)

    def trusted_webhook(self, address: str) -> str | None:
        """Where to post for a reply address, unless it is neither DingTalk's nor `api_url`'s."""
        try:
            url = URL(address)
            origin = url.origin()
        except ValueError:
            return None
        if origin == URL(OLD_API):
            return self._old_base + url.raw_path_qs
        return str(url) if origin == URL(self._base).origin() else None

    async def post_to_webhook(self, webhook: str, body: Json) -> None:
        await self._request("POST", webhook, data=json_body(body))

    async def _sign_in(self, path: str, body: Json, *fields: str) -> list[Any]:
        try:
            answer = await self._request("POST", self._base + path, data=json_body(body))
        except (TryAgainError, QuotaError):
            raise
        except ChannelError as error:
            raise ChannelError(OwnWords(f"{error}: check chat.dingtalk.client_id and client_secret")) from None
        if missing := [name for name in fields if name not in answer]:
            raise TryAgainError(OwnWords(f"DingTalk's answer has no {missing[0]}"))
        return [answer[name] for name in fields]

    async def _request(self, method: str, url: str, **options: Any) -> Json:
        async with self._http.request(method, url, allow_redirects=False, **options) as response:
            answer = await json_of(response)
        code = str((answer or {}).get("errcode") or (answer or {}).get("code") or "")
        if code not in ("", "0") or response.status >= 300:
            raise _refusal(response.status, code)
        if answer is None:
            raise TryAgainError("DingTalk's answer is not JSON")
        return answer


def _refusal(status: int, code: str) -> ChannelError:
    """Only the code is told: the message beside it may quote the request."""
    said = code[:80] or f"HTTP {status}"
    if code == QUOTA:
        return QuotaError("DingTalk", code)
    if status == 429 or code.startswith(_TOO_FAST):
        return TryAgainError(OwnWords(f"DingTalk's rate limit ({said})"))
    if status >= 500 or code == _BUSY:
        return TryAgainError(OwnWords(f"DingTalk is failing ({said})"))
    if code.endswith("AccessTokenPermissionDenied"):
        return ChannelError(OwnWords(f"the DingTalk app lacks a permission ({said})"))
    kind = TokenRefusedError if status == 401 or code in _BAD_TOKEN else ChannelError
    return kind(OwnWords(f"DingTalk refused ({said})"))
