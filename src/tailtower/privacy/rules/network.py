"""Addresses and names that tell where a machine is. Loopback and netmasks tell nothing, and stay."""

import re
from collections.abc import Iterator
from ipaddress import IPv6Address

from tailtower.privacy.looks import is_real
from tailtower.privacy.rule import EDGE, HEX, Rule, Span, lazy, matches, starts_word

VERSION_BEFORE = lazy(
    rb"(?i)(?:\bv|(?:version|\bver|release|section|\brfc ?\d+|\xc2\xa7|\xe7\x89\x88\xe6\x9c\xac)[\W_]{0,6}|"
    rb"\w==|[~<>]=|[~^]|"
    rb"(?:chrome|edge?|safari|firefox|opr)/)\Z"
)
PACKAGE_BEFORE = lazy(rb"[A-Za-z\d][-_]\Z|[a-z]\.\Z|[a-z] \(\Z")
PACKAGE_AFTER = lazy(rb"[-+~_][A-Za-z]|-\d+(?![\d.])|\.[a-z]")
NOT_A_HOST = lazy(rb"127\.|0\.|255\.|2\.5\.(?:4|29)\.|\d+\.0\.0\.0(?!/)")


def is_release(data: bytes, start: int, end: int, before: bytes) -> bool:
    """With a small first number, four numbers inside a longer name are a version."""
    return not starts_word(data, start) or bool(PACKAGE_BEFORE.search(before) or PACKAGE_AFTER.match(data, end))


def ipv4_addresses(data: bytes) -> Iterator[Span]:
    for span in matches(r"(?:%[0-9A-F]{2}|\\u[0-9a-fA-F]{4})?(\d+(?:\.\d+){3,})")(data):
        start, end = span
        parts = data[start:end].split(b".", 5)
        # tcpdump and BSD's netstat put the port after a fifth dot.
        if len(parts) == 5 and len(parts[0]) > 1 and len(parts[4]) > 1:
            end -= len(parts.pop()) + 1
        if len(parts) != 4 or not all(0 < len(part) < 4 and int(part) < 256 for part in parts):
            continue
        before = data[max(0, start - 24) : start]
        if NOT_A_HOST.match(data, start) or VERSION_BEFORE.search(before):
            continue
        if len(parts[0]) > 1 or not is_release(data, start, end, before):
            yield start, end


IPV6 = (
    rf"(?:{HEX}{{1,4}}:){{7}}{HEX}{{1,4}}|(?:{HEX}{{4}}|64)(?::{HEX}{{1,4}})*::(?:{HEX}{{1,4}}(?::{HEX}{{1,4}})*)?|"
    rf"::(?i:ffff)(?::{HEX}{{1,4}})+"
)
SLICE = lazy(rb"[\w\])]\[\d+::\d*\]")
GOES_ON = lazy(rb"[A-Za-z_]|:[0-9A-Fa-f]{2}:")


def is_ipv6(data: bytes, start: int, end: int) -> bool:
    text = data[start:end].partition(b"%")[0]
    if (
        len(text) > 45
        or GOES_ON.match(data, end)
        or not re.search(rb"\d", text)
        or SLICE.match(data, max(0, start - 2))
    ):
        return False
    try:
        address = IPv6Address(text.decode())
    except ValueError:
        # Java and netstat write the port after one more colon.
        return text.count(b":") > 3
    return not address.is_loopback and not re.fullmatch(rb"(?:[0-9A-Fa-f]{2}:){2}", data[max(0, start - 6) : start])


def is_whole_mac(data: bytes, start: int, end: int) -> bool:
    """A certificate's fingerprint is longer, and a date with a time has no letters and starts with a year."""
    return end - start <= 23 and not data.startswith((b"00:00:00:00:00:00", b"ff:ff:ff:ff:ff:ff"), start)


def is_network_name(data: bytes, start: int, end: int) -> bool:
    return is_real(data, start, end) and data[start:end].strip() not in (b"str", b"string", b"String", b"ssid")


DEVICE = r"(?:MacBook|iMac|Mac-(?:mini|Studio|Pro)|MBP|iPhone|iPad|ThinkPad|PC|[Ll]aptop)"

