"""Time zones by their IANA names."""

from datetime import tzinfo

from tailtower.model.errors import BadRequestError


def zone_named(name: str | None) -> tzinfo | None:
    """None is the machine's."""
    if name is None:
        return None
    from zoneinfo import ZoneInfo

    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise BadRequestError(f"{name[:80]!r} is not a time zone: try Europe/Berlin or UTC") from None
