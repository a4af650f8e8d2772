"""The reference has every setting, default and variable, and each one that any page shows exists."""

import json
import re
import tomllib
from pathlib import Path
from typing import get_args

import msgspec
from msgspec import inspect, structs

from tailtower.config.environment import variables
from tailtower.config.file import parse_config
from tailtower.config.keys import children, is_named, is_table, resolve
from tailtower.config.schema import Config
from tailtower.config.values import kind_of
from tailtower.sources.source import Surroundings
from tailtower.tower.catalog import Catalog
from tests.manual.pages import PAGES, blocks, rows, spans, spans_in
from tests.needs import ROOT

REFERENCE = "docs/configuration.md"
FILES = (".log", ".pem", ".json", ".toml", ".md", ".py")
VARIABLE = re.compile(r"(?<![\w<])[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+(?![\w<*…])")
LOOKUP = re.compile(r"""os\.(?:getenv\(|environ\.get\(|environ\[)"(\w+)"|"(TAILTOWER_[A-Z_]*[A-Z])\"""")
# The system, cc-connect or tailtower itself sets them. A user has no cause to.
NOT_THE_USERS = {
    "CC_SESSION_KEY",
    "LD_LIBRARY_PATH",
    "NODEFAULTCURRENTDIRECTORYINEXEPATH",
    "PATH",
    "PYTHONIOENCODING",
    "SYSTEMROOT",
    "TERM",
    "USERDOMAIN",
    "TAILTOWER_BRIDGE",
    "TAILTOWER_HUD_WITH_SERVE",
}
# Pages name these, and only agents, installers and libraries read them.
FOREIGN = re.compile(
    r"(ANTHROPIC|OPENAI|OLLAMA|MY_AGENT|NPM|UV|PIP|SSH)_|(NO|FORCE)_COLOR|QODER(CN)?_EXPOSE|API_TOKEN|DB_PASSWORD"
)


def schema(hint=Config, key=(), default=None):
    if is_named(hint):
        yield from schema(get_args(hint)[1], (*key, "NAME"))
    elif is_table(hint):
        for field in structs.fields(hint):
            yield from schema(field.type, (*key, field.name), field.default)
    else:
        yield ".".join(key), (hint, default)


def documented():
    return {key: row for row in rows(REFERENCE, "Key") for key in spans_in(row.cells["Key"])}


def values_in(cell):
    try:
        return [tomllib.loads(f"value = {span}")["value"] for span in spans_in(cell)]
    except tomllib.TOMLDecodeError:
        return []


def test_the_reference_lists_the_settings_that_exist():
    assert set(documented()) == set(dict(schema()))


def test_each_default_and_choice_is_the_schemas():
    table = documented()
    for key, (hint, default) in schema():
        said = values_in(cell := table[key].cells["Default"])
        if default is msgspec.NODEFAULT:
            assert cell == "required", key
        elif default in (None, ()):
            assert said in ([], [[]]), key
        else:
            assert said == [list(default) if isinstance(default, tuple) else default], key
        if isinstance(kind := kind_of(hint), inspect.LiteralType) and not key.endswith(".tier"):
            assert set(kind.values) <= set(re.findall(r"[\w-]+", table[key].text)), key


def test_every_key_shown_exists():
    keys = [span for page in PAGES for span in spans(page) if re.fullmatch(r"[a-z]+(\.[\w*]+)+", span)]
    ours = {key for key in keys if key.partition(".")[0] in children(Config) and not key.endswith(FILES)}
    assert len(ours) > 50
    for key in ours:
        resolve(tuple(key.replace("chat.NAME", "chat.slack").split(".")))


def test_every_toml_and_json_block_parses():
    read = 0
    for page in PAGES:
        for language, text in blocks(page):
            if language == "json":
                json.loads(text)
            elif language == "toml" or re.match(r"\[[a-z]", text):
                read += 1
                if "project" not in tomllib.loads(text):
                    parse_config(text, Path(page))
    assert read > 10


def code(*patterns):
    """Without the masking rules, whose examples look like code."""
    paths = (path for pattern in patterns for path in ROOT.glob(pattern) if path.parent.name != "rules")
    return "\n".join(path.read_text("utf-8") for path in paths)


def test_each_variable_that_is_read_is_documented():
    read = {name for names in LOOKUP.findall(code("src/**/*.py")) for name in names if name}
    read |= Catalog(Surroundings.real(), {}).folder_variables()
    assert {"TAILTOWER_CONFIG_DIR", "CODEX_HOME"} < read
    assert read - NOT_THE_USERS - set(spans(REFERENCE)) == set()


def test_every_variable_shown_is_read(monkeypatch):
    shown = {
        name
        for page in PAGES
        for text in (*spans(page), *(text for _, text in blocks(page)))
        for name in VARIABLE.findall(text)
    }
    used = code("src/**/*.py", "scripts/*.py", "install.*", "stress/**/*.py", "tests/release/*.py", "tests/chat/*.py")
    known = set(VARIABLE.findall(used)) | Catalog(Surroundings.real(), {}).folder_variables()
    settings = {name for name in shown - known if name.startswith("TAILTOWER_")}
    for name in settings:
        monkeypatch.setenv(name, "1")
    assert [name for name in sorted(shown - known - set(variables({}).values())) if not FOREIGN.match(name)] == []
