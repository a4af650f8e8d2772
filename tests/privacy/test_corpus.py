import random
import string

import pytest

from tailtower.privacy.redactor import Redactor
from tailtower.privacy.rules import SECRET_RULES, STREAM_RULES
from tailtower.privacy.rules.personal import machine_rules
from tests.privacy.scoring import false_alarms, leaks, templates, vendor_templates

SECRETS = Redactor(SECRET_RULES).mask
STREAM = Redactor([*SECRET_RULES, *STREAM_RULES, *machine_rules({"dev", "test"}, {"devbox"})]).mask


def test_every_vendor_key_is_hidden_in_every_surrounding():
    assert leaks(SECRETS, vendor_templates(), seed=1)[1] == []


def test_secrets_are_hidden():
    count, missed = leaks(SECRETS, templates("secrets"), seed=1)
    assert len(missed) <= count * 0.01, missed


@pytest.mark.parametrize("label", ["DB_PASSWORD=", "  password: ", "run --password ", "API_TOKEN=", "密码："])
def test_an_unquoted_password_of_any_signs_is_hidden_whole(label):
    rng, alphabet = random.Random(1), string.ascii_letters + string.digits + string.punctuation
    passwords = ["".join(rng.choices(alphabet, k=rng.randint(10, 24))) for _ in range(1000)]
    shown = [SECRETS(f"{label}{password}\n").removeprefix(label) for password in passwords]
    assert sum(any(map(str.isalnum, text)) for text in shown) <= 25


def test_identity_is_hidden():
    count, missed = leaks(STREAM, templates("identity"), seed=1)
    assert len(missed) <= count * 0.01, missed


def test_identity_shows_at_the_secrets_level():
    assert false_alarms(SECRETS, [unmarked(text) for text in templates("identity")], seed=1)[1] == []


def test_harmless_text_is_untouched():
    assert false_alarms(STREAM, templates("harmless"), seed=1)[1] == []


def unmarked(text):
    return text.replace("«", "").replace("»", "")
