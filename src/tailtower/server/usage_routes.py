"""The usage report."""

from typing import Annotated

from msgspec import Meta, Struct
from msgspec.structs import asdict

from tailtower.model.usage import Grouping, Split, UsageQuery, UsageReport
from tailtower.model.zones import zone_named
from tailtower.server.route import Asked, Route

Moment = Annotated[float, Meta(ge=0, le=2**37)]
Name = Annotated[str, Meta(max_length=4096)]


class UsageParameters(Struct):
    by: Grouping = "daily"
    since: Moment | None = None
    until: Moment | None = None
    zone: Name | None = None
    split: Split | None = None
    agent: Name | None = None
    project: Name | None = None
    model: Name | None = None
    host: Name | None = None
    limit: Annotated[int, Meta(ge=0, le=2**53)] | None = None


async def get_usage(asked: Asked) -> UsageReport:
    """Tokens and cost by day, month, session, project, model or five-hour block."""
    return await asked.context.sessions.usage(UsageQuery(**asdict(asked.parameters)))


async def get_usage_csv(asked: Asked) -> bytes:
    """The same report for a spreadsheet."""
    from tailtower.history.usage_csv import as_csv

    report = await get_usage(asked)
    return as_csv(asked.door().show(report, whole=True), zone_named(asked.parameters.zone))


USAGE_ROUTES = (
    Route("GET", "/api/usage", get_usage, UsageReport, UsageParameters),
    Route("GET", "/api/usage/csv", get_usage_csv, str, UsageParameters, answer="csv"),
)
