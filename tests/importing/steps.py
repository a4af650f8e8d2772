import json
from pathlib import Path

from tailtower.config.file import load_config
from tailtower.config.folders import config_path, write_private
from tailtower.importing.merge import import_setups
from tailtower.importing.setups import chosen_setups


def bring(source=None, **options):
    """The config afterwards, and the report."""
    report = import_setups(chosen_setups(source and str(source)), **options)
    return load_config(), report


def bring_file(name, content):
    path = Path.home() / name
    path.write_bytes((content if isinstance(content, str) else json.dumps(content)).encode())
    return bring(path)


def write_own(text):
    write_private(config_path(), text.encode())


def said(lines, *words):
    return any(all(word in line for word in words) for line in lines)


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
