"""The built page. It holds no data, so it needs no token."""

from functools import partial
from pathlib import Path

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Route

from tailtower.server.access import RefusedError

FOLDER = Path(__file__).with_name("page")
PAGES = ("/", "/sessions/{id}", "/board", "/wall", "/inbox", "/messenger", "/messenger/settings", "/usage", "/search")
# Not the system's table: Windows' registry often calls scripts text/plain.
MEDIA_TYPES = {
    ".html": "text/html",
    ".js": "text/javascript",
    ".css": "text/css",
    ".svg": "image/svg+xml",
    ".png": "image/png",
    ".woff2": "font/woff2",
    ".webmanifest": "application/manifest+json",
}
# What has no hash in its name, by its address.
FIXED = {
    **dict.fromkeys(PAGES, "index.html"),
    "/app.webmanifest": "app.webmanifest",
    "/service-worker.js": "service-worker.js",
}


def page_routes() -> list[BaseRoute]:
    fixed = [Route(path, partial(_fixed, name)) for path, name in FIXED.items()]
    return [*fixed, Route("/assets/{name}", _asset)]


async def _fixed(name: str, request: Request) -> Response:
    file = FOLDER / name
    try:
        return Response(file.read_bytes(), media_type=MEDIA_TYPES[file.suffix])
    except FileNotFoundError:
        raise RefusedError(500, "this installation lacks the page: install tailtower again") from None


async def _asset(request: Request) -> Response:
    file = next((file for file in FOLDER.glob("assets/*") if file.name == request.path_params["name"]), None)
    if file is None:
        raise RefusedError(404, "no such file")
    # Their names hold a hash of their content.
    headers = {"Cache-Control": "max-age=31536000, immutable"}
    return Response(
        file.read_bytes(), headers=headers, media_type=MEDIA_TYPES.get(file.suffix, "application/octet-stream")
    )
