"""One line for a bar or a prompt, from a template that can reach the named fields and nothing else."""

import re
from collections.abc import Callable, Mapping
from typing import Literal

from tailtower.model import status_words as words
from tailtower.model.asks import Overview
from tailtower.model.errors import TailtowerError
from tailtower.model.glance import nearby
from tailtower.model.language import t
from tailtower.model.plain import plain_line
from tailtower.model.session import Session
from tailtower.model.status import State, one_line

Escape = Literal["tmux", "zsh", "none"]
COUNTED: tuple[State, ...] = ("needs_you", "working", "crashed", "failed", "interrupted", "ready")
NAME_LENGTH = 24
_SIGNS: dict[Escape, str] = {"tmux": "#", "zsh": "%", "none": ""}
_PART = re.compile(r"\{\{|\}\}|\{(?P<name>[^{}:]*)(?::(?P<width>[1-9][0-9]{0,3}))?\}|\{[^{}]*\}?|\}")


def line_of(session: Session, now: float) -> str:
    doing = words.doing_words(session.status)
    return words.status_line(nearby(session), now).replace(doing, doing + words.doubt_words(session), 1)


_SESSION_FIELDS: dict[str, Callable[[Session, float], str | None]] = {
    "line": line_of,
    "mark": lambda one, _: one.status.mark,
    "state": lambda one, _: one.state,
    "headline": lambda one, _: words.headline(nearby(one)),
    "action": lambda one, _: words.doing_words(one.status),
    "target": lambda one, _: words.detail_words(nearby(one)),
    "step": lambda one, _: words.step_words(one.status),
    "clock": lambda one, now: words.turn_clock(one.status, now),
    "todo": lambda one, _: todo_of(one),
    "name": lambda one, _: name_of(one),
    "title": lambda one, _: one.title,
    "project": lambda one, _: project_of(one),
    "agent": lambda one, _: one.source_label,
    "model": lambda one, _: one.model,
    "id": lambda one, _: one.short_ref,
    "host": lambda one, _: one.host,
}
FIELDS = ("summary", "counts", "missing", *COUNTED, *_SESSION_FIELDS)


def check_template(template: str) -> None:
    for part in _PART.finditer(template):
        if part[0] not in ("{{", "}}") and part["name"] not in FIELDS:
            raise TailtowerError(
                f"--format has no field {part[0]}. Write {{name}} or {{name:WIDTH}}, or {{{{ and }}}} for a brace. "
                f"The fields: {', '.join(FIELDS)}"
            )


def fill(template: str, overview: Overview, now: float, escape: Escape | None = None) -> str:
    """The template's own text is left as it is, so it may hold the bar's colours."""
    values = {
        name: (overview.session and field(overview.session, now)) or "" for name, field in _SESSION_FIELDS.items()
    }
    values |= {state: str(overview.counts.get(state, 0)) for state in COUNTED}
    values["counts"] = ", ".join(count_words(overview.counts).values())
    values["missing"] = _missing(overview)
    values["summary"] = _summary(overview, values)

    def value_of(part: re.Match[str]) -> str:
        if part["name"] is None:
            return part[0][0]
        value = plain_line(values[part["name"]])
        return _inert(one_line(value, int(part["width"])) if part["width"] else value, escape)

    return _PART.sub(value_of, template)


def count_words(counts: Mapping[State, int]) -> dict[State, str]:
    """For the states that have any, the most pressing first."""
    said = {state: f"{counts[state]} {words.state_name(state).lower()}" for state in COUNTED if counts.get(state)}
    return {state: text.replace("needs", "need") if counts[state] > 1 else text for state, text in said.items()}


def name_of(session: Session) -> str:
    return session.nickname or project_of(session) or session.source_label


def project_of(session: Session) -> str:
    return session.project.name if session.project else ""


def todo_of(session: Session) -> str:
    return f"{session.todo.done}/{session.todo.total}" if session.todo else ""


def _missing(overview: Overview) -> str:
    if not overview.missing:
        return ""
    from tailtower.model.missing import missing_brief

    return missing_brief(overview.missing)


def _summary(overview: Overview, values: Mapping[str, str]) -> str:
    reading = t("Reading logs…", "正在读取日志…") * overview.reading
    if overview.session is None:
        return " │ ".join(filter(None, (reading or t("No agent is at work.", "没有智能体在工作。"), values["missing"])))
    name = "@".join(filter(None, (one_line(plain_line(values["name"]), NAME_LENGTH), values["host"])))
    return " │ ".join(filter(None, (f"{values['line']} · {name}", values["counts"], values["missing"], reading)))


def _inert(text: str, escape: Escape | None) -> str:
    if escape:
        return text.replace(_SIGNS[escape], _SIGNS[escape] * 2)
    # A tmux bar that forgot --escape must not obey a log either.
    return re.sub(r"#(?=[\[({])", "# ", text)
