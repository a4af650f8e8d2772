"""The command `config`."""

import json as jsonlib
import sys
from typing import Annotated, Any

from cyclopts import App, Parameter

from tailtower.config.environment import variables
from tailtower.config.file import load_config
from tailtower.config.folders import config_path
from tailtower.config.keys import ConfigError, Key, dotted, is_table, resolve, settings, table_for
from tailtower.config.secrets import masked

Flag = Annotated[bool, Parameter(negative=())]

app = App(name="config", help="Show and change settings.")


@app.command
def get(key: str, /) -> None:
    """Print the value in force. Secrets are masked.

    Parameters
    ----------
    key
        A setting, such as server.port, or a table.
    """
    from tailtower.config.edit import parse_key

    wanted, hint = resolve(parse_key(key))
    found = {key: value for key, value in _shown().items() if key[: len(wanted)] == wanted and value is not None}
    if not found:
        raise ConfigError(f"{dotted(wanted)} is not set")
    if is_table(hint):
        _print_settings(found)
    else:
        print(found[wanted] if isinstance(found[wanted], str) else _as_toml(found[wanted]))


@app.command(name="set")
def set_(key: str, value: Annotated[str, Parameter(allow_leading_hyphen=True)], /) -> None:
    """Change a setting in the file.

    Parameters
    ----------
    key
        A setting, such as server.port.
    value
        Text needs no quotes. A list or a table is written as in TOML.
    """
    from tailtower.config.edit import parse_key, set_value

    parts = parse_key(key)
    _report(set_value(parts, value))
    if variable := variables({}).get(resolve(parts)[0]):
        print(f"Saved, but the variable {variable} overrides it.", file=sys.stderr)


@app.command
def remove(key: str, /) -> None:
    """Take a setting or a table out of the file, so that its default applies.

    Parameters
    ----------
    key
        A setting or a table. It may be a misspelt one.
    """
    from tailtower.config.edit import parse_key, remove_value

    _report(remove_value(parse_key(key)))


@app.command(name="list")
def list_(*, json: Flag = False) -> None:
    """Print every setting in force, defaults and variables included. Secrets are masked.

    Parameters
    ----------
    json
        Print nested JSON objects.
    """
    if not json:
        _print_settings(_shown())
        return
    tree: dict[str, Any] = {}
    for key, value in _shown().items():
        table_for(key, tree)[key[-1]] = value
    print(jsonlib.dumps(tree, indent=2))


@app.command
def path() -> None:
    """Print where the config file is, or would be."""
    print(config_path())


@app.command(name="import")
def import_(source: str | None = None, /, *, dry_run: Flag = False) -> None:
    """Bring over the set-up of agenttail or agent-connect. Your own values win, and their files are not changed.

    Parameters
    ----------
    source
        agenttail, agent-connect, or a folder or file of either. Without it, both are looked for.
    dry_run
        Print the report, and write nothing.
    """
    from tailtower.importing.merge import import_setups
    from tailtower.importing.setups import chosen_setups

    report = import_setups(chosen_setups(source), dry_run=dry_run)
    print(report.text())
    if report.unreadable and report.found_nothing:
        raise ConfigError(report.unreadable[0])


def _shown() -> dict[Key, Any]:
    return {key: masked(hint, value) for key, hint, value in settings(load_config())}


def _as_toml(value: Any) -> str:
    return jsonlib.dumps(value, ensure_ascii=False)


def _print_settings(values: dict[Key, Any]) -> None:
    for key, value in values.items():
        print(f"# {dotted(key)} is not set" if value is None else f"{dotted(key)} = {_as_toml(value)}")


def _report(remaining: str | None) -> None:
    if remaining:
        print(f"Saved. Still to mend: {remaining}", file=sys.stderr)
