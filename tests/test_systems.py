"""What only Windows does, acted out on any system."""

import errno
import io
import ntpath
import os
import sys
from types import SimpleNamespace

import pytest

from tailtower import cli
from tailtower.config import folders
from tailtower.control.environment import child_environment
from tailtower.workspace import reach

WINDOWS = SimpleNamespace(platform="win32")


@pytest.mark.parametrize("path", [r"\\host\share\a", "//host/share/a", r"\??\UNC\host\share\a", r"\\.\pipe\a", "C:a"])
def test_only_a_path_from_a_drive_is_local(monkeypatch, path):
    monkeypatch.setattr(reach, "sys", WINDOWS)
    monkeypatch.setattr(reach, "os", SimpleNamespace(path=ntpath))
    assert not reach.is_local_path(path)
    assert reach.is_local_path(r"C:\a")
    assert reach.is_local_path("d:/a")


@pytest.mark.parametrize(("refusals", "kept"), [(2, b"new"), (99, b"old")])
def test_a_file_that_is_open_for_a_moment_is_still_replaced(home, monkeypatch, refusals, kept):
    (file := home / "config.toml").write_bytes(b"old")
    replace, pauses = os.replace, []

    def refuse(*paths):
        if len(pauses) < refusals:
            raise PermissionError
        replace(*paths)

    monkeypatch.setattr(folders, "sys", WINDOWS)
    monkeypatch.setattr(folders, "time", SimpleNamespace(sleep=pauses.append))
    monkeypatch.setattr(os, "replace", refuse)
    if kept == b"old":
        with pytest.raises(PermissionError):
            folders.write_private(file, b"new")
    else:
        folders.write_private(file, b"new")
    assert [one.read_bytes() for one in home.iterdir()] == [kept]


@pytest.mark.parametrize(("chosen", "printed"), [("", "✔ 中文".encode()), ("gbk", "? 中文".encode("gbk"))])
def test_a_pipe_gets_utf8_unless_another_encoding_was_asked_for(monkeypatch, chosen, printed):
    pipe = io.TextIOWrapper(io.BytesIO(), "gbk", write_through=True)
    monkeypatch.setattr(cli, "sys", SimpleNamespace(platform="win32", argv=[], stdout=pipe, stderr=pipe, exit=sys.exit))
    monkeypatch.setattr(cli, "_run", lambda _: pipe.write("✔ 中文"))
    monkeypatch.setenv("PYTHONIOENCODING", chosen)
    monkeypatch.setenv("NODEFAULTCURRENTDIRECTORYINEXEPATH", "")
    with pytest.raises(SystemExit):
        cli.main()
    assert pipe.buffer.getvalue() == printed
    assert child_environment()["NODEFAULTCURRENTDIRECTORYINEXEPATH"] == "1"


@pytest.mark.parametrize(("file", "status"), [((), 0), (("a?b.md",), 1)])
def test_a_reader_that_has_left_is_no_error(home, monkeypatch, capsys, file, status):
    def fail(_):
        raise OSError(errno.EINVAL, os.strerror(errno.EINVAL), *file)

    monkeypatch.setattr(cli, "_run", fail)
    monkeypatch.setenv("NODEFAULTCURRENTDIRECTORYINEXEPATH", "")
    with open(home / "out", "w", encoding="utf-8") as out:
        streams = {"stdout": out, "stderr": sys.stderr}
        monkeypatch.setattr(cli, "sys", SimpleNamespace(platform="win32", argv=[], exit=sys.exit, **streams))
        with pytest.raises(SystemExit) as ended:
            cli.main()
    assert (ended.value.code, "a?b.md" in capsys.readouterr().err) == (status, bool(status))
