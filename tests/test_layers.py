"""Imports point one way."""

import ast
from importlib import import_module
from pathlib import Path

import pytest

# Each may import only those before it.
LAYERS = """version errors extras text toml processes reasons settings scope read keywords page reading fetch files
    recipes sources job engine crawling jobs api searching doctor assist mcp ui cli __init__ __main__""".split()
ENGINE = """__init__ loop blocking visits cluster shared storing feeding sending opening progress coordinator notes
    steering run stream asking learning replay trying""".split()
ALLOWED = {("settings", "read")}  # a fields file is a setting's value, and is loaded when it is checked


def imports_of(file):
    for node in ast.walk(ast.parse(file.read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{each.name}" for each in node.names)
        elif isinstance(node, ast.Import):
            yield from (each.name for each in node.names)


@pytest.mark.parametrize(("name", "layers"), [("netrake", LAYERS), ("netrake.engine", ENGINE)])
def test_no_module_imports_from_a_later_layer(name, layers):
    package, prefix = Path(import_module(name).__file__).parent, name + "."
    wrong = []
    for file in package.rglob("*.py"):
        own = file.relative_to(package).parts[0].removesuffix(".py")
        for other in {each.removeprefix(prefix).split(".")[0] for each in imports_of(file) if each.startswith(prefix)}:
            if layers.index(other) > layers.index(own) and (own, other) not in ALLOWED:
                wrong.append(f"{file.relative_to(package)} imports {other}")
    assert wrong == []


def test_only_read_imports_the_html_library():
    package = Path(import_module("netrake").__file__).parent
    users = (file for file in package.rglob("*.py") if any(each.startswith("turbohtml") for each in imports_of(file)))
    assert {file.relative_to(package).parts[0] for file in users} == {"read"}
