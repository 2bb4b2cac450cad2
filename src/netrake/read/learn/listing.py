"""Telling whether the example values are one row of a listing, and naming its rows."""

from turbohtml import Element

from netrake.read.document import Document
from netrake.read.learn.paths import counted_step, lineage, marks, tag_of
from netrake.read.learn.sightings import Sighting, text_nodes
from netrake.read.rows.groups import Group, Outline


def listing_of(
    document: Document, seen: dict[str, list[Sighting]], documents: list[Document]
) -> tuple[Element, list[Element]] | None:
    """The row that shows every value, and all the rows of its listing."""
    # Values that the page has in its own heading or title describe the page, wherever else they are.
    if any(s.whole and s.element.closest("h1,title") for sightings in seen.values() for s in sightings):
        return None
    places = [_likeliest(sightings) for sightings in seen.values()]
    for group in Outline(document).groups():
        if not _is_listing(group, alone=len(seen) == 1) or _is_labelled(group, document, documents):
            continue
        members = set(group.rows)
        holders = [[_row_of(sighting.element, members) for sighting in sightings] for sightings in places]
        if all(None in rows for rows in holders):
            continue  # the page shows all of them outside these rows too
        for row in holders[0]:
            if row is not None and all(row in rows for rows in holders):
                return row, group.rows
    return None


def rows_selector(document: Document, rows: list[Element]) -> str:
    """The simplest CSS selector that finds these rows and the fewest other things."""
    line = lineage(rows[len(rows) // 2], document.tree)[:40]
    own = [*marks(line[0]), tag_of(line[0])]
    if line[0].tag == "tr":
        own.append("tr:has(> td)")
    selectors = list(own)
    for depth, above in enumerate(line[1:], 1):
        between = [tag_of(element) for element in reversed(line[1:depth])]
        selectors += [" > ".join([anchor, *between, mark]) for anchor in [*marks(above), tag_of(above)] for mark in own]
    selectors += [" > ".join([*map(counted_step, reversed(line[1:])), mark]) for mark in own]
    wanted = set(rows)

    def cost(selector: str) -> tuple[int, bool]:
        return len(wanted.symmetric_difference(document.tree.select(selector))), selector.isalnum()

    return min(selectors, key=cost)


def _likeliest(sightings: list[Sighting]) -> list[Sighting]:
    return [sighting for sighting in sightings if sighting.weight > sightings[0].weight - 0.7]


def _row_of(element: Element, rows: set[Element]) -> Element | None:
    return next((e for e in (element, *element.ancestors) if isinstance(e, Element) and e in rows), None)


def _is_listing(group: Group, alone: bool) -> bool:
    """Several values in one row speak for themselves. One value is a row's only if the rows are the page's point."""
    if not alone:
        return group.score > 0.2
    return group.score > 0.45 and group.share > 0.5 and len(group.rows) > 3


def _is_labelled(group: Group, document: Document, documents: list[Document]) -> bool:
    """Whether the rows are the properties of one thing: each begins with a label, which the other pages have too."""
    rows = group.rows[:20]
    firsts = {next(row.stripped_strings, "") for row in rows}
    if len(firsts) < len(rows) / 2 or group.headers:
        return False
    if sum(first.endswith(":") for first in firsts) > len(firsts) / 2:
        return True
    if all(len(list(text_nodes(row))) <= 2 and not row.select_one("a,img") and row.select_one("th,dt") for row in rows):
        return True
    others = ({*other.tree.stripped_strings} for other in documents if other.tree.text != document.tree.text)
    worded = {first for first in firsts if any(map(str.isalpha, first))}
    return any(len(worded & texts) > len(firsts) / 2 for texts in others)
