"""Installing leaves all else in a profile as it is, and removing undoes it."""

import json
import random
import sys

import pytest

from tailtower.dsh_plugin.profile import BUNDLE, NAME, NOTE, Profile
from tailtower.model.errors import TailtowerError
from tests.support.server import run

PLAIN = '{"dependencies": {}, "dsh": {"profile": {"bundles": ["base"]}}}'


@pytest.fixture
def manifest(home):
    path = home / ".dsh/profiles/web/package.json"
    path.parent.mkdir(parents=True)
    return path


def contents(folder):
    return {path: (path.is_file() and path.read_bytes(), path.stat().st_mode) for path in folder.rglob("*")}


@pytest.mark.parametrize("seed", range(16))
def test_removing_restores_every_byte(home, manifest, seed):
    chance = random.Random(seed)
    table = {"name": "小店", "dsh": {"profile": {"bundles": ["base", "other"][: chance.randint(1, 2)]}}}
    table |= chance.choice([{}, {"dependencies": {}}, {"dependencies": {"other": "^1"}}])
    text = json.dumps(table, indent=chance.choice([None, 2, "\t"]), ensure_ascii=False) + "\n"
    manifest.write_text(text, chance.choice(["utf-8", "utf-8-sig"]), newline=chance.choice(["\n", "\r\n"]))
    if chance.random() < 0.5:
        (manifest.parent / "node_modules").mkdir()
    before = contents(home)

    Profile("web").install()
    once = contents(home)
    Profile("web").install()
    assert contents(home) == once
    installed = json.loads(manifest.read_bytes())
    assert installed["dsh"]["profile"]["bundles"] == [*table["dsh"]["profile"]["bundles"], NAME]
    assert installed["dependencies"] == {**table.get("dependencies", {}), NAME: f"file:{NAME}"}
    copy = manifest.parent / "node_modules" / NAME
    assert {file.name for file in copy.iterdir()} == {NOTE, *(file.name for file in BUNDLE.iterdir())}
    assert json.loads((copy / NOTE).read_text())["command"] == [sys.executable, "-P", "-m", "tailtower"]

    assert Profile("web").remove()
    assert not Profile("web").remove()
    assert contents(home) == before


def test_what_was_added_since_stays(manifest):
    manifest.write_text('{"dsh": {"profile": {"bundles": ["base"]}}}')
    Profile("web").install()
    table = json.loads(manifest.read_text())
    table["dependencies"]["later"] = "1"
    table["dsh"]["profile"]["bundles"].append("later")
    manifest.write_text(json.dumps(table))
    (later := manifest.parent / "node_modules/later").mkdir()
    Profile("web").remove()
    left = json.loads(manifest.read_text())
    assert left == {"dependencies": {"later": "1"}, "dsh": {"profile": {"bundles": ["base", "later"]}}}
    assert later.exists()


@pytest.mark.parametrize("text", ["", "{", "[]", '{"dsh": 1}', PLAIN.replace("{}", "null"), "[" * 100_000], ids=len)
def test_a_manifest_that_is_not_understood_is_left_alone(home, manifest, text):
    manifest.write_text(text)
    before = contents(home)
    for change in (Profile.install, Profile.remove):
        with pytest.raises(TailtowerError, match="is left as it is"):
            change(Profile("web"))
    assert contents(home) == before


def test_a_profile_is_a_name_and_no_path(home):
    with pytest.raises(TailtowerError, match="not the name of a profile"):
        Profile("../web")


def test_without_dsh_the_command_says_what_to_do(home, monkeypatch):
    monkeypatch.setenv("PATH", str(home))
    monkeypatch.setenv("DSH_HOME", str(home / "elsewhere"))
    done = run("dsh-plugin", "install", check=False)
    assert done.returncode == 1
    assert f"{home / 'elsewhere/profiles/web'}: start `dsh --profile web` once" in done.stderr
    assert not (home / "elsewhere").exists()
