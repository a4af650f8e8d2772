import asyncio
import base64
import json
import re
from datetime import UTC, datetime
from pathlib import Path

import nkeys
import pytest
import trustme
from nacl.signing import SigningKey

from tailtower.cli import fleet as commands
from tailtower.config.file import ConfigError, load_config, parse_config
from tailtower.config.folders import config_path
from tailtower.config.members import default_name
from tailtower.config.schema import Config, Fleet
from tailtower.config.secrets import secret_values
from tailtower.fleet.address import Address, parse_address
from tailtower.fleet.credentials import security_options
from tailtower.model.errors import TailtowerError
from tailtower.model.plain import MASK
from tests.support.fleet import Nats, configure_member, members_of
from tests.support.secured_fleet import at, connected
from tests.support.server import Served, free_port, wait_until

pytestmark = pytest.mark.server


async def problem_with(**keys):
    try:
        async with connected(Fleet(**keys)) as client:
            await client.flush()
    except TailtowerError as error:
        return str(error)
    return None


def problem(**keys):
    return asyncio.run(problem_with(**keys))


@pytest.fixture(scope="module")
def pems(tmp_path_factory):
    folder, authority = tmp_path_factory.mktemp("pems"), trustme.CA()
    past = {"not_before": datetime(2020, 1, 1, tzinfo=UTC), "not_after": datetime(2021, 1, 1, tzinfo=UTC)}
    client = authority.issue_cert("laptop@example.com")
    made = {
        "ca": authority.cert_pem,
        "other_ca": trustme.CA().cert_pem,
        "server": authority.issue_cert("nats.example.com").private_key_and_cert_chain_pem,
        "expired": authority.issue_cert("nats.example.com", **past).private_key_and_cert_chain_pem,
        "client": client.cert_chain_pems[0],
        "key": client.private_key_pem,
    }
    for name, pem in made.items():
        pem.write_to_path(folder / name)
    return {name: str(folder / name) for name in made}


def with_tls(folder, pair, *flags):
    return Nats(folder, "--tls", "--tlscert", pair, "--tlskey", pair, *flags)


@pytest.mark.parametrize(
    ("url", "address"),
    [
        (" TLS://Desk.Example.com/ ", Address("desk.example.com", 4222, True)),
        ("[::1]:5", Address("::1", 5)),
        ("nats://me:th/r@e%20e@127.0.0.1:1", Address("127.0.0.1", 1, False, ("me", "th/r@e e"))),
        ("nats://127.0.0.1:1@example.com", Address("example.com", 4222, False, ("127.0.0.1", "1"))),
    ],
)
def test_a_url_is_read_as_typed(url, address):
    assert parse_address(url) == address


@pytest.mark.parametrize("url", ["ws://localhost", "nats://", "localhost:99999", "a,b", "localhost/x", 'a"b', "[x"])
def test_what_names_no_single_server_is_refused(url):
    with pytest.raises(TailtowerError, match="names one server"):
        parse_address(url)


@pytest.mark.parametrize("host", ["192.0.2.1", "[2001:db8::1]", "localhost.example.com", "127.0.0.1.example.com"])
@pytest.mark.parametrize(
    ("scheme", "keys", "absent"),
    [
        ("nats://", {}, "TLS and credentials"),
        ("tls://", {}, "credentials"),
        ("tls://me:@", {}, "credentials"),
        ("nats://", {"token": "t"}, "TLS"),
        ("nats://me:pw@", {}, "TLS"),
    ],
)
def test_another_machine_needs_tls_and_credentials(host, scheme, keys, absent, monkeypatch):
    monkeypatch.setattr("nats.aio.client.Client.connect", lambda *_, **__: pytest.fail("it would have connected"))
    assert f"without {absent}: " in problem(url=scheme + host, **keys)
    allowed = security_options(Fleet(allow_insecure=True, **keys), parse_address(scheme + host))
    assert ("tls" in allowed) == scheme.startswith("tls")


def test_another_machine_with_both_is_allowed():
    assert security_options(Fleet(token="t"), parse_address("tls://192.0.2.1"))["tls"].check_hostname


