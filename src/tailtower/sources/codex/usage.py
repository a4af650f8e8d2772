"""The part of the decoder that counts tokens, each response once."""

import math

from msgspec.structs import replace

from tailtower.model.events import Compaction, Notice, Tokens, Usage
from tailtower.model.usage import Credit, LimitWindow
from tailtower.sources.codex.calls import CallDecoder
from tailtower.sources.codex.records import Credits, Limits, TokenCount, UsageRecord, Used, Window, Words
from tailtower.sources.parsing import unix_time

LOCAL_PROVIDERS = ("oss", "ollama", "lmstudio")


class UsageDecoder(CallDecoder):
    def usage_record(self, data: UsageRecord) -> None:
        self.state.itemized = True
        self._spend(data.response_id, data.model, data.usage)

    def token_count(self, data: TokenCount) -> None:
        state, info = self.state, data.info
        if data.rate_limits and not state.copying:
            self._limits(data.rate_limits)
        if info is None:
            return
        before, state.total = state.total, info.total_token_usage.total_tokens
        if state.copying:
            return
        last = info.last_token_usage
        # The same count is written again and again, and a fork's first may be its parent's last.
        repeated = before == state.total or (before is None and state.forked and not state.answered)
        if not (repeated or state.itemized) and (last.input_tokens or last.output_tokens):
            self._spend(None, None, last)
        state.context = self.facts.context = last.total_tokens
        self.facts.window = info.model_context_window or self.facts.window
        if state.compaction:
            self.emit(replace(state.compaction, after=state.context))
            state.compaction = None

    def compacted(self, data: Words) -> None:
        state = self.state
        by_hand = not (state.prompted or state.delegated) and state.marks_turns
        state.compaction = self.emit(Compaction("manual" if by_hand else "auto", state.context))
        state.context = self.facts.context = None
        if data.message:
            self.emit(Notice(data.message))

    def _limits(self, limits: Limits) -> None:
        state = self.state
        windows = [window for window in (limits.primary, limits.secondary) if window]
        state.at_limit = any(window.used_percent >= 100 for window in windows)
        state.on_plan = bool(windows or limits.plan_type)
        # Only a subscription has such limits, and they are written after the response that they came with.
        if state.on_plan and state.usage and state.usage.metered:
            self.emit(replace(state.usage, metered=False))
        state.usage = None
        # A model may have limits of its own, beside the plan's.
        scope = "" if limits.limit_id in (None, "codex") else f"{limits.limit_name or limits.limit_id} "
        named = {f"{scope}primary": limits.primary, f"{scope}secondary": limits.secondary}
        self.facts.limits = [known for known in self.facts.limits if named.get(known.name) is None] + [
            LimitWindow(name, window.used_percent, window.window_minutes, self._resets(window), state.time)
            for name, window in named.items()
            if window
        ]
        if limits.credits:
            self.facts.credit = Credit(_balance(limits.credits), limits.credits.unlimited, state.time)

    def _resets(self, window: Window) -> float | None:
        if isinstance(window.resets_at, str):
            return unix_time(window.resets_at, 0) or None
        if window.resets_in_seconds is not None:
            return self.state.time + window.resets_in_seconds
        return window.resets_at

    def _spend(self, reply: str | None, model: str | None, used: Used) -> None:
        state = self.state
        cached, written = used.cached_input_tokens, used.cache_write_input_tokens
        tokens = Tokens(max(0, used.input_tokens - cached - written), used.output_tokens, cached, written)
        reply = reply or f"{state.time}/{state.total}"
        metered = not state.on_plan and state.provider not in LOCAL_PROVIDERS
        usage = self.emit(Usage(reply, model or state.model, state.provider, tokens, fast=state.fast, metered=metered))
        state.usage, state.answered = replace(usage) if state.itemized else None, True
        state.context = self.facts.context = used.total_tokens


def _balance(account: Credits) -> float | None:
    """The log has it as the server's own text."""
    if not (account.has_credits or account.unlimited):
        return 0
    try:
        balance = float("" if account.balance is None else account.balance)
    except ValueError:
        return None
    return balance if math.isfinite(balance) and not account.unlimited else None
