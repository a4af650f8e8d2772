"""Run by the standalone program: imports all that tailtower's source imports, and prints what is missing."""

import ast
import importlib
import sys
from pathlib import Path

import tailtower

OTHER_SYSTEMS = ("jeepney", "backports", "compression")
root, names = Path(tailtower.__file__).parent, set()
for path in root.rglob("*.py"):
    names.add(".".join(path.relative_to(root.parent).with_suffix("").parts).removesuffix(".__init__"))
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            names.update(alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            names.add(node.module)
for name in sorted(names):
    top = name.partition(".")[0]
    if top not in sys.stdlib_module_names and top not in (*OTHER_SYSTEMS, "_typeshed"):
        try:
            importlib.import_module(name)
        except ImportError as error:
            print(f"{name}: {error}")
print(f"{len(names)} modules")