def test_a_password_over_tls(tmp_path, pems):
    with with_tls(tmp_path, pems["server"], "--user", "me", "--pass", "p@ss/word") as nats:
        tls = {"url": nats.url, "ca_file": pems["ca"], "server_name": "nats.example.com"}
        good = tls | {"user": "me", "password": "p@ss/word"}
        assert problem(**good) is None
        assert problem(**tls | {"url": nats.url.replace("//", "//me:p@ss/word@")}) is None
        assert problem(**good | {"password": "hunter2"}).endswith("credentials: they are wrong, missing or revoked")
        assert "is not trusted: unable to get local issuer" in problem(**good | {"ca_file": pems["other_ca"]})
        assert "is not trusted: IP address mismatch" in problem(**good | {"server_name": None})

        saved = tmp_path / "notepad.pem"
        saved.write_text(Path(pems["ca"]).read_text(), "utf-8-sig", newline="\r\n")
        assert problem(**good | {"ca_file": str(saved)}) is None


def test_an_expired_certificate(tmp_path, pems):
    with with_tls(tmp_path, pems["expired"]) as nats:
        said = problem(url=nats.url, ca_file=pems["ca"], server_name="nats.example.com")
    assert said.endswith("is not trusted: certificate has expired")


def test_a_client_certificate(tmp_path, pems):
    with with_tls(tmp_path, pems["server"], "--tlsverify", "--tlscacert", pems["ca"]) as nats:
        tls = {"url": nats.url, "ca_file": pems["ca"], "server_name": "nats.example.com"}
        assert problem(**tls, cert_file=pems["client"], key_file=pems["key"]) is None
        assert "may demand a client certificate" in problem(**tls)
        assert "may refuse this machine's certificate" in problem(**tls, cert_file=pems["expired"])
        assert "its unencrypted key" in problem(**tls, cert_file=pems["client"])


def test_a_token(tmp_path):
    with Nats(tmp_path, "--auth", "sesame") as nats:
        assert problem(url=nats.url, token="sesame") is None
        assert problem(url=nats.url.replace("//", "//sesame@")) is None
        assert "refuses this machine's credentials" in problem(url=nats.url)


def key_pair(kind):
    return nkeys.from_seed(nkeys.encode_seed(bytes(SigningKey.generate()), kind))


def jwt(issuer, subject, **claims):
    def encoded(data):
        return base64.urlsafe_b64encode(data).rstrip(b"=")

    body = {"iss": issuer.public_key.decode(), "sub": subject.public_key.decode(), "nats": {"version": 2, **claims}}
    signed = b".".join(encoded(json.dumps(part).encode()) for part in ({"typ": "JWT", "alg": "ed25519-nkey"}, body))
    return (signed + b"." + encoded(issuer.sign(signed))).decode()


def test_an_nkey(tmp_path):
    user, config, file = key_pair(nkeys.PREFIX_BYTE_USER), tmp_path / "nats.conf", tmp_path / "user.nk"
    config.write_text(f"authorization {{ users: [{{nkey: {user.public_key.decode()}}}] }}")
    file.write_text(f"{user.seed.decode()}\n", "utf-8-sig", newline="\r\n")
    with Nats(tmp_path, "-c", config) as nats:
        assert problem(url=nats.url, nkey_file=str(file)) is None
        assert "is not a NATS user's .creds file" in problem(url=nats.url, creds_file=str(file))


def test_a_creds_file(tmp_path):
    kinds = nkeys.PREFIX_BYTE_OPERATOR, nkeys.PREFIX_BYTE_ACCOUNT, nkeys.PREFIX_BYTE_ACCOUNT, nkeys.PREFIX_BYTE_USER
    operator, system, account, user = map(key_pair, kinds)
    free, config, file = {"subs": -1, "data": -1, "payload": -1}, tmp_path / "nats.conf", tmp_path / "user.creds"
    known = {
        one.public_key.decode(): jwt(operator, one, type="account", limits={"conn": -1, "exports": -1, **free})
        for one in (system, account)
    }
    config.write_text(
        f"operator: {jwt(operator, operator, type='operator')}\nsystem_account: {system.public_key.decode()}\n"
        f"resolver: MEMORY\nresolver_preload: {json.dumps(known)}\n"
    )
    parts = {"NATS USER JWT": jwt(account, user, type="user", **free), "USER NKEY SEED": user.seed.decode()}
    text = "".join(f"-----BEGIN {name}-----\n{part}\n------END {name}------\n\n" for name, part in parts.items())
    file.write_text(text, "utf-8-sig", newline="\r\n")
    with Nats(tmp_path, "-c", config) as nats:
        assert problem(url=nats.url, creds_file=str(file)) is None
        assert "refuses this machine's credentials" in problem(url=nats.url)


