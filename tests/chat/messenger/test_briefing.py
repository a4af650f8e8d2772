import random

from tailtower.chat.codes import ALPHABET
from tailtower.chat.messenger.briefing import without_codes


def test_a_live_code_goes_however_it_is_typed():
    rng = random.Random(8)
    for _ in range(300):
        code = "".join(rng.choices(ALPHABET, k=6))
        typed = rng.choice([code, code.upper(), f"{code[:3]}-{code[3:]}"])
        before, after = rng.choice(["", "do ", "`", "请用", "("]), rng.choice(["", ".", "`", "吧", " now"])
        assert without_codes(before + typed + after, code.__eq__) == f"{before}[code]{after}"


def test_any_code_goes_after_a_word_that_takes_one_and_the_rest_stays():
    text = "Approve bcd234, 批准bcd235, port 234567 of c2334567"
    assert without_codes(text, lambda _: False) == "Approve [code], 批准[code], port 234567 of c2334567"
