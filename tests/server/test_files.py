"""The tree and files: what may be read, and what may not."""

import os

import pytest

from tailtower.config.folders import config_path, write_private
from tailtower.demo.claude_log import ClaudeLog
from tests.support.server import Served

pytestmark = pytest.mark.server

SECRET = "ghp" + "_" + "Zq7" * 12


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())


def session_in(home, cwd, *edited):
    log = ClaudeLog(home, cwd)
    log.prompt("go")
    for path in edited:
        log.result(log.edit(path, "a\n", "a", "b"))
    return log


def listed(server, log, **where):
    return {node["name"]: node for node in server.get(f"/api/sessions/{log.id}/folder", **where)["nodes"]}


def status(server, log, route, path):
    return server.client.get(f"/api/sessions/{log.id}/{route}", params={"path": path}).status_code


def test_the_tree_has_heat_marks_and_hidden_names(home):
    shop = home / "shop"
    write(shop, {"src/a.py": "b\n", "Zed.txt": "", ".env": "", "node_modules/x": "", "trace.log": ""})
    write_private(config_path(), b'[files]\nignore = ["*.log"]')
    log = session_in(home, shop, "src/a.py", "src/a.py", "/elsewhere/b.py")
    log.result(log.edit("src/a.py", "a\n", "a", "b"), exit_code=1)
    log.result(log.run("rm old/gone.py"))
    with Served() as server:
        files, top = server.get(f"/api/sessions/{log.id}/files"), listed(server, log)
        below = listed(server, log, ref=top["src"]["ref"]) | listed(server, log, ref=top["old"]["ref"])
        changes = [change for event in server.events(log.id) for change in event.get("changes", ())]
    hidden = [(name, node["hidden"]) for name, node in top.items()]
    assert hidden == [
        ("node_modules", True),
        ("old", False),
        ("src", False),
        (".env", True),
        ("trace.log", True),
        ("Zed.txt", False),
    ]
    touched = {file["ref"]: file for file in files["touched"]}
    edited, gone = touched.pop(below["a.py"]["ref"]), touched.pop(below["gone.py"]["ref"])
    assert (edited["edits"], edited["failures"], edited["folders"]) == (
        2,
        1,
        [files["roots"][0]["ref"], top["src"]["ref"]],
    )
    assert (gone["deleted"], below["gone.py"]["missing"], changes[0]["ref"]) == (True, True, edited["ref"])
    assert [file["folders"] for file in touched.values()] == [[]]


def test_only_the_workspace_and_the_roots_can_be_read(home):
    shop = home / "shop"
    write(home, {"shop/a.py": "", "shop/.ssh/config": "", "shop-2/x": "", "lib/y": "", "notes": ""})
    for name, target in {"out": home / "notes", "outdir": home, "in": shop / "a.py", "lib": home / "lib"}.items():
        (shop / name).symlink_to(target)
    write_private(config_path(), b'[files.roots]\nshared = "~/lib"')
    log = session_in(home, shop, str(home / "notes"))
    refused = [
        "../notes",
        "src/../../notes",
        "..\\notes",
        home / "notes",
        home / "shop-2/x",
        "out",
        "outdir/notes",
        ".ssh/config",
    ]
    refused += [".SSH/config", "/etc/passwd", "\\\\host\\share\\x", "//host/share/x", "C:\\Windows\\win.ini", "a.py\0"]
    with Served() as server:
        for route in ("file", "folder"):
            assert {status(server, log, route, str(path)) for path in refused} == {403}
        assert {
            status(server, log, "file", str(path)) for path in ("a.py", shop / "a.py", "in", "lib/y", home / "lib/y")
        } == {200}
        nodes, files = listed(server, log), server.get(f"/api/sessions/{log.id}/files")
        assert [name for name, node in nodes.items() if node["closed"]] == [".ssh", "outdir", "out"]
        for ref in (nodes["out"]["ref"], files["touched"][0]["ref"]):
            assert server.client.get(f"/api/sessions/{log.id}/file", params={"ref": ref}).status_code == 403
        assert [root["name"] for root in files["roots"]] == ["shop", "shared"]
        assert list(listed(server, log, ref=files["roots"][1]["ref"])) == ["y"]


@pytest.mark.parametrize("above", [False, True])
def test_a_workspace_at_or_above_home_offers_only_touched_files(home, above):
    write(home, {"notes/todo": "b\n", "notes/diary": "", "taxes": "", ".ssh/config": "", ".claude/settings.json": ""})
    (home / "swapped").symlink_to(home / "taxes")
    edited = [
        str(home / name) for name in ("notes/todo", ".ssh/config", ".claude/settings.json", ".claude.json", "swapped")
    ]
    log = session_in(home, home.parent if above else home, *edited)
    with Served() as server:
        assert list(listed(server, log, path=str(home / "notes"))) == ["todo"]
        assert "taxes" not in listed(server, log, path=str(home))
        asked = [*edited, str(home / "taxes"), str(home / "notes/diary")]
        assert [status(server, log, "file", path) for path in asked] == [200] + [403] * 6


def test_agents_and_tailtowers_own_folders_are_never_served(home):
    write(home, {".claude/.credentials.json": "{}"})
    logs = {
        ".credentials.json": session_in(home, home / ".claude"),
        "share/tailtower/read-token": session_in(home, home / ".local"),
    }
    with Served() as server:
        assert [status(server, log, "file", path) for path, log in logs.items()] == [403, 403]


def test_masked_names_open_and_odd_files_get_a_notice(home):
    shop = home / "shop"
    files = {
        f"{SECRET}.txt": f"key {SECRET}\n",
        ".env": "COLOUR=teal\n",
        "bom": b"\xef\xbb\xbfhi",
        "huge": b"x" * 2**22,
        "bin": b"\0",
    }
    write(shop, files | {os.fsdecode(b"odd\xff"): "odd"})
    os.mkfifo(shop / "pipe")
    log = session_in(home, shop, "missing")
    with Served() as server:
        opened = {
            name: server.get(f"/api/sessions/{log.id}/file", ref=node["ref"])
            for name, node in listed(server, log).items()
        }
    assert "teal" not in opened.pop(".env")["text"]
    mask = "▓" * len(SECRET)
    assert {name: file["notice"] or file["text"] for name, file in opened.items()} == {
        f"{mask}.txt": f"key {mask}\n",
        "bom": "hi",
        "odd\ufffd": "odd",
        "huge": "too_large",
        "bin": "binary",
        "pipe": "special",
        "missing": "missing",
    }


def test_a_large_folder_is_listed_whole(home):
    write(home / "shop", {f"f{number}": "" for number in range(3000)})
    log = session_in(home, home / "shop")
    with Served() as server:
        assert len(listed(server, log)) == 3000


def test_the_meters_are_shares_and_bytes():
    with Served() as server:
        meters = server.get("/api/meters")
    assert 0 <= meters["cpu"] <= 1
    assert 0 < meters["memory_used"] < meters["memory_total"]
