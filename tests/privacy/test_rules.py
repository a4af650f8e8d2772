import pytest

from tailtower.privacy.redactor import Redactor
from tailtower.privacy.rules import SECRET_RULES, STREAM_RULES
from tests.privacy.fakes import case, fill

RULES = (*SECRET_RULES, *STREAM_RULES)
EVERY_RULE = Redactor(RULES)
each_rule = pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.name)


@each_rule
def test_a_rule_alone_hides_exactly_what_its_examples_mark(rule):
    assert rule.hides
    alone = Redactor([rule])
    for example in map(case, rule.hides):
        assert alone.mask(example.text) == example.expected()


@pytest.mark.parametrize("text", [fill(text) for rule in RULES for text in rule.keeps])
def test_no_rule_touches_what_any_rule_keeps(text):
    assert EVERY_RULE.mask(text) == text
