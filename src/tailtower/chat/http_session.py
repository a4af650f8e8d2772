"""The HTTP client that every channel is given."""

import asyncio
from urllib.request import getproxies, proxy_bypass

import aiohttp
from yarl import URL


def http_session() -> aiohttp.ClientSession:
    """With the proxy variables, and OpenSSL's own for certificates."""
    return aiohttp.ClientSession(middlewares=[_through_proxy], timeout=aiohttp.ClientTimeout(total=30))


async def _through_proxy(request: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType) -> aiohttp.ClientResponse:
    """aiohttp's own `trust_env` would also send the default login in ~/.netrc to every platform."""
    proxy = getproxies().get(request.url.scheme)
    if proxy and not await asyncio.to_thread(proxy_bypass, request.url.host_port_subcomponent or ""):
        request.update_proxy(URL(proxy if "://" in proxy else f"http://{proxy}"), None, None)
    return await send(request)
