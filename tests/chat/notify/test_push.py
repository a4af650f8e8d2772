"""The real apprise, posting JSON to loopback."""

import json
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tailtower.chat.channel import ChannelError
from tailtower.chat.notify.push import service_for
from tailtower.config.rights import without_new_rights
from tailtower.config.schema import Config, Notify
from tests.chat.serving import serving
from tests.chat.test_doctor import findings
from tests.support.fakes import Fake
from tests.support.server import run, wait_until

pytestmark = pytest.mark.server
TOPIC = "private-topic"


class Hook(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.refusals -= (refused := self.server.refusals > 0)
        if not refused:
            self.server.taken.append(body)
        self.send_response(500 if refused else 200)
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def service():
    with ThreadingHTTPServer(("127.0.0.1", 0), Hook) as server:
        server.taken, server.refusals, server.url = [], 0, f"json://127.0.0.1:{server.server_port}/{TOPIC}"
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        yield server
        server.shutdown()


def test_it_needs_no_channel_tries_again_and_tells_no_code_or_url(home, service, capfd):
    service.refusals = 1
    urls = json.dumps([f"nonsense://{TOPIC}", service.url])
    with serving(home, more=f"[notify]\ndelay_seconds = 0\npush = {urls}\n") as server:
        Fake(server, f"run curl {service.url} @everyone")
        (push,) = wait_until(lambda: service.taken)
        settings = server.client.get("/api/chat/settings")
    assert "Needs permission" in push["title"]
    assert "│ curl ▓" in push["message"]
    assert "tailtower's page" in push["message"]
    assert not any(word in push["message"] for word in ("approve", "reject", "@everyone"))
    listed = run("config", "list", env={"HOME": str(home), "TAILTOWER_CONFIG_DIR": str(home / ".config/tailtower")})
    logged = capfd.readouterr().err
    assert "notify.push number 1 is no URL" in logged
    assert "push" in listed.stdout
    assert "push" in settings.text
    assert TOPIC not in json.dumps(push) + logged + listed.stdout + settings.text


def test_link_health_and_doctor_show_a_url_while_it_fails(home, service, monkeypatch):
    monkeypatch.setenv("PORT", "0")
    service.refusals = 1000
    urls = json.dumps([f"nonsense://{TOPIC}", service.url])
    with serving(home, more=f"[notify]\ndelay_seconds = 0\npush = {urls}\n") as server:

        def failing():
            return sorted(link["platform"] for link in server.get("/api/chat")["links"])

        Fake(server, "run make")
        wait_until(lambda: failing() == ["push 1", "push 2"])
        assert findings()[1] == [
            "problem: notify.push number 1 is no URL that apprise knows",
            f"problem: notify.push number 2 did not take the last notification, in the tailtower on port {server.port}",
        ]
        service.refusals = 0
        wait_until(lambda: failing() == ["push 1"], 60)


def test_without_the_extra_it_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "apprise", None)
    with pytest.raises(ChannelError, match="the extra `push`"):
        service_for("json://127.0.0.1/", 1)


def test_an_edit_of_the_file_can_remove_a_url_and_not_add_one():
    wanted, held = (Config(notify=Notify(push=urls)) for urls in (("a://", "c://"), ("a://", "b://")))
    assert without_new_rights(wanted, held).notify.push == ("a://",)
