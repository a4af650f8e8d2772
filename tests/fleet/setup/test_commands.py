import asyncio
import json
import logging
import random
import ssl
import stat

import pytest

from tailtower.cli import fleet as commands
from tailtower.config.file import load_config
from tailtower.config.folders import config_path, data_dir
from tailtower.config.schema import Fleet
from tailtower.doctor.fleet import check_fleet
from tailtower.fleet.bucket import Bucket, Watch
from tailtower.fleet.setup import founding
from tailtower.fleet.setup.join_file import read_join_file
from tailtower.model.errors import TailtowerError
from tests.support.secured_fleet import ConfiguredNats, at, connected, secured_fleet, settings_of
from tests.support.server import free_port

pytestmark = pytest.mark.server


@pytest.fixture(autouse=True)
def _warnings_come_back():
    """`fleet status` turns them off for its process, which here is that of later tests too."""
    yield
    logging.disable(logging.NOTSET)


def made(home, *names, **flags):
    with at(home):
        commands.init(*names, **{"name": "desk", "url": "127.0.0.1:1"} | flags)
        return founding.folder()


def keys_seen_by(settings, write=None):
    async def look():
        async with connected(settings) as client:
            bucket = await Bucket.open(client)
            if write:
                await bucket.put(write, b"1")
            return [key for key, entry in (await Watch(client, 1).look())[0].items() if entry.value]

    return asyncio.run(look())


@pytest.fixture
def file(tmp_path):
    return made(tmp_path / "desk", "Laptop", "cloud") / "laptop.join"


def test_init_joins_keeps_its_files_private_and_says_what_is_next(home, capsys):
    folder = made(home, "laptop", url="Desk.example.com", steered_by=["Laptop"])
    said, fleet = capsys.readouterr().out, load_config().fleet
    assert all(str(part) in said for part in (folder / "nats-server.conf", folder / "laptop.join", "0.0.0.0:4222"))
    assert (fleet.url, fleet.name, fleet.steered_by) == ("tls://127.0.0.1:4222", "desk", ("laptop",))
    assert read_join_file(folder / "laptop.join").url == "tls://desk.example.com:4222"
    own = [config_path(), data_dir(), *data_dir().rglob("*")]
    assert {stat.S_IMODE(path.stat().st_mode) for path in own} == {0o600, 0o700}


def test_a_port_that_is_left_out_stays_the_fleets(home):
    made(home, url="desk.example.com:4333", listen="192.0.2.1")
    folder = made(home, "laptop", url="other.example.com")
    assert 'listen: "192.0.2.1:4333"' in (folder / "nats-server.conf").read_text()
    assert read_join_file(folder / "laptop.join").url == "tls://other.example.com:4333"


def test_certificates_pass_strict_checks_and_paths_stay_text(tmp_path, monkeypatch):
    home, port = tmp_path / 'a "b" \\n $HOME #{é}, \'c', free_port()
    folder = made(home, url=f"localhost:{port}")

    class Strict(ssl.SSLContext):
        def __init__(self, _):
            self.verify_flags |= ssl.VERIFY_X509_STRICT

    monkeypatch.setattr("tailtower.fleet.credentials.ssl", type("ssl", (), vars(ssl) | {"SSLContext": Strict}))
    with ConfiguredNats(folder / "nats-server.conf", port):
        assert keys_seen_by(settings_of(home), "desk.beat") == ["desk.beat"]
    assert (folder / "store/jetstream").is_dir()


@pytest.mark.parametrize(
    ("names", "flags", "said"),
    [
        (["a.b"], {}, "cannot be a member's name"),
        (["../a"], {}, "cannot be a member's name"),
        ([], {"steered_by": ["*"]}, "cannot be a member's name"),
        ([], {"url": 'a"\nb'}, "names one server"),
        ([], {"url": "me:pw@localhost"}, "takes no login"),
        ([], {"listen": "a b"}, "names one server"),
    ],
)
def test_a_bad_init_makes_nothing(home, names, flags, said):
    with pytest.raises(TailtowerError, match=said):
        made(home, *names, **flags)
    assert not founding.folder().exists()
    assert not config_path().exists()


