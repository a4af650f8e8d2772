"""A log that was copied to several machines counts once, and so does what was added to each copy.

Shares are by member. A reply is known by its session, its logged time and its tokens.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping

from msgspec.structs import replace

from tailtower.model.fleet import hosted
from tailtower.model.usage_share import SharedSum, UsageShare

Mark = tuple[float, ...]


def differing(shares: Mapping[str, UsageShare]) -> dict[str, set[str]]:
    """By member, its sessions of which another has other sums. Only single replies can show what is shared."""
    copies: defaultdict[str, defaultdict[str, list[Mark]]] = defaultdict(lambda: defaultdict(list))
    for host, share in shares.items():
        ids = _ids(host, share)
        for sums in share.sums.values():
            for one in sums:
                copies[ids[one[0]]][host].append(_mark(one))
    found = defaultdict(set)
    for session, by_host in copies.items():
        if len(by_host) > 1 and len({tuple(sorted(marks)) for marks in by_host.values()}) > 1:
            for host in by_host:
                found[host].add(session)
    return dict(found)


def without_copies(shares: Mapping[str, UsageShare], itemized: Collection[str]) -> dict[str, UsageShare]:
    """What several members have stays with the first. The `itemized` sessions have a sum for each reply."""
    holders: dict[str, str] = {}
    earlier: Counter[tuple[str, Mark]] = Counter()
    kept = {}
    for host, share in shares.items():
        ids, here, own = _ids(host, share), Counter[tuple[str, Mark]](), defaultdict(list)
        for agent, sums in share.sums.items():
            for one in sums:
                if (session := ids[one[0]]) in itemized:
                    here[reply := (session, _mark(one))] += 1
                    is_copy = here[reply] <= earlier[reply]
                else:
                    is_copy = holders.setdefault(session, host) != host
                if not is_copy:
                    own[agent].append(one)
        earlier |= here
        kept[host] = replace(share, sums=dict(own))
    return kept


def _ids(host: str, share: UsageShare) -> list[str]:
    """As their own machine knows them."""
    return [session.id.removesuffix(hosted("", host)) for session in share.sessions]


def _mark(one: SharedSum) -> Mark:
    """Without the model and the cost, which follow each machine's masks and prices."""
    return one[2:9]
