"""Which step of a recipe an address leads to."""

from urllib.parse import unquote

from netrake.recipes.bounded import TooMuch, pattern
from netrake.recipes.calls import Call
from netrake.recipes.format import Address, Recipe
from netrake.recipes.picks import Answer, Scope
from netrake.recipes.templates import web_address
from netrake.scope.address import name_of, split


def call_for(recipe: Recipe, url: str) -> Call | None:
    found = first_match(recipe, url)
    return found[1] if found else None


def first_match(recipe: Recipe, written: str) -> tuple[Address, Call] | None:
    url = web_address(written)
    if url is None:
        return None
    _, host, rest = split(url)
    name = name_of(host)
    if not any(name == each or name.endswith(f".{each}") for each in recipe.hosts):
        return None
    place = name.removeprefix("www.") + rest.partition("?")[0]
    for address in recipe.addresses:
        # A pattern that starts with a slash is for every host of the recipe.
        subject = place[place.index("/") :] if address.match.startswith("/") else place
        if found := pattern(address.match).fullmatch(subject):
            groups = {key: unquote(value) for key, value in found.groupdict().items() if value}
            scope = Scope(Answer(url), url, groups | {"url": url})
            try:
                if not scope.take(address.values):
                    continue
            except TooMuch:
                continue
            values = {key: value for key, value in sorted(scope.values.items()) if value and key != "url"}
            return address, Call(recipe.name, address.step, values, url="" if recipe.steps[address.step].url else url)
    return None
