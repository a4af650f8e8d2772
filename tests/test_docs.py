"""The manual names every command, flag, route and kind of event, and its links lead somewhere."""

import re
from typing import get_args

import pytest

from tailtower.cli import COMMANDS
from tailtower.model.events import Event, Inherited
from tailtower.model.updates import Update
from tailtower.server.routes import ROUTES
from tests.needs import ROOT
from tests.support.server import run

PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")]


def page(name):
    return (ROOT / "docs" / name).read_text("utf-8")


@pytest.mark.slow
@pytest.mark.parametrize("command", COMMANDS)
def test_a_command_and_its_flags_are_documented(command):
    flags = set(re.findall(r"--[a-z-]+", run(command, "--help").stdout))
    manual = page("commands.md") + page("configuration.md")
    assert [name for name in (f"`{command}", *flags) if name not in manual] == []


def test_routes_events_and_updates_are_documented():
    kinds = [kind for kind in (*get_args(Event), *get_args(Update)) if kind is not Inherited]
    names = [
        *(f"`{route.method} {route.path}`" for route in ROUTES),
        *(f"`{kind.__struct_config__.tag}`" for kind in kinds),
    ]
    assert [name for name in names if name not in page("api.md")] == []


def test_links_lead_somewhere():
    links = [(path, link) for path in PAGES for link in re.findall(r"\]\(([^)#:\s]+)[)#]", path.read_text("utf-8"))]
    assert len(links) > 20
    assert [(path.name, link) for path, link in links if not (path.parent / link).exists()] == []
