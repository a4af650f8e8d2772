import sys

import pytest

from tailtower.cli.terminal import ProgressLine


@pytest.mark.parametrize(("is_terminal", "printed"), [(True, "long\rab  \r    \r"), (False, "")])
def test_progress_leaves_nothing_behind(is_terminal, printed, capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: is_terminal)
    with ProgressLine() as line:
        line.show("long")
        line.show("ab")
    assert capsys.readouterr().err == printed