NETWORK = (
    Rule(
        "IPv4",
        r"\d\.\d+\.\d+\.\d",
        ipv4_addresses,
        ("http://«192.168.4.20»:8080/", "连接«10.0.0.7»失败", "IP «172.16.0.9».443 >", "to%20«10.2.3.4»"),
        ("127.0.0.1:8787", "version 1.2.3.4", "Chrome/120.0.6099.71", "1.3.6.1.4.1", "opencv-4.8.0.76.tar.gz"),
        wordless=True,
    ),
    Rule(
        "IPv4, disguised",
        r"(?:ip|ec2)-\d|\[\.\]\d|://(?:0x|\d{8})",
        matches(
            EDGE
            + r"(?:ip|ec2)-(\d{1,3}(?:-\d{1,3}){3})|(\d{1,3}(?:\[?\.\]?\d{1,3})*\[\.\]\d{1,3}(?:\[?\.\]?\d{1,3})*)|"
            rf"://(0x{HEX}{{8}}|\d{{8,10}})(?:[/\s]|:\d|$)"
        ),
        ("ip-«10-0-3-17».ec2.internal", "«203.0.113[.]9»", "http://«3232235777»/"),
    ),
    Rule(
        "IPv6",
        rf"\d{HEX}{{0,3}}(?::{HEX}{{1,4}})*::|::(?i:ffff):|(?::{HEX}{{1,4}}){{7}}",
        matches(rf"(?:{EDGE}|^|[^\w:])((?:{IPV6})(?:(?:\.\d{{1,3}}){{3}})?(?:%[a-z]*\d\w*)?)", is_ipv6),
        ("[«2001:db8::8a2e:7334»]:443", "«fe80::1%eth0»", "«::ffff:10.1.2.3»", "«2001:db8:0:0:1:0:0:1»"),
        ("a::b", "[::1]:8787", "items[100::2]", "12:34:56", "u128::MAX", "f64::add"),
        wordless=True,
    ),
    Rule(
        "MAC address",
        rf"(?::{HEX}{{1,2}}){{5}}|(?:-{HEX}{{2}}){{5}}|{HEX}{{4}}\.{HEX}{{4}}\.{HEX}{{4}}",
        matches(
            rf"(?:{EDGE}|[G-Zg-z])({HEX}{{1,2}}(?::{HEX}{{1,2}}){{5,}}|{HEX}{{2}}(?:-{HEX}{{2}}){{5,}}|"
            rf"{HEX}{{4}}\.{HEX}{{4}}\.{HEX}{{4}})\b",
            is_whole_mac,
        ),
        ("ether «3c:22:fb:0a:91:7e»", "«3C-22-FB-0A-91-7E»", "«3c22.fb0a.917e»", "at «0:1c:b3:9:85:e» on en0"),
        ("2026-01-02-10-30-45",),
        wordless=True,
    ),
    Rule(
        "Wi-Fi name",
        "SSID|ssid|wifi connect|Wi-Fi Network",
        matches(
            r"""(?:(?:\b|_|\\n)(?:E?SSID|e?ssid)(?: \d+| name)?(?:\\*["'])?[ \t]*(?:[:=]|：)|"""
            r"""SSID |wifi connect|Wi-Fi Network:)"""
            r"""[ \t]*(?:\\*"([^"\n\\]+)|'([^'\n]+)')|"""
            r"""(?:(?:\b|_|\\n)E?SSID(?: \d+| name)?[ \t]*(?:[:=]|：)|(?m:^)[ \t]*ssid[:=]|Wi-Fi Network:)"""
            r"""[ \t]*([^\s"'\\][^\r\n"\\,;]*)|"""
            r"""(?:wifi connect |\bssid=)([^\s"'\\,)]+)""",
            is_network_name,
        ),
        ("    SSID : «Kim's Home 5G»", 'ESSID:"«Attic»"', "ssid=«Attic»"),
        ("def join(ssid: str):",),
    ),
    Rule(
        "device name",
        rf"(?:DESKTOP|LAPTOP|WIN|PS[345]|XBOX|[Aa]ndroid|ESP)[-_]|(?:-|s ){DEVICE}|MacBook-|"
        r"\.(?:local|lan|home|fritz)\b",
        matches(
            rf"{EDGE}((?:DESKTOP|LAPTOP|WIN)-[A-Z0-9]{{7,11}}|(?:PS[345]|XBOX)-[0-9A-Z]{{3,}}|[Aa]ndroid[-_]{HEX}{{12,16}}|"
            rf"ESP[-_]{HEX}{{6}}|(?:[A-Z][A-Za-z]+(?:-|(?:'|’)s )|[a-z]+s-){DEVICE}(?:-\w+)*(?:\.local)?|"
            r"MacBook(?:-\w+)+(?:\.local)?)\b|"
            r"(?:@|//|(?:ssh|ping|host|to|from|on|at):? )([\w-]+\.(?:local|lan|home|home\.arpa|fritz\.box))"
            r"(?:$|[^\w.(]|\.\s)|"
            r"\b([\w-]+\.(?:local|lan)):\d{2,5}(?:$|[\s/\"])|"
            r"(?:^|[\s\"'(=])([A-Za-z0-9]+(?:-\w+)+\.(?:local|lan))(?:$|[^\w.(]|\.\s)"
        ),
        ("«DESKTOP-4F7K2QX»", "«PS5-8C21A7»", "«Kims-MacBook-Pro.local»", "ssh pi@«garage.local»"),
        (".env.local", "settings.local.json", "state = threading.local()", "a MacBook"),
    ),
)
