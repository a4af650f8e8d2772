"""A session as views get it, put together from its summary, its verdict and its surroundings."""

import time
from collections.abc import Callable, Mapping

from msgspec.structs import replace

from tailtower.model.evidence import Notes
from tailtower.model.session import Context, Permission, Project, Score, Session, Subagent
from tailtower.model.steering import Steering
from tailtower.sources.panes import pane_of
from tailtower.sources.source import Source
from tailtower.state.activity import activity_of, status_of
from tailtower.state.spend import dollars
from tailtower.state.summary import Summary
from tailtower.store.marks import Marks
from tailtower.tower.board import Board
from tailtower.tower.collisions import Collisions
from tailtower.tower.index import Index
from tailtower.workspace.projects import Projects

_NO_NOTES = Notes()


class Portraits:
    def __init__(
        self,
        sources: Mapping[str, Source],
        index: Index,
        board: Board,
        notes: Mapping[str, Notes],
        projects: Projects,
        marks: Marks,
        collisions: Collisions,
    ) -> None:
        self._sources, self._index, self._board = sources, index, board
        self._notes, self._projects, self._marks, self._collisions = notes, projects, marks, collisions
        self.steering: Callable[[Session], Steering] | None = None

    def of(self, log_id: str) -> Session:
        session = self._watched(log_id)
        session.steering = self.steering(session) if self.steering else None
        return session

    def _watched(self, log_id: str) -> Session:
        source_name, _, native_id = log_id.partition(":")
        source, summary, verdict = self._sources[source_name], self._summary(log_id), self._board.verdicts[log_id]
        facts, work, spend, log = summary.facts, summary.work, summary.spend, self._index.logs[log_id]
        notes, parent = self._notes.get(log_id, _NO_NOTES), self._board.parent(log_id)
        owner = self._board.owner(log_id)
        cwd, model = self.workspace(log_id) or facts.cwd, facts.model or notes.model
        permission = (owner and owner.permission) or _permission(summary, notes)
        has_usage = source.logs_usage or summary.has_usage
        # A child of a server that runs in tmux does not read that pane.
        pane = pane_of(verdict.pid) if verdict.pid and not owner else None
        status = status_of(work, verdict, time.time())
        seen_until = self._marks.seen.get(log_id)
        rested_at = (work.turn.ended or summary.updated or 0) if work.turn else 0
        family = [spend, *(self._summary(relative).spend for relative in self._board.descendants(log_id))]
        family_cost = sum(member.cost for member in family)
        family_unpriced = sum(member.unpriced for member in family)
        return Session(
            id=log_id,
            source=source_name,
            source_label=log.label or source.label,
            watch_only=log.watch_only,
            native_id=native_id,
            parent=parent,
            parent_native_id=parent.partition(":")[2] if parent else facts.parent,
            title=self.title(log_id),
            nickname=self._marks.nicknames.get(log_id),
            last_prompt=work.last_prompt,
            cwd=cwd,
            project=self._project(cwd, facts.branch) if cwd else None,
            model=model,
            provider=facts.provider,
            agent_version=facts.agent_version,
            pid=verdict.pid,
            pane=pane.id if pane else None,
            state=verdict.state,
            certainty=verdict.certainty,
            reason=verdict.reason,
            waits_visible=source.logs_waits or verdict.sees_waits,
            attention=verdict.attention,
            activity=activity_of(verdict, status),
            status=status,
            permission_tier=permission.tier if permission else None,
            permission=permission,
            turns=work.turns,
            tool_calls=work.tool_calls,
            tool_failures=work.tool_failures,
            files_edited=work.files_edited(),
            score=Score(sum(touch.edits for touch in work.files.values()), work.commands, work.streak),
            collisions=self._collisions.by_id.get(log_id, []),
            tokens=spend.tokens if has_usage else None,
            tokens_per_second=work.tokens_per_second,
            context=self._context(summary, model),
            cost_usd=dollars(spend.cost, spend.unpriced) if has_usage else None,
            unpriced_tokens=spend.unpriced,
            cost_with_subagents_usd=dollars(family_cost, family_unpriced) if has_usage else None,
            unpriced_with_subagents_tokens=family_unpriced,
            todo=work.todo,
            jobs=list(verdict.jobs),
            subagents=self._subagents(log_id),
            queued=[text for text in facts.queued if text] if verdict.active else [],
            started=work.started,
            updated=summary.updated,
            seen_until=seen_until,
            unseen=not verdict.active and not parent and rested_at > (seen_until or 0),
            empty=summary.empty,
            inherited_before=summary.inherited_before,
            unreadable=summary.unreadable,
            unknown=sum(facts.unknown.values()),
            owned=owner is not None,
            quiet=log.quiet,
        )

    def workspace(self, log_id: str) -> str | None:
        """The working folder, where it is known and not guessed. A subagent that names none has its parent's."""
        for relative in (log_id, *self._board.ancestors(log_id)):
            facts = self._summary(relative).facts
            if known := self._notes.get(relative, _NO_NOTES).cwd or (None if facts.cwd_guessed else facts.cwd):
                return known
        return None

    def project(self, log_id: str) -> Project | None:
        cwd = self.workspace(log_id) or self._summary(log_id).facts.cwd
        return self._projects.of(cwd) if cwd else None

    def names(self, log_id: str) -> list[str]:
        """Its nickname and its agent's title, where it has them."""
        title = self._notes.get(log_id, _NO_NOTES).title or self._summary(log_id).facts.title
        return [name for name in (self._marks.nicknames.get(log_id), title) if name]

    def _summary(self, log_id: str) -> Summary:
        return self._index.entries[log_id].summary

    def title(self, log_id: str) -> str | None:
        summary = self._summary(log_id)
        noted = self._notes.get(log_id, _NO_NOTES).title
        return self._marks.nicknames.get(log_id) or noted or summary.facts.title or summary.work.last_prompt

    def _project(self, cwd: str, branch: str | None) -> Project:
        project = self._projects.of(cwd)
        # The log knows the branch that the session was on; the folder only the one it is on now.
        return project if branch in (None, "HEAD") else replace(project, branch=branch)

    def _context(self, summary: Summary, model: str | None) -> Context | None:
        used = summary.facts.context or summary.context
        if used is None:
            return None
        window = summary.facts.window or self._index.prices.window(model or "")
        return Context(used, window if window and used <= window else None)

    def _subagents(self, log_id: str) -> list[Subagent]:
        turn = self._summary(log_id).work.turn
        calls = {call.target: call.id for call in turn.calls.values() if call.action == "subagent"} if turn else {}
        children = sorted(
            self._board.children(log_id), key=lambda child: (self._summary(child).work.started or 0, child)
        )
        return [
            Subagent(
                child,
                self.title(child),
                self._board.verdicts[child].state,
                calls.get(self._summary(child).facts.title or ""),
            )
            for child in children
        ]


def _permission(summary: Summary, notes: Notes) -> Permission | None:
    mode = summary.permission
    logged = Permission(mode.mode, mode.tier, summary.facts.mode_confirmed or mode.time) if mode else None
    return notes.permission or logged
