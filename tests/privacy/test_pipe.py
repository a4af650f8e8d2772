import random

import pytest

from tailtower.privacy.pipe import CONTEXT, LONGEST_LINE, PipeMasker
from tailtower.privacy.redactor import Redactor
from tailtower.privacy.rules import SECRET_RULES, STREAM_RULES
from tests.privacy.fakes import fill
from tests.privacy.scoring import vendor_templates

MASK = Redactor([*SECRET_RULES, *STREAM_RULES]).mask


def piped(text, sizes, mask=MASK):
    pipe, parts, position = PipeMasker(mask), [], 0
    while position < len(text):
        size = next(sizes)
        pipe.add(text[position : position + size])
        position += size
        if not pipe.undecided:
            parts.append(pipe.release())
    return "".join(parts) + pipe.release(final=True)


@pytest.mark.parametrize(
    "template",
    [
        "\n".join(f"see {text}" for text in vendor_templates()).replace("«", "").replace("»", ""),
        "start\n<begin>\n" + "<h64>\n" * 600 + "<end>\nplain words\n",
        "FIRST=one\nSECOND=two\nSHELL=/bin/sh\nLANG=C\n" + "SOME=<w30>\n" * 1200,
        "+++ b/.env\n@@ -0,0 +1 @@\n" + "+a <w30>\n" * 1200 + "plain words\n",
    ],
    ids=["keys", "key block", "dump", "diff"],
)
def test_any_cutting_gives_what_one_piece_gives(template):
    text, rng = fill(template), random.Random(5)
    assert MASK(text) != text
    for largest in (300, 5000):
        assert piped(text, iter(lambda largest=largest: rng.randint(1, largest), 0)) == MASK(text)


def test_an_endless_line_is_passed_on_in_bounded_parts():
    text, seen = fill("ghp_<a36> and words ") * 20_000, []
    assert piped(text, iter(lambda: 9999, 0), lambda part: seen.append(len(part)) or MASK(part)) == MASK(text)
    assert max(seen) < LONGEST_LINE + 9999 + 4 * CONTEXT
