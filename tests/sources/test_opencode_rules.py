"""A preset over the user's rules, judged as OpenCode does: merged by key, and the last rule that matches wins."""

import itertools
import json
import random
from fnmatch import fnmatchcase

from tailtower.sources.opencode.acp import RECIPE

NAMES = ["*", "bash", "edit", "read", "webfetch", "web*", "r*", "*_*", "git_*", "git_push", "*_push", "task"]
PATTERNS = ["*", "rm *", "rm -i *", "*.env"]
CALLS = list(
    itertools.product(
        ["bash", "edit", "read", "webfetch", "websearch", "git_push", "git_log", "mail_send", "task"],
        ["ls", "rm x", "rm -i x", "a.env"],
    )
)
ACTIONS = ["allow", "ask", "deny"]


def decided(rules, tool, argument):
    found = "allow"
    for name, rule in rules.items():
        for pattern, action in ({"*": rule} if isinstance(rule, str) else rule).items():
            if fnmatchcase(tool, name.removesuffix(" *")) and fnmatchcase(argument, pattern):
                found = action
    return found


def under(preset, own):
    fitted = RECIPE.narrowing.fit(json.dumps({"permission": own}).encode(), json.dumps(preset))
    return own | json.loads(fitted)


def test_a_preset_never_widens_a_rule_and_always_asks():
    chance = random.Random(7)
    presets = [json.loads(value) for preset in RECIPE.presets for value in preset.variables.values()]
    for _ in range(300):
        own = {
            name: chance.choice([*ACTIONS, {one: chance.choice(ACTIONS) for one in chance.sample(PATTERNS, 2)}])
            for name in chance.sample(NAMES, chance.randrange(4))
        }
        rules = under(preset := chance.choice(presets), own)
        for call in CALLS:
            strictest = max(ACTIONS.index(decided(one, *call)) for one in (own, preset))
            assert ACTIONS.index(decided(rules, *call)) >= strictest, (own, call)


def test_an_exception_to_a_denial_is_asked_about():
    rules = under({"bash": "ask"}, {"*": "deny", "read": "allow", "bash": {"git *": "allow"}})
    calls = [("bash", "git log"), ("bash", "ls"), ("read", "a")]
    assert [decided(rules, *call) for call in calls] == ["ask", "deny", "allow"]
