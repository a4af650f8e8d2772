"""What `top` shows, from a snapshot and the keys pressed so far. No I/O."""

from collections import Counter
from collections.abc import Sequence

from tailtower.app.feed import GONE, Snapshot
from tailtower.model import status_words as words
from tailtower.model.fleet import Member
from tailtower.model.language import t
from tailtower.model.missing import missing_line
from tailtower.model.session import Session
from tailtower.model.status import State
from tailtower.model.text import PrivacyLevel
from tailtower.terminal import board
from tailtower.terminal.following import Following
from tailtower.terminal.rows import Row, cell, restyled, spread, width_of
from tailtower.terminal.status_line import count_words, line_of, project_of
from tailtower.terminal.table import STATE_STYLES

LEAST_HEIGHT_FOR_DETAILS = 18
BOARD_KEYS = (("↑↓", "select", "选择"), ("Enter", "follow", "跟随"), ("/", "filter", "筛选"), ("q", "quit", "退出"))
FOLLOW_KEYS = (("Esc", "back", "返回"), ("↑↓", "scroll", "滚动"), ("End", "newest", "最新"), ("q", "quit", "退出"))


class Screens:
    def __init__(self, level: PrivacyLevel, host: str | None = None, here: str | None = None) -> None:
        """It shows only `host`, if that is given. `here` is this machine's name in the fleet."""
        self._host, self._here = host, here
        self._sessions: Sequence[Session] = ()
        self.snapshot = Snapshot()
        self.following: Following | None = None
        self.selected: str | None = None
        self.filter, self.typing = "", False
        self.warning = ""
        self._level, self._had_server = level, False
        self._listed: Sequence[Session] = ()
        self._counts: Counter[State] = Counter()
        self._place = self._top = self._scroll = 0
        self._as_of = 0.0

    def take(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self._had_server |= snapshot.running is not None
        self._sessions = [one for one in snapshot.sessions if self._host in (None, one.host or self._here)]
        self._counts = Counter(session.state for session in self._sessions)
        self.set_filter(self.filter)

    def set_filter(self, text: str) -> None:
        self.filter, wanted, sessions = text, text.casefold().split(), self._sessions
        waiting = self._counts["needs_you"]
        sessions = [*sorted(sessions[:waiting], key=_waiting_since), *sessions[waiting:]]
        self._listed = [one for one in sessions if _has_words(one, wanted)] if wanted else sessions
        self._select(next((n for n, one in enumerate(self._listed) if one.id == self.selected), self._place))

    def move(self, by: int) -> None:
        if self.following:
            self._scroll += by
        else:
            self._select(self._place + by)

    @property
    def ticks(self) -> bool:
        """Whether a clock may be running."""
        return self.snapshot.link == "live" and bool(self._counts["working"] or self._counts["needs_you"])

    def rows(self, width: int, height: int, now: float) -> list[Row]:
        is_live = self.snapshot.link == "live"
        self._as_of = now if is_live else self._as_of  # A stale clock stands still.
        body = self._follow(self.following, width, height) if self.following else self._board(width, height)
        body = (body + [[]] * height)[: max(0, height - 3)]
        body = body if is_live else [restyled(row, "dim") for row in body]
        return [self._header(width), self._notice(width), *body, self._footer(width)]

    def _select(self, place: int) -> None:
        self._place = max(0, min(place, len(self._listed) - 1))
        self.selected = self._listed[self._place].id if self._listed else None

    def _board(self, width: int, height: int) -> list[Row]:
        if not self._listed:
            return [[], [("  ", ""), cell(self._why_empty(), width - 2, "dim")]]
        room = max(1, height - 4 - board.DETAIL_ROWS * (height >= LEAST_HEIGHT_FOR_DETAILS))
        columns = board.layout(width, self._here if any(one.host for one in self._sessions) else None)
        self._top = max(0, self._place - room + 1, min(self._top, self._place, len(self._listed) - room))
        shown = self._listed[self._top : self._top + room]
        rows = [board.session_row(one, columns, self._as_of, one.id == self.selected) for one in shown]
        details = board.detail_rows(self._listed[self._place], width, self._as_of)
        return [board.heading_row(columns), *rows, *[[]] * (room - len(rows)), *details]

    def _why_empty(self) -> str:
        if self.snapshot.link != "live" or self.snapshot.indexing:
            return ""
        if self.filter:
            return t("No session matches.", "没有匹配的会话。")
        if self._host:
            return t(f"No recent sessions are known on {self._host}.", f"{self._host} 上没有已知的近期会话。")
        return t(
            "No recent sessions. An agent shows here as soon as it starts.",
            "最近没有会话。智能体一启动就会显示在这里。",
        )

    def _follow(self, following: Following, width: int, height: int) -> list[Row]:
        session = next((one for one in self.snapshot.sessions if one.id == following.session_id), None)
        if session is None:
            return [[], [("  " + t("This session's log is gone.", "此会话的日志已不存在。"), "dim")]]
        room, events = max(1, height - 7), self.snapshot.events.get(session.id, ())
        rows, self._scroll = following.rows(events, width, room, self._scroll), 0
        held = [(f" {t('↓ more below', '↓ 下面还有')} ─", "yellow")] if following.held else []
        line = line_of(session, self._as_of)
        # Cut at the clock, so that a tick redraws it alone.
        before, clock, after = line.rpartition(words.turn_clock(session.status, self._as_of) or " ")
        return [
            board.title_row(session, width),
            [("  ", ""), cell(board.facts(session, self._as_of), width - 3, "dim")],
            *rows,
            *[[]] * (room - len(rows)),
            spread([], held, width, ("─", "dim")),
            restyled([(" " + before, ""), (clock, ""), (after, "")], board.tone_of(session)),
        ]

    def _header(self, width: int) -> Row:
        is_live, running = self.snapshot.link == "live", self.snapshot.running
        left = [(" tailtower", "bold")]
        for state, counted in count_words(self._counts).items():
            if width_of(more := [*left, ("  ", ""), (counted, STATE_STYLES[state] if is_live else "dim")]) < width:
                left = more
        if running:
            source = t("demo", "演示") if running.is_demo else t("server", "服务") + f" :{running.port}"
        else:
            source = t("no server", "无服务")
        masked = f"{t('masked', '已遮蔽')}: {self._level} · " * (self._level != "off")
        return spread(left, [(f"{masked}{source} ", "dim")] * is_live, width)

    def _notice(self, width: int) -> Row:
        snapshot, style = self.snapshot, "yellow"
        if snapshot.problem == GONE and not snapshot.running:  # Its own tower has made way.
            text, style = t("Connecting to the server…", "正在连接服务…"), "dim"
        elif snapshot.link == "lost":
            text, style = t("Stale: ", "已过时：") + (snapshot.problem or ""), "bold red"
        elif snapshot.link == "connecting" or snapshot.indexing:
            done = snapshot.indexing and f" {snapshot.indexing.logs_done}/{snapshot.indexing.logs_total}"
            text, style = t("Reading logs…", "正在读取日志…") + (done or ""), "dim"
        elif missing := [one for one in snapshot.missing if self._lacks(one)]:
            text = missing_line(missing, self._as_of)
        elif self._had_server and not snapshot.running:
            text = t(
                "The server has gone. Reading the logs directly until it is back.", "服务已断开，恢复前直接读取日志。"
            )
        else:
            text = self.warning
        return [(" ", ""), cell(text, width - 1, style)]

    def _lacks(self, member: Member) -> bool:
        return self._host is None or (self._host != self._here and (member.local or member.name == self._host))

    def _footer(self, width: int) -> Row:
        keys = FOLLOW_KEYS if self.following else BOARD_KEYS
        left = [piece for key, *said in keys for piece in ((f" {key} ", "bold"), (f"{t(*said)} ", "dim"))]
        if self.following:
            return left
        if self.typing or self.filter:
            left = [(" / ", "bold"), (self.filter, "yellow"), (" ", "reverse" * self.typing)]
            left += [(" Esc ", "bold"), (t("clear", "清除"), "dim")]
        return spread(left, [(f"{self._place + 1}/{len(self._listed)} ", "dim")] * bool(self._listed), width)


def _waiting_since(session: Session) -> float:
    return session.attention.since if session.attention else 0


def _has_words(session: Session, wanted: Sequence[str]) -> bool:
    text = f"{session.title or ''} {project_of(session)} {session.source_label} {session.id} {session.state}".casefold()
    return all(word in text for word in wanted)
