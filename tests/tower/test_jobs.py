import os

import pytest

from tailtower.sources.changes import redirected_to
from tailtower.sources.claude import ClaudeSource
from tailtower.sources.source import Surroundings
from tailtower.tower.jobs import read_job_output
from tailtower.workspace.reach import Reach
from tests import needs


def output(path, cwd, agent_folders=()):
    found = read_job_output(ClaudeSource(Surroundings.real()), Reach(str(cwd), [], agent_folders, []), str(path), False)
    return found and found.text


@needs.unix
def test_only_regular_files_of_the_workspace_or_the_agent_are_read(home, tmp_path):
    shop, own = home / "shop", tmp_path / "claude-0/slug/session/tasks/b1.output"
    files = [shop / "build.log", shop / ".ssh/id", shop / "agent/1.key", home / "notes", own]
    for file in files:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text("text")
    (shop / "link").symlink_to(home / "notes")
    own.with_name("b2.output").symlink_to(home / "notes")
    os.mkfifo(shop / "pipe")
    asked = [*files, shop / "link", shop / "../notes", own.with_name("b2.output"), shop / "pipe", shop]
    assert [path for path in asked if output(path, shop, [shop / "agent"])] == [shop / "build.log", own]
    assert output(home / "notes", home) is None


@pytest.mark.parametrize(
    ("command", "path"),
    [
        ("make > build.log 2>&1", "/w/build.log"),
        ("make &>> 'out dir/a.log' &", "/w/out dir/a.log"),
        ("make 2>&1 | tee -a /w/b.log", "/w/b.log"),
        ("npm test *> t.log", "/w/t.log"),
        ("npm test | Tee-Object -FilePath t.log", "/w/t.log"),
        ("make >/dev/null 2>err.log", None),
        ("make > out-$n.log", None),
        ("node -e 'x => y'", None),
    ],
)
def test_where_a_command_sends_its_output(command, path):
    assert redirected_to(command, "/w") == path
