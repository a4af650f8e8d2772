import os
import sys

import pytest

from tailtower.config.folders import cache_dir, config_path, data_dir, private_dir, write_private

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Linux's folders and modes")


def test_folders_follow_the_variables_and_create_nothing(home, monkeypatch):
    assert config_path() == home / ".config/tailtower/config.toml"
    assert (cache_dir(), data_dir()) == (home / ".cache/tailtower", home / ".local/share/tailtower")
    monkeypatch.setenv("XDG_CONFIG_HOME", str(home / "x"))
    assert config_path() == home / "x/tailtower/config.toml"
    monkeypatch.setenv("TAILTOWER_CONFIG_DIR", "~/mine")
    assert config_path() == home / "mine/config.toml"
    assert list(home.iterdir()) == []


def test_an_open_folder_is_closed(home):
    (home / "open").mkdir(0o755)
    assert private_dir(home / "open").stat().st_mode & 0o777 == 0o700


def test_a_link_stays_a_link_to_a_private_file(home):
    (home / "link").symlink_to("dotfiles/real")
    write_private(home / "link", b"new")
    assert (home / "link").is_symlink()
    assert (home / "dotfiles/real").read_bytes() == b"new"
    assert [(home / name).stat().st_mode & 0o777 for name in ("dotfiles", "link")] == [0o700, 0o600]


def test_a_failed_write_loses_nothing(home, monkeypatch):
    def full(_):
        raise OSError("No space left")

    write_private(home / "file", b"old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match="No space"):
        write_private(home / "file", b"new")
    assert [path.read_bytes() for path in home.iterdir()] == [b"old"]
