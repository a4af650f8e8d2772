import subprocess
import sys

from tailtower.config.folders import config_dir, data_dir
from tests.privacy.fakes import fill

COMMAND = [sys.executable, "-m", "tailtower", "redact"]
KEY = fill("ghp_<a36>").encode()
BLOT = "▓".encode()


def redact(given, *options):
    return subprocess.run([*COMMAND, *options], input=given, capture_output=True, timeout=60, check=False)


def save(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


def test_all_but_the_secret_survives_byte_for_byte():
    around = b"\xef\xbb\xbf\xb2\xe2\xca\xd4 \xff\r\n\x00%s\r\n\xe4\xb8"
    assert redact(around % KEY).stdout == around % (BLOT * 40)


def test_levels():
    given = b"10.1.2.3 " + KEY
    assert redact(given).stdout == BLOT * 8 + b" " + BLOT * 40
    assert redact(given, "--level", "secrets").stdout == b"10.1.2.3 " + BLOT * 40
    assert redact(given, "--level", "off").stdout == given


def test_lines_pass_while_the_pipe_is_open_and_a_split_key_is_held():
    with subprocess.Popen(COMMAND, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as process:
        process.stdin.write(b"first\n" + KEY[:10])
        assert process.stdout.readline() == b"first\n"
        process.stdin.write(KEY[10:] + b"\nPORT=1\n")
        assert process.stdout.readline() == BLOT * 40 + b"\n"
        assert process.stdout.readline() == b"PORT=1\n"
    assert process.returncode == 0


def test_the_config_and_the_read_token_apply():
    save(config_dir() / "config.toml", "[privacy]\nliterals = ['Falcon']\npatterns = ['AC-\\d+']\n")
    save(data_dir() / "read-token", "plainword\n")
    assert redact(b"falcon AC-1 plainword").stdout == b" ".join([BLOT * 6, BLOT * 4, BLOT * 9])


def test_a_bad_pattern_lets_nothing_through():
    save(config_dir() / "config.toml", "[privacy]\npatterns = ['(']\n")
    done = redact(b"text\n")
    assert (done.stdout, done.returncode != 0) == (b"", True)
    assert b"privacy.patterns" in done.stderr
    assert b"Traceback" not in done.stderr


def test_utf16_is_refused_rather_than_passed_unmasked():
    done = redact(KEY.decode().encode("utf-16"))
    assert (done.stdout, b"UTF-16" in done.stderr) == (b"", True)
