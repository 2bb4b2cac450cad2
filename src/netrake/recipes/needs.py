"""What a recipe needs from the user before it runs, in words that name the way out."""

import difflib
from collections.abc import Collection, Mapping

from netrake.errors import NeedsYou, UsageError
from netrake.recipes.book import Book
from netrake.recipes.calls import Secret
from netrake.recipes.format import Recipe
from netrake.recipes.keys import variable_of
from netrake.scope.address import name_of, split
from netrake.text import printable


def is_accepted(recipe: Recipe, accepted: Collection[str]) -> bool:
    """By its name or, for the user's own engine, by its host."""
    hosts = [split(recipe.own + "/")[1]] if recipe.own else []
    return not {recipe.name, *hosts, *map(name_of, hosts)}.isdisjoint(map(str.lower, accepted))


def check_accepted(book: Book, accepted: Collection[str]) -> None:
    """Raises UsageError for a consent that would cover nothing."""
    for name in map(str.lower, accepted):
        if name not in book and not any(is_accepted(recipe, [name]) for recipe in book.added.values()):
            close = difflib.get_close_matches(name, [recipe.name for recipe in book], 1)
            fix = f"Did you mean {close[0]}?" if close else "`netrake recipe list` shows them all."
            raise UsageError(f"--accept takes the name of a recipe or engine, and there is none named {name!r}. {fix}")


def missing_consent(recipe: Recipe, accepted: Collection[str]) -> str | None:
    if not recipe.needs.consent or is_accepted(recipe, accepted):
        return None
    said = ["closes this route in its robots.txt"] * recipe.needs.robots
    said += [f"states conditions: {recipe.needs.conditions}"] * bool(recipe.needs.conditions)
    return printable(f"{recipe.title or recipe.name} {', and '.join(said)}. To go on, give --accept {recipe.name}")


def require_consent(recipe: Recipe, accepted: Collection[str]) -> None:
    if said := missing_consent(recipe, accepted):
        raise NeedsYou(said)


def missing_key(recipe: Recipe, name: str, secrets: Mapping[str, Secret]) -> str | None:
    if name in secrets:
        return None
    return printable(
        f"{recipe.title or recipe.name} needs {recipe.keys[name].get}. "
        f"Save it with `netrake recipe key {name}`, or set {variable_of(name)}"
    )
