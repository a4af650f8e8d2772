"""The OpenAPI description, made from the routes' own types."""

from collections.abc import Sequence
from typing import Any

import msgspec

from tailtower import __version__
from tailtower.server.messages import Failure
from tailtower.server.route import Route

MEDIA_TYPES = {
    "stream": "text/event-stream",
    "steps": "text/event-stream",
    "markdown": "text/markdown",
    "csv": "text/csv",
}


def describe(routes: Sequence[Route]) -> dict[str, Any]:
    types = list({kind for route in routes for kind in (route.returns, route.body or Failure)})
    schemas, components = msgspec.json.schema_components(types, ref_template="#/components/schemas/{name}")
    schema_of = dict(zip(types, schemas, strict=True))

    def content(kind: Any, media_type: str = "application/json") -> dict[str, Any]:
        return {"content": {media_type: {"schema": schema_of[kind]}}}

    paths: dict[str, dict[str, Any]] = {}
    for route in routes:
        media_type = MEDIA_TYPES.get(route.answer, "application/json")
        operation: dict[str, Any] = {
            "operationId": route.handler.__name__,
            "summary": route.handler.__doc__,
            "parameters": _parameters(route),
            "responses": {
                "200": {"description": "Done", **content(route.returns, media_type)},
                "default": {"description": "Refused", **content(Failure)},
            },
        }
        if route.body:
            operation["requestBody"] = {"required": True, **content(route.body)}
        paths.setdefault(route.path, {})[route.method.lower()] = operation
    return {
        "openapi": "3.1.0",
        "info": {"title": "tailtower", "version": __version__},
        "paths": paths,
        "security": [{"bearer": []}],
        "components": {"schemas": components, "securitySchemes": {"bearer": {"type": "http", "scheme": "bearer"}}},
    }


def _parameters(route: Route) -> list[dict[str, Any]]:
    return [
        {
            "name": field.name,
            "in": "path" if f"{{{field.name}}}" in route.path else "query",
            "required": field.required,
            "schema": msgspec.json.schema(field.type),
        }
        for field in msgspec.structs.fields(route.parameters)
    ]