def test_members_are_added_removed_and_leave(tmp_path, capsys):
    desk, laptop, cloud = (tmp_path / name for name in ("desk", "laptop", "cloud"))
    with secured_fleet(tmp_path, "desk", "laptop", "cloud") as nats:
        with at(laptop), pytest.raises(TailtowerError, match="no bucket yet"):
            asyncio.run(commands.status())
        for home in (desk, laptop, cloud):
            keys_seen_by(settings_of(home), f"{home.name}.beat")
        with at(laptop), pytest.raises(TailtowerError, match="may not remove cloud"):
            asyncio.run(commands.remove("cloud"))
        with at(desk):
            asyncio.run(commands.remove("Cloud"))
            commands.init("cloud", "phone")
            files = founding.folder()
            for name, said in (("desk", "is this machine"), ("nobody", "has no member nobody")):
                with pytest.raises(TailtowerError, match=said):
                    asyncio.run(commands.remove(name))
        nats.process.terminate()
        nats.process.wait()
        nats.start()

        assert keys_seen_by(settings_of(laptop)) == ["desk.beat", "laptop.beat"]
        (finding,) = asyncio.run(check_fleet(settings_of(cloud))).findings
        assert (finding.level, finding.text[-34:]) == ("problem", "they are wrong, missing or revoked")
        with at(cloud):
            commands.join(files / "cloud.join")
            capsys.readouterr()
            asyncio.run(commands.status(json=True))
        assert json.loads(capsys.readouterr().out)[0].items() >= {"name": "cloud", "reachable": True}.items()

        with at(laptop):
            commands.join(files / "laptop.join", steered_by=["desk"])
            asyncio.run(commands.leave())
            assert (load_config().fleet, list(data_dir().glob("*.pem"))) == (Fleet(), [])
        assert keys_seen_by(settings_of(desk)) == ["desk.beat"]


def test_join_keeps_the_users_entries(file):
    config_path().parent.mkdir(parents=True)
    config_path().write_text('# mine\n[server]\nport = 9\n[fleet]\nheartbeat_seconds = 2\ntoken = "old"\n')
    file.write_text(f"\n\n{file.read_text()}\n", "utf-8-sig", newline="\r\n")
    commands.join(file)
    config, fleet = load_config(), load_config().fleet
    assert (config.server.port, config.server.allow_control, config_path().read_text()[:6]) == (9, False, "# mine")
    assert (fleet.name, fleet.heartbeat_seconds, fleet.token, fleet.steered_by) == ("laptop", 2, None, ())

    commands.join(file, steered_by=["Desk, cloud"])
    commands.join(file, url="localhost:14222")
    assert (load_config().fleet.url, load_config().fleet.steered_by) == ("tls://localhost:14222", ("desk", "cloud"))


def test_join_and_init_never_replace_a_fleet(file, home, tmp_path):
    other = made(tmp_path / "other", "laptop") / "laptop.join"
    commands.join(file)
    before = {path: path.read_bytes() for path in home.rglob("*") if path.is_file()}
    for attempt, said in (
        (lambda: commands.join(other), "in another fleet"),
        (lambda: commands.join(file.with_name("cloud.join")), "in the fleet as laptop"),
        (lambda: made(home), "in another fleet"),
    ):
        with pytest.raises(TailtowerError, match=said):
            attempt()
    assert {path: path.read_bytes() for path in home.rglob("*") if path.is_file()} == before


def test_leave_works_with_no_server(file, capsys):
    commands.join(file, url=f"127.0.0.1:{free_port()}")
    asyncio.run(commands.leave())
    assert "may stay on the others' boards, since the connection" in capsys.readouterr().out
    with pytest.raises(TailtowerError, match="names no fleet"):
        asyncio.run(commands.leave())


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (lambda text: "", "is not a join file"),
        (lambda text: "\0\xff junk", "is not a join file"),
        (lambda text: "a = " + "[" * 50_000, "is not a join file"),
        (lambda text: text + "#" * 64_000, "is not a join file"),
        (lambda text: text + 'steered_by = ["desk"]', "is not a join file"),
        (lambda text: text + "[server]\nallow_control = true", "is not a join file"),
        (lambda text: text.replace('"laptop"', '"cloud"'), "another name"),
        (lambda text: text.replace("PRIVATE KEY", "KEY"), "is damaged"),
    ],
)
def test_a_wrong_file_changes_nothing(file, change, said):
    file.write_text(change(file.read_text()), "latin-1")
    with pytest.raises(TailtowerError, match=said):
        commands.join(file)
    assert not config_path().exists()


def test_a_damaged_file_never_crashes(file):
    whole, chance, refused = file.read_bytes(), random.Random(1), 0
    for _ in range(300):
        place = chance.randrange(len(whole))
        file.write_bytes(whole[:place] + bytes([chance.choice(b"AZaz09+")]) + whole[place + 1 :])
        try:
            assert read_join_file(file).name == "laptop"
        except TailtowerError:
            refused += 1
    assert refused > 150
