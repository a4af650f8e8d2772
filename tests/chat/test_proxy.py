"""Channels share one HTTP client, which honours the proxy variables and a private certificate authority."""

import asyncio
import contextlib
import ssl
from urllib.parse import urlsplit

import pytest
import trustme

from tests.chat.linked import Linked
from tests.chat.serving import serving
from tests.chat.stand_ins.slack import Slack


class Proxy:
    """It wants a password, tunnels to the stand-in only, and notes the local port of each tunnel."""

    def __init__(self, phone):
        self._phone, self.ports = phone, set()
        self.server = phone.call(asyncio.start_server(self._tunnel, "127.0.0.1", 0))
        self.url = f"http://a:b@127.0.0.1:{self.server.sockets[0].getsockname()[1]}"

    async def _tunnel(self, reader, writer):
        target = urlsplit(self._phone.url)
        head = await reader.readuntil(b"\r\n\r\n")
        if not (head.startswith(f"CONNECT {target.netloc} ".encode()) and b"Proxy-Authorization: Basic YTpi" in head):
            writer.close()
            return
        far_reader, far_writer = await asyncio.open_connection(target.hostname, target.port)
        self.ports.add(far_writer.get_extra_info("sockname")[1])
        writer.write(b"HTTP/1.1 200 OK\r\n\r\n")
        await asyncio.gather(copy(reader, far_writer), copy(far_reader, writer))


async def copy(reader, writer):
    with contextlib.closing(writer), contextlib.suppress(ConnectionError):
        while data := await reader.read(1 << 16):
            writer.write(data)


@pytest.fixture
def phone(tmp_path):
    authority, tls = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    with Slack(tls=tls) as stand_in:
        yield stand_in


@pytest.mark.server
def test_requests_and_sockets_go_through_the_proxy_and_trust_the_authority(phone, home, tmp_path):
    proxy = Proxy(phone)
    with serving(home, phone, env={"HTTPS_PROXY": proxy.url, "SSL_CERT_FILE": str(tmp_path / "ca.pem")}):
        phone.ask("help", "the sessions")
        ((request, _),) = phone.sockets
        assert request.transport.get_extra_info("peername")[1] in proxy.ports
        assert len(proxy.ports) > 1
    phone.loop.call_soon_threadsafe(proxy.server.close)


def test_an_unknown_authority_is_refused_and_named(phone, monkeypatch):
    with Linked(phone, monkeypatch) as link:
        assert "certificate verify failed" in link.wait("down").health.problem
    assert phone.connections == 0


def test_a_default_login_in_netrc_is_sent_to_no_platform(home, monkeypatch):
    """aiohttp would add it to every request, and refuse those that have a token."""
    (netrc := home / "netrc").write_text("default login me password made-up")
    monkeypatch.setenv("NETRC", str(netrc))
    with Slack() as phone, Linked(phone, monkeypatch) as link:
        link.send("hello")
        phone.wait_connected()
        assert "Authorization" not in phone.sockets[0][0].headers


def test_no_proxy_is_honoured(monkeypatch):
    with Slack() as phone:
        proxy = Proxy(phone)
        monkeypatch.setenv("HTTP_PROXY", proxy.url)
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        with Linked(phone, monkeypatch) as link:
            assert link.wait().check() == "@tower"
        phone.loop.call_soon_threadsafe(proxy.server.close)
