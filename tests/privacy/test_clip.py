import re

import pytest

from tailtower.model.text import Clip
from tailtower.privacy.clip import LOOKBACK, MARGIN, clipped
from tailtower.privacy.redactor import Redactor
from tailtower.privacy.rules import SECRET_RULES
from tests.privacy.fakes import fill

MASK = Redactor(SECRET_RULES).mask
SECRETS = {
    "key": "ghp_<a36>",
    "long token": "eyJ<h3000>.eyJ<h3000>.<h43>",
    "long password": "TOKEN=<h5000>",
    "key block": "<begin>\n" + "<h64>\n" * 100 + "<end>",
    "cut-off key block": "<begin>\n" + "<h64>\n" * 100,
    "dump": "SHELL=/bin/sh\nLANG=C\n" + "SOME=<h30>\n" * 100,
    "diff": "+++ b/.env\n@@ -0,0 +1 @@\n" + "+a <h30>\n" * 100,
}


@pytest.mark.parametrize("keep", ["head", "ends", "tail"])
@pytest.mark.parametrize("name", SECRETS)
def test_no_cut_shows_part_of_a_secret(name, keep):
    secret, far = fill(SECRETS[name]), "\n" * 50_000
    for padding in range(0, 400, 7):
        for text in ("\n" * padding + secret + far, far + secret + "\n" * padding):
            shown = clipped(text, Clip(400, keep), MASK)
            assert len(shown) == 400
            assert not re.search(r"[0-9a-f]{5}|ghp", shown)


def test_a_huge_text_is_not_read_through():
    seen = []
    shown = clipped("word " * 2_000_000, Clip(2000, "ends"), lambda text: seen.append(len(text)) or text)
    assert shown.startswith("word word")
    assert shown.endswith("word word ")
    assert sum(seen) <= 2000 + 2 * MARGIN < LOOKBACK
