"""Write the tables of docs/sites.md and docs/search.md from the shipped recipes."""

import re
from pathlib import Path

from netrake.recipes.book import shipped_book
from netrake.recipes.format import Recipe

DOCS = Path(__file__).parents[1] / "docs"
PAGES = ("sites.md", "search.md")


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
    if recipe.checked == "reference":
        return "no"
    return recipe.checked + (f"; not {recipe.unchecked}" if recipe.unchecked else "")


def covers(recipe: Recipe) -> str:
    if recipe.kind == "engine":
        return f"the web ({recipe.language})" if recipe.language else "the web" if recipe.general else "part of it"
    return ", ".join(dict.fromkeys(address.what for address in recipe.addresses))


def table(kind: str) -> str:
    rows = [["Recipe", "Service", "Covers", "Needs", "Real answer", "Limits"], ["---"] * 6]
    for each in shipped_book():
        if each.kind == kind:
            service = ", ".join(each.hosts) if kind == "host" else each.title
            rows.append([f"`{each.name}`", service, covers(each), needs(each), checked(each), each.note])
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)


def written(page: str) -> str:
    text = (DOCS / page).read_text("utf-8")
    return re.sub(r"(<!-- recipes: (\w+) -->\n\n)(?:\|.*\n)*", lambda found: found[1] + table(found[2]), text)


if __name__ == "__main__":
    for page in PAGES:
        (DOCS / page).write_text(written(page), "utf-8")
