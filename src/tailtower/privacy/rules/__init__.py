"""The rules, as data."""

from collections.abc import Sequence

import re2

from tailtower.config.schema import Privacy
from tailtower.model.text import PrivacyLevel
from tailtower.privacy.rule import EDGE, SLASH, Rule, matches


def rules_for(level: PrivacyLevel, settings: Privacy, secrets: Sequence[str]) -> list[Rule]:
    patterns = [
        EDGE + r"((?:sk-|gh[pousr]_|github_pat_|tt_|xox[a-z]-|AKIA|AIza|eyJ)[\w.-]{16,})",
        r"(?i:bearer) ([\w.~+/=-]{12,})",
        r"(?i:password|secret|token|api_?key)\"?(?:=|: )\"?([^\s\"]{6,})",
        r"://[^\s/:@]*:([^\s/@]+)@",
        r"(?s)PRIVATE KEY-----(.*?)(?:-----END|$)",
        *(re2.escape(value) for value in (*secrets, *settings.literals) if value),
    ]
    if level == "stream":
        patterns += [rf"(?:home|Users){SLASH}([\w.-]+)", r"[\w.+-]+@[\w-]+\.[a-z.]{2,}", r"\b\d+\.\d+\.\d+\.\d+\b"]
    return [Rule(pattern, pattern, matches(pattern)) for pattern in patterns]
