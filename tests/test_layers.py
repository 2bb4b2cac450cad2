"""Imports point one way."""

import ast
from pathlib import Path

import netrake

# Each may import only those before it.
LAYERS = """version errors extras text toml processes reasons settings scope read keywords page reading fetch files
    recipes sources job engine crawling jobs api searching doctor assist mcp ui cli __init__ __main__""".split()
ALLOWED = {("settings", "read")}  # a fields file is a setting's value, and is loaded when it is checked


def imports_of(file):
    for node in ast.walk(ast.parse(file.read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{each.name}" for each in node.names)
        elif isinstance(node, ast.Import):
            yield from (each.name for each in node.names)


def test_no_module_imports_from_a_later_layer():
    package = Path(netrake.__file__).parent
    wrong = []
    for file in package.rglob("*.py"):
        own = file.relative_to(package).parts[0].removesuffix(".py")
        for other in {name.split(".")[1] for name in imports_of(file) if name.startswith("netrake.")}:
            if LAYERS.index(other) > LAYERS.index(own) and (own, other) not in ALLOWED:
                wrong.append(f"{file.relative_to(package)} imports {other}")
    assert wrong == []
