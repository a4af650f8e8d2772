"""Usage across a fleet. Sums travel, not reports, so one grouping serves all machines and rounds nothing twice."""

from collections import defaultdict
from collections.abc import Iterator

from msgspec.structs import replace

from tailtower.model.errors import NotFoundError
from tailtower.model.plain import MASK
from tailtower.model.session import Project
from tailtower.model.usage import TIMED, UsageQuery, UsageReport
from tailtower.model.usage_share import Gathered, SharedProject, SharedSession, SharedSum, UsageShare
from tailtower.store.books import Account
from tailtower.store.sums import SLOT_SECONDS, Sum
from tailtower.tower.usage.charges import Charge, Charges
from tailtower.tower.usage.report import Setting, limits_of, report
from tailtower.workspace.origin import identity_of


def share_of(charges: Charges, query: UsageQuery, setting: Setting) -> UsageShare:
    """Sums are added up as far as `query.by` and `setting.itemized` allow."""
    chosen = charges.chosen()
    owners = {charge.top.id: charge.project for charge in chosen}
    projects = {project.ref: project for project in owners.values() if project}
    models = dict.fromkeys(charge.used.model for charge in chosen)
    session_at, project_at = ({key: place for place, key in enumerate(keys)} for keys in (owners, projects))
    model_at = {model: place for place, model in enumerate(models)}
    alike: defaultdict[tuple[str, int, int, bool, float], list[Charge]] = defaultdict(list)
    for place, charge in enumerate(chosen):
        slot = charge.used.first // SLOT_SECONDS if query.by in TIMED else 0
        slot = place if charge.top.id in setting.itemized else slot
        places = session_at[charge.top.id], model_at[charge.used.model]
        alike[charge.account.source, *places, charge.cost is None, slot].append(charge)
    sums, slots = defaultdict(list), defaultdict(set)
    for (agent, session, model, *_), own in alike.items():
        sums[agent].append(_added(session, model, own))
    for charge in charges.everything if query.by == "blocks" else ():
        slots[charge.account.source].add(int(charge.used.first // SLOT_SECONDS))
    return UsageShare(
        sessions=[
            SharedSession(
                key, setting.titles.get(key), key not in setting.logs, project_at[project.ref] if project else None
            )
            for key, project in owners.items()
        ],
        projects=[SharedProject(project, identity_of(project.root)) for project in projects.values()],
        models=list(models),
        sums=dict(sums),
        slots={agent: sorted(own) for agent, own in slots.items()},
        limits=limits_of(charges, setting),
        prices_date=charges.prices_date,
        partial=setting.partial,
    )


def fleet_report(gathered: Gathered, charges: Charges, query: UsageQuery, setting: Setting) -> UsageReport:
    limits = [replace(one, host=gathered.name) for one in limits_of(charges, setting)]
    if query.host not in (None, gathered.name):
        charges.everything, limits, setting = [], [], setting._replace(partial=False)
    for charge in charges.everything:
        charge.host = gathered.name
    own = {charge.project.ref: charge.project for charge in charges.everything if charge.project}.values()
    projects = {gathered.name: [SharedProject(project, identity_of(project.root)) for project in own]}
    titles, logs, dates = dict(setting.titles), set(setting.logs), [charges.prices_date] * bool(charges.everything)
    for host, (share, shift) in sorted(gathered.shares.items()):
        charges.everything += _charges(host, share, shift)
        for agent, slots in share.slots.items():
            charges.elsewhere[agent] |= {slot * SLOT_SECONDS + shift for slot in slots}
        titles |= {session.id: session.title for session in share.sessions}
        logs |= {session.id for session in share.sessions if not session.gone}
        projects[host] = share.projects
        limits += share.limits
        dates.append(share.prices_date)
    charges.same = _same_projects(projects)
    partial = setting.partial or any(share.partial for share, _ in gathered.shares.values())
    setting = setting._replace(titles=titles, logs=logs, partial=partial)
    try:
        made = report(charges, query, setting, limits)
    except NotFoundError:
        if not gathered.missing:
            raise
        charges.everything = []  # The project may be one of a machine that is missing.
        made = report(charges, replace(query, project=None), setting, limits)
    return replace(made, prices_date=min(dates, default=made.prices_date), missing=gathered.missing)


def _added(session: int, model: int, own: list[Charge]) -> SharedSum:
    used = [charge.used for charge in own]
    return (
        session,
        model,
        min(one.first for one in used),
        max(one.last for one in used),
        sum(one.replies for one in used),
        sum(one.input for one in used),
        sum(one.output for one in used),
        sum(one.cache_read for one in used),
        sum(one.cache_write for one in used),
        None if own[0].cost is None else sum(charge.cost or 0 for charge in own),
    )


def _charges(host: str, share: UsageShare, shift: float) -> Iterator[Charge]:
    for agent, sums in share.sums.items():
        for place, model, first, last, replies, fresh, output, read, written, cost in sums:
            session = share.sessions[place]
            account, prompt = Account(session.id, agent, None, None), fresh + read + written
            used = Sum(
                place, share.models[model], None, False, None, False, first + shift, last + shift, 0, prompt, replies,
                fresh, output, read, written, 0, 0,
            )  # fmt: skip
            project = None if session.project is None else share.projects[session.project].project
            yield Charge(used, cost, account, account, project, host)


def _same_projects(by_host: dict[str, list[SharedProject]]) -> dict[str, Project]:
    """By ref, the project that stands for each: the first of those with its identity, if two machines have it."""
    kin = defaultdict(list)
    for host, projects in by_host.items():
        for one in projects:
            if one.identity and MASK not in one.identity:
                kin[one.identity].append((host, one.project))
    return {project.ref: found[0][1] for found in kin.values() if found[0][0] != found[-1][0] for _, project in found}
