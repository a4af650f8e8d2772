"""The public URL, as people type it."""

import random

import pytest

from tailtower.config.file import ConfigError, load_config
from tailtower.config.folders import config_path, write_private
from tailtower.config.public_url import host_headers, origin_of, telling_part, travels_in_clear


@pytest.mark.parametrize(
    ("typed", "origin", "in_clear"),
    [
        (" HTTPS://Tower.Example:443/ ", "https://tower.example", False),
        ("https://tower.example.:8443", "https://tower.example:8443", False),
        ("https://tower.example:80", "https://tower.example:80", False),
        ("http://tower.example:80", "http://tower.example", True),
        ("http://laptop.tail12.ts.net", "http://laptop.tail12.ts.net", False),
        ("http://ts.net.example", "http://ts.net.example", True),
        ("http://100.101.2.3:81", "http://100.101.2.3:81", False),
        ("http://192.168.1.2:81", "http://192.168.1.2:81", True),
        ("http://[FD7A:115c:a1e0:0:0:0:0:1]", "http://[fd7a:115c:a1e0::1]", False),
        ("http://tower.localhost:9", "http://tower.localhost:9", False),
    ],
)
def test_it_is_spelled_as_a_browser_would(typed, origin, in_clear):
    assert (origin_of(typed), travels_in_clear(origin)) == (origin, in_clear)


@pytest.mark.parametrize(
    ("cause", "mistakes"),
    [
        ("no path", ["https://a.example/tower", "https://a.example?", "https://a.example/#x", "https://a.example//"]),
        ("no wildcard", ["https://*.example"]),
        ("no user name", ["https://me:hunter2@a.example", "https://@a.example"]),
        ("such as https://", ["a.example", "ftp://a.example", "https://", "null", "https://a b", "https://[::1"]),
        (
            "not valid",
            ["https://a:99999", "https://a,b", "https://a..b", "http://0.0.0.0", "http://1.2.3", "http://:1"],
        ),
        ("xn--", ["https://bücher.example"]),
    ],
)
def test_a_mistake_is_named_and_not_quoted(cause, mistakes):
    for typed in mistakes:
        write_private(config_path(), f'[server]\npublic_url = "{typed}"'.encode())
        with pytest.raises(ConfigError, match=f"config.toml:2: server.public_url .*{cause}") as raised:
            load_config()
        assert "hunter2" not in str(raised.value)


def test_any_text_is_refused_or_gives_a_settled_origin():
    chance, taken = random.Random(6), 0
    pieces = ["a", "B", ".", ":", "/", "1", "443", "[", "]", "::1", "-", "%", "\\", "@", "\n", "127.0.0.1"]
    for _ in range(3000):
        try:
            origin = origin_of("http://" + "".join(chance.choices(pieces, k=chance.randint(1, 5))))
        except ValueError:
            continue
        taken += 1
        assert origin_of(origin) == origin
        assert origin.removeprefix("http://") in host_headers(origin)
        assert travels_in_clear(origin) <= bool(telling_part(origin))
    assert taken > 100