@pytest.mark.parametrize(
    ("greeting", "said"),
    [
        (b'INFO {"auth_required":true,"version":"2.9.10"}\r\n', "does not offer TLS, so nothing was sent to it"),
        (b"SSH-2.0-OpenSSH\r\n", "no NATS server answers"),
    ],
)
def test_a_server_without_tls_is_sent_nothing(greeting, said):
    async def scene():
        heard = asyncio.Future()

        async def greet(reader, writer):
            writer.write(greeting)
            heard.set_result(await reader.read())
            writer.close()

        async with await asyncio.start_server(greet, "127.0.0.1", 0) as server:
            url = f"tls://127.0.0.1:{server.sockets[0].getsockname()[1]}"
            assert said in await problem_with(url=url, user="me", password="hunter2")
            assert await asyncio.wait_for(heard, 5) == b""

    asyncio.run(scene())


def test_an_advertised_server_is_not_followed():
    async def scene():
        visits = []

        async def greet(reader, writer):
            writer.write(b'INFO {"version":"2.9.10","connect_urls":["127.0.0.1:%d"]}\r\n' % port_of(other))
            await reader.readuntil(b"PING\r\n")
            writer.write(b"PONG\r\n")
            writer.close()

        def port_of(server):
            return server.sockets[0].getsockname()[1]

        other = await asyncio.start_server(lambda *visit: visits.append(visit), "127.0.0.1", 0)
        first = await asyncio.start_server(greet, "127.0.0.1", 0)
        async with other, first, connected(Fleet(url=f"127.0.0.1:{port_of(first)}", token="t")) as client:
            await asyncio.sleep(0.2)
            assert (len(client.discovered_servers), client.is_closed, visits) == (1, True, [])

    asyncio.run(scene())


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ({}, "was refused: is nats-server running there?"),
        ({"password": "p"}, "fleet.user and fleet.password go together"),
        ({"token": "t", "nkey_file": "x"}, "takes one of"),
        ({"ca_file": "absent"}, "fleet.ca_file cannot be read"),
        ({"ca_file": __file__}, "fleet.ca_file holds no certificate"),
        ({"nkey_file": __file__}, "holds no user's NKey seed"),
    ],
)
def test_a_problem_is_one_clear_line(keys, said):
    assert said in problem(url=f"127.0.0.1:{free_port()}", **keys)


def test_secrets_are_marked():
    assert secret_values(Config(fleet=Fleet(user="me", password="one", token="two"))) == ["one", "two"]


def test_names_ignore_letter_case():
    fleet = parse_config('fleet = {name = " Laptop", steered_by = ["DESK"]}', config_path()).fleet
    assert (fleet.name, fleet.steered_by) == ("laptop", ("desk",))


@pytest.mark.parametrize("name", ["", "a.b", "a b", "*", ">", "a@b", "_lease", "../a", "笔记本", "\u212a", "a" * 64])
@pytest.mark.parametrize("line", ["name = {}", "steered_by = [{}]"])
def test_a_name_is_one_token(name, line):
    with pytest.raises(ConfigError, match="must name a member with up to 63"):
        parse_config(f"[fleet]\n{line.format(json.dumps(name))}", config_path())


def test_the_default_name_is_kept_and_says_nothing_of_the_machine(tmp_path, monkeypatch):
    monkeypatch.setattr("socket.gethostname", lambda: "anns-mac.local")
    assert parse_config("", config_path()).fleet.name is None
    name = parse_config('fleet.url = "localhost"', config_path()).fleet.name
    assert re.fullmatch("machine-[0-9a-f]{6}", name)
    commands.init()
    assert load_config().fleet.name == name
    with at(tmp_path / "another"):
        assert default_name() != name


def test_stream_mode_hides_the_host_of_a_nats_server_that_was_never_reached(home):
    # It is refused for want of credentials before any name is looked up.
    with Served(home=configure_member(home, "laptop", "nats://anns-desk:4222")) as server:
        problem = wait_until(lambda: (said := members_of(server)["laptop"]["problem"]) != "connecting" and said)
    assert f"{MASK}:4222" in problem
    assert "anns-desk" not in problem
