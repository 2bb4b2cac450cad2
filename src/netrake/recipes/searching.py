"""The first call of a search, and a recipe for an engine of which only the address is known."""

import re

from netrake.errors import UsageError
from netrake.recipes.calls import Call
from netrake.recipes.format import CallRule, Recipe, ResultRule, Step
from netrake.recipes.templates import web_address
from netrake.scope.address import name_of, split

KEYWORD = "{SEARCH_KEYWORD}"


def search_call(recipe: Recipe, words: str, lang: str | None = None, region: str | None = None) -> Call:
    """A search starts at the recipe's first step."""
    if recipe.kind != "engine":
        raise UsageError(f"{recipe.name} is no search engine; `netrake recipe list` shows which are")
    if not words.strip():
        raise UsageError("a search needs at least one word")
    values = {"lang": (lang or "").lower(), "region": (region or "").lower(), "words": " ".join(words.split())}
    return Call(recipe.name, next(iter(recipe.steps)), {name: value for name, value in values.items() if value})


def engine_from_template(template: str, name: str | None = None) -> Recipe:
    """Without a name, it is named after its host."""
    pieces = template.strip().partition("#")[0].replace("%7BSEARCH_KEYWORD%7D", KEYWORD).split(KEYWORD)
    start = web_address(pieces[0])
    if len(pieces) < 2 or start is None or not re.match(r"https?://[^/?]+[/?]", pieces[0], re.IGNORECASE):
        raise UsageError(
            f"an engine's address starts with http:// or https:// and has {KEYWORD} after the host, "
            f"as in https://search.example/?q={KEYWORD}"
        )
    step = Step(
        url="{words}".join(piece.replace("{", "%7B").replace("}", "%7D") for piece in pieces),
        results=[ResultRule(each="guess:results", url="json:url", title="json:title", snippet="json:snippet")],
        next=CallRule(url="guess:next"),
        empty="$later_page",
    )
    name = name or name_of(split(start)[1]).strip("[]").replace(":", "-").strip("-")
    return Recipe(format=1, name=name, kind="engine", general=True, steps={"search": step})
