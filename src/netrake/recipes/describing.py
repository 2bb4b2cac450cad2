"""A recipe in words, for lists and for someone who has to decide whether to trust it."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, get_args

from netrake.recipes.calls import Secret
from netrake.recipes.format import Kind, Recipe
from netrake.text import counted


def needs(recipe: Recipe) -> str:
    browser = [name for name, step in recipe.steps.items() if step.browser]
    needed = {
        "consent (robots.txt)": recipe.needs.robots,
        "consent (conditions)": recipe.needs.conditions,
        "browser" if len(browser) == len(recipe.steps) else f"browser ({', '.join(browser)})": browser,
        "a look at the page": recipe.needs.user,
    } | {f"{'address' if key.address else 'key'} `{name}`": True for name, key in recipe.keys.items()}
    return ", ".join(name for name, yes in needed.items() if yes) or "nothing"


def checked(recipe: Recipe) -> str:
    if recipe.checked in ("", "reference"):
        return "no"
    return recipe.checked + (f"; not {recipe.unchecked}" if recipe.unchecked else "")


def covers(recipe: Recipe) -> str:
    if recipe.kind == "engine":
        return f"the web ({recipe.language})" if recipe.language else "the web" if recipe.general else "part of it"
    return ", ".join(dict.fromkeys(address.what or address.match for address in recipe.addresses))


def facts_of(recipe: Recipe) -> dict[str, Any]:
    return {
        "name": recipe.name, "kind": recipe.kind, "title": recipe.title, "covers": covers(recipe),
        "needs": needs(recipe).replace("`", ""), "real_answer": checked(recipe), "note": recipe.note,
        "hosts": recipe.hosts, "examples": [address.example for address in recipe.addresses],
    }  # fmt: skip


def listing(recipes: Iterable[Recipe]) -> Iterator[str]:
    facts = map(facts_of, sorted(recipes, key=lambda recipe: (get_args(Kind).index(recipe.kind), recipe.name)))
    rows = [("name", "kind", "needs", "real answer")]
    rows += [(each["name"], each["kind"], each["needs"], each["real_answer"]) for each in facts]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def hosts_asked(recipe: Recipe) -> list[str]:
    """As the steps write them, so a host that comes from a value or a key shows as its template."""
    starts = (re.match(r"(?:https://)?((?:http://)?[^/?]*)", step.url) for step in recipe.steps.values() if step.url)
    return list(dict.fromkeys(start[1] for start in starts if start))


def review(recipe: Recipe, saved: Mapping[str, Secret]) -> Iterator[str]:
    """What a recipe would do with the user's trust. `saved` are the user's keys."""
    yield f"{recipe.name} is a valid {recipe.kind} recipe of {counted(len(recipe.steps), 'step')}."
    if recipe.hosts:
        yield f"  takes addresses on: {', '.join(recipe.hosts)}"
    asked = hosts_asked(recipe)
    rules = [rule for step in recipe.steps.values() for rule in (*step.calls, step.next) if rule]
    if any(not recipe.steps[address.step].url for address in recipe.addresses):
        asked.append("the address that it is given")
    if any(rule.url for rule in rules):
        asked.append("addresses that it picks from answers")
    yield f"  asks: {', '.join(asked)}"
    yield f"  needs: {facts_of(recipe)['needs']}"
    if recipe.needs.conditions:
        yield f"  conditions: {recipe.needs.conditions}"
    for name, key in recipe.keys.items():
        wish = "the address of your server" if key.address else f"for {', '.join(key.hosts)}"
        if name not in saved:
            yield f"  key {name}: {wish}; you have none"
        elif saved[name].hosts:
            yield f"  key {name}: {wish}; it can use yours, at {', '.join(saved[name].hosts)} alone"
        else:
            yield f"  key {name}: {wish}; it can use yours"
    for name, token in recipe.tokens.items():
        yield f"  token {name}: from the step {token.step}, for {', '.join(token.hosts)}"
