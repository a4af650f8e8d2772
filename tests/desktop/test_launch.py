import re
import subprocess
import sys

import psutil
import pytest

from tailtower.app.client import Client
from tailtower.app.running import all_running, stop
from tailtower.cli.control_server import with_control
from tailtower.config.folders import config_path, data_dir, read_token_path, write_private
from tailtower.model.errors import TailtowerError
from tailtower.server.messages import Info
from tests.chat.stand_ins.telegram import Telegram, refusal
from tests.support.server import COMMAND, run, wait_until

pytestmark = pytest.mark.server


def test_without_qt_it_names_the_extra(monkeypatch):
    monkeypatch.setenv("DISPLAY", "unused")
    hidden = "import sys; sys.modules['PySide6'] = None; from tailtower.cli import main; main()"
    done = subprocess.run([sys.executable, "-c", hidden, "hud"], capture_output=True, text=True, check=False)
    assert (done.returncode, done.stderr.count("\n"), all_running()) == (1, 1, [])
    assert "the extra `hud`" in done.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_without_a_display_it_says_so():
    done = run("hud", check=False)
    assert (done.returncode, done.stderr.count("\n"), all_running()) == (1, 1, [])
    assert "there is no display" in done.stderr


def test_two_starts_at_once_give_one_server_and_write_no_token():
    write_private(config_path(), b"[server]\nport = 0\nstream_mode = false")
    starts = [subprocess.Popen([*COMMAND, "start"], stdout=subprocess.PIPE, text=True) for _ in range(2)]
    said = {start.communicate(timeout=60)[0] for start in starts}
    try:
        (running,) = all_running()
        assert said == {f"{running.address} (pid {running.pid})\n"}
        assert running.options["privacy"] == "secrets"
        assert "--alone" in psutil.Process(running.pid).cmdline()
        assert read_token_path().read_text().strip() not in (data_dir() / "server.log").read_text()
    finally:
        for running in all_running():
            stop(running)


def test_the_log_of_a_started_server_quotes_no_platform():
    log = data_dir() / "server.log"
    with Telegram() as phone:
        write_private(config_path(), f"{phone.config()}\n[server]\nport = 0".encode())
        run("start")
        try:
            phone.wait_connected()
            phone._text = lambda form: refusal(400, "cannot take marzipan")
            phone.say("list")
            wait_until(lambda: "a chat reply was lost" in log.read_text("utf-8"))
        finally:
            for running in all_running():
                stop(running)
    assert "marzipan" not in log.read_text("utf-8")


def test_a_started_server_asks_for_a_pairing_and_not_for_a_token():
    write_private(config_path(), b"[server]\nport = 0\nstream_mode = false\nallow_control = true")
    run("start")
    (running,) = all_running()
    try:
        assert Client(running).get("/api/info", Info).lock.command == "tailtower pair --control --local"
        with pytest.raises(TailtowerError, match=r"never shows.*pair --control --local"):
            with_control(Client(running))
    finally:
        stop(running)


def test_a_start_that_fails_gives_the_cause():
    write_private(config_path(), b"[server]\nprot = 1")
    assert re.match(r"tailtower: the server did not start: .*server\.prot", run("start", check=False).stderr)
