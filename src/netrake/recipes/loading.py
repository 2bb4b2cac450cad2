"""A recipe's file becomes a checked Recipe."""

import difflib
import re
from pathlib import Path
from typing import Any, get_args

import msgspec

from netrake import toml
from netrake.errors import UsageError
from netrake.recipes import format as tables
from netrake.recipes.checking import Fault, check
from netrake.recipes.format import SIGNS, Recipe, Step
from netrake.text import printable

LARGEST = 100_000


def read_recipe(path: Path) -> Recipe:
    try:
        text = toml.read_text(path, LARGEST)
    except (OSError, ValueError) as error:
        raise UsageError(f"the recipe {path} cannot be read: {getattr(error, 'strerror', error)}") from None
    return parse_recipe(text, str(path))


def parse_recipe(text: str, source: str = "the recipe") -> Recipe:
    try:
        table = msgspec.to_builtins(toml.parse(text))  # dates become text
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{source} is {error}") from None
    try:
        if table.get("format") != 1:
            raise Fault("format", "this netrake reads `format = 1`; start the file with that, or upgrade netrake")
        shared = _with_text(table.pop("every_step", {}))
        _convert(shared, Step, "every_step")
        if isinstance(table.get("steps"), dict):
            for name, step in table["steps"].items():
                _convert(_with_text(step), Step, f"steps.{name}")
                table["steps"][name] = _merged(shared, step)
        recipe: Recipe = _convert(table, Recipe, "")
        check(recipe)
    except RecursionError:
        raise UsageError(f"{source} is nested too deeply") from None
    except Fault as fault:
        raise UsageError(printable(f"{source}: {fault}")) from None
    return recipe


def _with_text(step: Any) -> Any:
    """People write `count = 20` and `safe = true` where a request holds only text."""
    for key in ("query", "headers", "form"):
        if isinstance(step, dict) and isinstance(table := step.get(key), dict):
            table |= {name: str(value).lower() for name, value in table.items() if isinstance(value, int | float)}
    return step


def _merged(shared: dict[str, Any], step: dict[str, Any]) -> dict[str, Any]:
    merged = shared | step
    for key in shared.keys() & step.keys():
        if key in (*SIGNS, "empty"):
            merged[key] = [chain for pick in (step[key], shared[key]) for chain in tables.chains_of(pick)]
        elif key in ("query", "headers", "form", "json"):
            merged[key] = shared[key] | step[key]
    return merged


def _convert(table: Any, kind: type, where: str) -> Any:
    try:
        return msgspec.convert(table, kind)
    except msgspec.ValidationError as error:
        said, _, place = str(error).partition(" - at `$")
        place = re.sub(r"\[(\d+)\]", lambda found: f"[{int(found[1]) + 1}]", place.rstrip("`"))
        raise Fault((where + place).strip(".") or "top level", _plainly(said)) from None


def _plainly(said: str) -> str:
    if unknown := re.fullmatch(r"Object contains unknown field `(.*)`", said):
        kinds = (kind for kind in vars(tables).values() if isinstance(kind, type) and issubclass(kind, tables.Table))
        known = {name for kind in kinds for name in kind.__struct_fields__}
        close = difflib.get_close_matches(unknown[1], known - {unknown[1]}, 1)
        fix = f"did you mean `{close[0]}`?" if close and unknown[1] not in known else "docs/recipes.md lists the keys"
        return f"the key `{unknown[1]}` has no meaning here; {fix}"
    if said == "Expected `array`, got `object`":
        return "this is a list of tables; write its heading in double brackets, [[like.this]]"
    if said == "Expected `array`, got `str`":
        return 'this is a list; write it as ["like this"]'
    if value := re.fullmatch(r"Invalid enum value (.*)", said):
        kinds_of = (", ".join(get_args(each)) for each in (tables.Kind, tables.FileKind))
        return "{} is no kind; a recipe is one of {}, and a file one of {}".format(value[1], *kinds_of)
    if missing := re.fullmatch(r"Object missing required field (`.*`)", said):
        return f"add the key {missing[1]}"
    return f"{said.replace('`object', '`table').replace('`str', '`text')}; docs/recipes.md gives each key's values"
