"""A quote inside a password does not end it, and one that ends the text around it does."""

import json
import random
import shlex

import pytest

from tailtower.config.schema import Privacy
from tailtower.privacy.door import Door

mask = Door("secrets", Privacy()).mask
COMMANDS = ("mysql -u root -p{} shop", "sshpass -p {} ssh host", "redis-cli -a {} ping", "net user kim {} /add")


def passwords():
    """Each with its parts that must not show."""
    chance = random.Random(5)
    for _ in range(150):
        parts = ["Xk3v", "mP9q", "Lw2z"]
        quotes = [chance.choice("\"'") + chance.choice(["", "#", "!", "%", "*", "-", "="]) for _ in range(2)]
        yield f"{parts[0]}{quotes[0]}{parts[1]}{quotes[1]}{parts[2]}", parts


@pytest.mark.parametrize("wrap", [str, lambda text: json.dumps({"text": text, "next": "kept"})], ids=["plain", "json"])
@pytest.mark.parametrize(
    ("form", "quote"),
    [
        *((command, quote) for command in COMMANDS for quote in (str, shlex.quote)),
        ("mysql --password={} shop", shlex.quote),
        ("curl -u kim:{} https://example.org", str),
        ("postgres://app:{}@db:5432/shop", str),
    ],
)
def test_no_part_of_a_password_shows(form, quote, wrap):
    for password, parts in passwords():
        shown = mask(wrap(form.format(quote(password))))
        assert [part for part in parts if part in shown] == [], shown
        assert shown.endswith(wrap(form).partition("{}")[2]), shown


@pytest.mark.parametrize(
    "marked",
    [
        r'mysql -p"«Xk3v\"mP 9q»" shop',
        r"mysql -p'«Xk3v'\''mP 9q»' shop",
        "mysql -p«'Xk3vmP9q» shop",
        'run("mysql -p«Xk3vmP9q»").then(next)',
        '["mysql -p«Xk3vmP9q»","ls"]',
        "sh -c 'mysql -p«Xk3vmP9q»';ls",
        '["http://localhost:3000","postgres://app:«Xk3vmP9q»@db"]',
        '{"site":"http://localhost:3000","mail":"kim@example.org"}',
        '<a href="http://localhost:3000">kim@example.org</a>',
    ],
)
def test_only_the_password_goes(marked):
    before, _, rest = marked.partition("«")
    secret, _, after = rest.partition("»")
    assert mask(before + secret + after) == before + "▓" * len(secret) + after
