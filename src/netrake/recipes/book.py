"""The recipes at hand: the shipped ones, the user's, and those named for one job."""

import json
import os
import re
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from netrake.errors import UsageError
from netrake.recipes.calls import Call
from netrake.recipes.config import config_folder
from netrake.recipes.format import Recipe

_SHIPPED = Path(__file__).parent
_HOSTS_LINE = re.compile(rb"^hosts = (\[.*\])", re.MULTILINE)


class Book:
    """A shipped file is parsed only when it is needed: most jobs meet none of their sites."""

    def __init__(self, recipes: Iterable[Recipe] = ()) -> None:
        self._recipes: dict[str, Recipe | Path] = {}
        self._by_host: dict[str, list[str]] = {}
        self.added: dict[str, Recipe] = {}  # those that are not shipped
        for recipe in recipes:
            self.add(recipe)

    def add(self, recipe: Recipe) -> None:
        """It replaces any recipe of its name, and is tried before the others."""
        self.added[recipe.name] = recipe
        self._enter(recipe.name, recipe, recipe.hosts)

    def _enter(self, name: str, recipe: Recipe | Path, hosts: list[str]) -> None:
        self._recipes[name] = recipe
        for host in hosts:
            self._by_host.setdefault(host, []).insert(0, name)

    def __contains__(self, name: str) -> bool:
        return name in self._recipes

    def __getitem__(self, name: str) -> Recipe:
        if name not in self._recipes:
            raise UsageError(f"there is no recipe named {name!r}; `netrake recipe list` shows them all")
        recipe = self._recipes[name]
        if isinstance(recipe, Path):
            from netrake.recipes.loading import read_recipe

            recipe = self._recipes[name] = read_recipe(recipe)
        return recipe

    def __iter__(self) -> Iterator[Recipe]:
        return (self[name] for name in sorted(self._recipes))

    @property
    def engines(self) -> list[Recipe]:
        return [recipe for recipe in self if recipe.kind == "engine"]

    def match(self, url: str, kinds: Collection[str] = ("site", "host")) -> Call | None:
        """The first call for an absolute address, by a recipe of one of these kinds."""
        host = url.partition("://")[2].partition("/")[0].partition(":")[0]
        while host:
            for name in self._by_host.get(host, ()):
                from netrake.recipes.matching import call_for

                if self[name].kind in kinds and (call := call_for(self[name], url)):
                    return call
            host = host.partition(".")[2]
        return None


def shipped_text(name: str) -> str:
    """A shipped recipe's file, to copy and mend."""
    for path in _SHIPPED.glob("*/*.toml"):
        if path.stem == name:
            return path.read_text("utf-8")
    raise UsageError(f"netrake ships no recipe named {name!r}; `netrake recipe list` shows them all")


def shipped_book() -> Book:
    book = Book()
    for path in sorted(_SHIPPED.glob("*/*.toml")):
        line = None if path.parent.name == "engines" else _HOSTS_LINE.search(path.read_bytes())
        book._enter(path.stem, path, json.loads(line[1]) if line else [])
    return book


def load_book(extra: Iterable[str | os.PathLike[str]] = ()) -> Book:
    """`extra` names files and folders. A later recipe replaces an earlier one of its name."""
    from netrake.recipes.own import saved_engines

    book = shipped_book()
    for engine in saved_engines():
        book.add(engine)
    for recipe in recipes_in([*sorted((config_folder() / "recipes").glob("*.toml")), *extra]):
        book.add(recipe)
    return book


def recipes_in(places: Iterable[str | os.PathLike[str]]) -> Iterator[Recipe]:
    """Those in these files and folders."""
    for path in map(Path, places):
        from netrake.recipes.loading import read_recipe

        inside = sorted(path.glob("*.toml")) if path.is_dir() else [path]
        if not inside:
            raise UsageError(f"{path} holds no recipe; a recipe's file name ends in .toml")
        yield from map(read_recipe, inside)
