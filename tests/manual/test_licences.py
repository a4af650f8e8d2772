"""The page of licences names what the built page holds."""

import re
from fnmatch import fnmatchcase

from tailtower.server.static import FOLDER
from tests.manual.pages import rows, spans_in


def test_each_bundled_package_is_named_with_its_licence():
    notices = (FOLDER / "licences.txt").read_text("utf-8")
    bundled = dict(re.findall(r"(?m)^## (\S+) - \S+ \((.+)\)$", notices))
    named = {
        pattern: row.cells["Licence"]
        for row in rows("docs/licences.md", "Package")
        for pattern in spans_in(row.cells["Package"])
    }
    matches = {(name, pattern) for name in bundled for pattern in named if fnmatchcase(name, pattern)}
    assert {name for name, _ in matches} == set(bundled)
    assert {pattern for _, pattern in matches} == set(named)
    assert [name for name, pattern in matches if bundled[name] != named[pattern]] == []
