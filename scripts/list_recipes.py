"""Write the tables of docs/sites.md and docs/search.md from the shipped recipes."""

import re
from pathlib import Path

from netrake.recipes.book import shipped_book
from netrake.recipes.describing import checked, covers, needs

DOCS = Path(__file__).parents[1] / "docs"
PAGES = ("sites.md", "search.md")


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
