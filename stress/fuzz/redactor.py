"""No planted secret shows, wherever it stands or is cut, and masking takes linear time."""

from random import Random

from stress.fuzz.case import Case, require
from stress.fuzz.growth import require_linear
from stress.fuzz.mutate import TEXTS, spoiled_text
from tailtower.model.plain import MASK
from tailtower.model.text import Clip
from tailtower.privacy.clip import GAP, clipped
from tailtower.privacy.redactor import Redactor
from tailtower.privacy.rule import Rule
from tailtower.privacy.rules import SECRET_RULES, STREAM_RULES
from tests.privacy import fakes
from tests.privacy.scoring import templates, vendor_templates

RULES = (*SECRET_RULES, *STREAM_RULES)
REDACTORS = (Redactor(SECRET_RULES), Redactor(RULES))
KEYS = vendor_templates()
SECRETS = [*templates("secrets"), *KEYS]
LINES = [*SECRETS, *templates("harmless"), *templates("identity"), *(text for rule in RULES for text in rule.hides)]
LENGTH = 40_000


def run_secrets(case: Case) -> None:
    """A vendor's key needs only a separator. A secret that is known by its name gets lines of its own."""
    dice = case.dice
    mask = dice.choice(REDACTORS).mask
    for _ in range(20):
        is_key = dice.random() < 0.4
        template = dice.choice(KEYS if is_key else SECRETS)
        planted = fakes.case(template, dice)
        before, after = _noise(dice), _noise(dice)
        gap = dice.choice(" \t\n\"'`,;()<>中") if is_key and template[0] == "«" else "\n"
        start, text = len(before) + 1, gap.join((before, planted.text, after))
        if planted.leaks(mask(f"{gap}{planted.text}{gap}")[1:]):
            continue  # What is missed with nothing around it is the corpus's to count.
        with case.trying():
            masked = mask(text)
            require(len(masked) == len(text), "masking keeps the length", text)
            require(all(new in (old, MASK) for old, new in zip(text, masked, strict=True)), "it only masks", text)
            shown = masked[max(0, start - 200) : start + len(planted.text) + 100]
            require(not planted.leaks(masked[start:]), f"a secret shows: {template[:50]!r}", shown)
            cut = start + dice.randint(0, len(planted.text))
            keep = dice.choice(("head", "tail", "ends"))
            length = {"head": cut + 1, "tail": len(text) - cut + 1}.get(keep) or 2 * (len(text) - cut) + len(GAP)
            if len(GAP) < length < len(text):
                shown = _in_place(clipped(text, Clip(length, keep), mask), keep, len(text))[start:]
                require(not planted.leaks(shown), f"a cut shows a secret: {template[:50]!r}", keep, shown[:300])


def run_growth(case: Case) -> None:
    """A piece of a rule's example is repeated in its place."""
    dice = case.dice
    rule: Rule = dice.choice(RULES)
    text = _filled(dice.choice(rule.hides if rule.hides and dice.random() < 0.5 else LINES), dice)
    start = dice.choice((0, dice.randrange(len(text))))
    end = dice.choice((start + 1, dice.randint(start + 1, len(text)), len(text)))
    unit = text[start:end] + dice.choice(("", "", "", " ", "\n", "\\", "\\n", '"', "\x1b[0m"))
    parts = case.inputs["parts"] = text[:start], unit, dice.choice(("", text[end:]))
    require_linear(REDACTORS[1].mask, parts, LENGTH, f"masking is linear: {unit[:30]!r}")


def _noise(dice: Random) -> str:
    lines = [_filled(dice.choice(LINES), dice) for _ in range(dice.choice((0, 1, 3, 30)))]
    lines = [spoiled_text(line, dice) if dice.random() < 0.5 else line for line in lines]
    return dice.choice("\n\n ").join(lines) + dice.choice(("", "", dice.choice(TEXTS)))


def _filled(template: str, dice: Random) -> str:
    return fakes.case(template, dice).text or " "


def _in_place(shown: str, keep: str, length: int) -> str:
    """With masks for what was cut out, so that each character has its old offset."""
    if keep == "head":
        head, tail = shown[:-1], ""
    elif keep == "tail":
        head, tail = "", shown[1:]
    else:
        first = (len(shown) - len(GAP)) // 2
        head, tail = shown[:first], shown[first + len(GAP) :]
    return head + MASK * (length - len(head) - len(tail)) + tail
