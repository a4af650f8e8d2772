"""Sets each case of the corpus in each surrounding, and counts what a mask gets wrong."""

import json
import random
import re
from pathlib import Path

from tailtower.privacy.rules.vendors import VENDORS
from tests.privacy.fakes import case, fill

CORPUS = Path(__file__).parent / "corpus"
CONTROLS = str.maketrans("⏎␍⇥␛", "\n\r\t\x1b")


def in_json(text):
    return json.dumps({"output": f"done\n{text}\nnext"}, ensure_ascii=False)


def each_line(text, change):
    """A marked part stays marked across the lines that it spans."""
    text = re.sub("«[^»]*»", lambda part: part[0].replace("\n", "»\n«"), text)
    return "\n".join(change(number, line) for number, line in enumerate(text.split("\n"), 8))


SURROUNDINGS = {
    "alone": lambda text: text,
    "in a log": lambda text: f"starting\n{text}\nfinished in 2 s\n",
    "CRLF": lambda text: each_line(text, lambda _, line: f"{line}\r") + "\n",
    "coloured": lambda text: each_line(text, lambda _, line: f"\x1b[1;32m{line}\x1b[0m"),
    "highlighted": lambda text: text.replace("«", "\x1b[01;31m\x1b[K«").replace("»", "»\x1b[m\x1b[K"),
    "in a diff": lambda text: "@@ -1 +1,2 @@\n" + each_line(text, lambda _, line: f"+{line}") + "\n",
    "numbered": lambda text: each_line(text, lambda number, line: f"{number:6}\t{line}"),
    "in JSON": lambda text: in_json(each_line(text, lambda _, line: line)),
    "in JSON in JSON": lambda text: in_json(in_json(each_line(text, lambda _, line: line))),
    "coloured in JSON": lambda text: in_json(each_line(text, lambda _, line: f"\x1b[33m{line}\x1b[0m")),
    "in a sentence": lambda text: f"I found `{text}` in the file." if "\n" not in text else text,
    "in a log line": lambda text: f"12:00:01 INFO [web] {text} (2 ms)" if "\n" not in text else text,
    "in Chinese": lambda text: f"请看{text}然后重试" if "\n" not in text else text,
}


def templates(name):
    lines = (CORPUS / f"{name}.txt").read_text(encoding="utf-8").splitlines()
    return [line.translate(CONTROLS) for line in lines if not line.startswith("# ")]


def vendor_templates():
    return [text if "«" in text else f"«{text}»" for rule in VENDORS for text in rule.hides]


def leaks(mask, texts, seed):
    """Gives the number of cases, and those of which any marked character shows."""
    rng = random.Random(seed)
    cases = [case(around(fill(text, rng))) for text in texts for around in SURROUNDINGS.values()]
    return len(cases), [masked for one in cases if one.leaks(masked := mask(one.text))]


def false_alarms(mask, texts, seed):
    rng = random.Random(seed)
    cases = [around(fill(text, rng)) for text in texts for around in SURROUNDINGS.values()]
    return len(cases), [masked for text in cases if (masked := mask(text)) != text]
