"""The API's page has exactly the server's routes, parameters, defaults, actions, events and updates."""

import json
import re
from typing import get_args

from msgspec import structs

from tailtower.model.actions import Action
from tailtower.model.events import Event, Inherited
from tailtower.model.session import Session
from tailtower.model.updates import Update
from tailtower.server.routes import ROUTES
from tests.manual.pages import PAGES, rows, section, source, spans, spans_in

REFERENCE = "docs/api.md"


def documented():
    return {span: row for row in rows(REFERENCE, "Route") for span in spans_in(row.cells["Route"])}


def tags(union):
    return {kind.__struct_config__.tag for kind in get_args(union) if kind is not Inherited}


def test_the_routes_are_those_that_exist():
    assert set(documented()) == {f"{route.method} {route.path}" for route in ROUTES}


def test_each_route_has_its_parameters_defaults_and_rights():
    table = documented()
    needs_control = source(REFERENCE).partition("These need [control rights]")[2].partition("\n## ")[0]
    for route in ROUTES:
        name = f"{route.method} {route.path}"
        body = structs.fields(route.body) if route.body not in (None, Action) else ()
        fields = [field for field in (*structs.fields(route.parameters), *body) if f"{{{field.name}}}" not in name]
        said = dict(re.findall(r"`(\w+)(?:=(\w+))?`", table[name].cells["Takes"]))
        assert said == {field.name: default_of(field) for field in fields}, name
        assert (f"| `{name}`" in needs_control) == (route.right == "control"), name


def default_of(field):
    return json.dumps(field.default).strip('"') if type(field.default) in (bool, int, str) else ""


def test_each_action_has_its_fields():
    table = {
        tag: row.cells["Fields"]
        for row in rows(REFERENCE, "`type`")
        if "Fields" in row.cells
        for tag in spans_in(row.cells["`type`"])
    }
    assert set(table) == tags(Action)
    for kind in get_args(Action):
        fields = {field.name + "?" * (not field.required) for field in structs.fields(kind)}
        assert set(spans_in(table[kind.__struct_config__.tag])) == fields, kind


def test_events_updates_and_a_sessions_fields_are_those_that_exist():
    assert set(spans_in(re.search(r"(?s)The kinds\sare(.*?)\.", section(REFERENCE, "Events"))[1])) == tags(Event)
    updates = [row.cells["`type`"] for row in rows(REFERENCE, "`type`") if row.section == "The stream"]
    assert set(spans_in(" ".join(updates))) == tags(Update)
    assert {name for row in rows(REFERENCE, "Field") for name in spans_in(row.cells["Field"])} <= set(
        Session.__struct_fields__
    )


def test_every_route_shown_exists():
    paths = {path for page in PAGES for span in spans(page) for path in re.findall(r"(?<!\w)/api/[\w{}/.-]+", span)}
    assert paths == {route.path for route in ROUTES}
