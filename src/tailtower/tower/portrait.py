"""A session as views get it, put together from its summary, its verdict and its surroundings."""

import time
from collections.abc import Mapping

from msgspec.structs import replace

from tailtower.model.session import Context, Permission, Project, Session, Subagent
from tailtower.sources.source import Source
from tailtower.state.activity import activity_of, status_of
from tailtower.state.spend import dollars
from tailtower.state.summary import Summary
from tailtower.tower.board import Board
from tailtower.tower.index import Index
from tailtower.workspace.projects import Projects


class Portraits:
    def __init__(
        self,
        sources: Mapping[str, Source],
        index: Index,
        board: Board,
        projects: Projects,
        nicknames: Mapping[str, str],
    ) -> None:
        self._sources, self._index, self._board = sources, index, board
        self._projects, self._nicknames = projects, nicknames

    def of(self, log_id: str) -> Session:
        source_name, _, native_id = log_id.partition(":")
        source, summary, verdict = self._sources[source_name], self._summary(log_id), self._board.verdicts[log_id]
        facts, work, spend, mode = summary.facts, summary.work, summary.spend, summary.permission
        status = status_of(work, verdict, time.time())
        family = [spend, *(self._summary(relative).spend for relative in self._board.descendants(log_id))]
        family_unpriced = sum(member.unpriced for member in family)
        return Session(
            id=log_id,
            source=source_name,
            source_label=source.label,
            native_id=native_id,
            parent=self._board.parent(log_id),
            parent_native_id=facts.parent,
            title=self._title(log_id),
            nickname=self._nicknames.get(log_id),
            last_prompt=work.last_prompt,
            cwd=facts.cwd,
            project=self._project(summary),
            model=facts.model,
            provider=facts.provider,
            agent_version=facts.agent_version,
            pid=verdict.pid,
            state=verdict.state,
            certainty=verdict.certainty,
            reason=verdict.reason,
            waits_visible=source.logs_waits or verdict.has_status,
            attention=verdict.attention,
            activity=activity_of(verdict, status),
            status=status,
            permission_tier=mode.tier if mode else None,
            permission=Permission(mode.mode, mode.tier, facts.mode_confirmed or mode.time) if mode else None,
            turns=work.turns,
            tool_calls=work.tool_calls,
            tool_failures=work.tool_failures,
            files_edited=sorted(work.files_edited),
            tokens=spend.tokens,
            tokens_per_second=work.tokens_per_second,
            context=self._context(summary),
            cost_usd=dollars(spend.cost, spend.unpriced),
            unpriced_tokens=spend.unpriced,
            cost_with_subagents_usd=dollars(sum(member.cost for member in family), family_unpriced),
            unpriced_with_subagents_tokens=family_unpriced,
            todo=work.todo,
            jobs=list(verdict.jobs),
            subagents=self._subagents(log_id),
            queued=[text for text in facts.queued if text] if verdict.active else [],
            started=work.started,
            updated=summary.updated,
            empty=summary.empty,
            inherited_before=summary.inherited_before,
            unreadable=summary.unreadable,
            unknown=sum(facts.unknown.values()),
        )

    def _summary(self, log_id: str) -> Summary:
        return self._index.entries[log_id].summary

    def _title(self, log_id: str) -> str | None:
        summary = self._summary(log_id)
        return self._nicknames.get(log_id) or summary.facts.title or summary.work.last_prompt

    def _project(self, summary: Summary) -> Project | None:
        if not summary.facts.cwd:
            return None
        project = self._projects.of(summary.facts.cwd)
        # The log knows the branch that the session was on; the folder only the one it is on now.
        return replace(project, branch=summary.facts.branch) if summary.facts.branch not in (None, "HEAD") else project

    def _context(self, summary: Summary) -> Context | None:
        if summary.context is None:
            return None
        window = summary.facts.window or self._index.prices.window(summary.facts.model or "")
        return Context(summary.context, window if window and summary.context <= window else None)

    def _subagents(self, log_id: str) -> list[Subagent]:
        turn = self._summary(log_id).work.turn
        calls = {call.target: call.id for call in turn.calls.values() if call.action == "subagent"} if turn else {}
        children = sorted(
            self._board.children(log_id), key=lambda child: (self._summary(child).work.started or 0, child)
        )
        return [
            Subagent(
                child,
                self._title(child),
                self._board.verdicts[child].state,
                calls.get(self._summary(child).facts.title or ""),
            )
            for child in children
        ]
