"""From what a person types to one session's id."""

from collections.abc import Collection, Mapping

from tailtower.model.errors import BadRequestError, NotFoundError

SHOWN_CANDIDATES = 5

LONGEST_NICKNAME = 80


def resolve(ref: str, ids: Collection[str], nicknames: Mapping[str, str]) -> str:
    """A full id, else a native id, else a nickname, else a prefix of either id. Letter case does not matter."""
    if ref in ids:
        return ref
    wanted = ref.strip().casefold()
    names = {log_id: (full, full.partition(":")[2]) for log_id in ids if wanted in (full := log_id.casefold())}
    matches = (
        [log_id for log_id, both in names.items() if wanted in both]
        or [log_id for log_id, nickname in nicknames.items() if nickname.casefold() == wanted and log_id in ids]
        or [log_id for log_id, both in names.items() if wanted and any(name.startswith(wanted) for name in both)]
    )
    if not matches:
        raise NotFoundError(f"no session matches {ref[:80]!r}")
    if len(matches) > 1:
        more = ", …" if len(matches) > SHOWN_CANDIDATES else ""
        raise BadRequestError(
            f"{ref!r} matches {len(matches)} sessions: {', '.join(sorted(matches)[:SHOWN_CANDIDATES])}{more}"
        )
    return matches[0]
