"""Names that sites give to what they put around their text."""

import re
from collections.abc import Callable

from netrake.read.text.clues import name_words
from netrake.read.text.outline import Outline

# Training gives these one weight in common on top of their own, so that the rare ones count too.
CLUTTER_WORDS = frozenset(
    """
    ad ads advert advertisement aside breadcrumb breadcrumbs consent cookie cookies copyright disclaimer drawer dropdown
    facet facets filter filters footer gdpr login masthead megamenu menu minicart modal nav navbar navigation
    newsletter offcanvas pager pagination popover popular popup promo recommendations recommended related share sharing
    sidebar signature signup skip social sponsored submenu subscribe toc toolbar tooltip topbar trending unshown upsell
    """.split()
)
# "Cookie" alone could be a recipe.
_NOTICE = re.compile(
    r"cookies?[-_]?(?:alert|banner|bar|bot|consent|law|message|notice|notification|popup|warning)"
    r"|consent[-_]?(?:banner|bar|manager|modal|popup|sdk)",
    re.IGNORECASE,
)


def _is_clutter(tag: str, name: str) -> bool:
    return not CLUTTER_WORDS.isdisjoint(name_words(tag, name))


def clutter_finder(page: Outline) -> Callable[[int], int]:
    """Gives the innermost box named as clutter at or around a box, or 0. It reads only the names it needs, once."""
    known = {0: 0}

    def find(box: int) -> int:
        unknown = []
        while box not in known:
            unknown.append(box)
            box = page.parents[box]
        found = known[box]
        for inner in reversed(unknown):
            found = known[inner] = inner if _is_clutter(page.tags[inner], page.names[inner]) else found
        return found

    return find


def in_clutter(page: Outline) -> list[bool]:
    """For each passage, whether a box around it has one of the words in its name."""
    return _within(page, list(map(_is_clutter, page.tags, page.names)))


def outside_main(page: Outline) -> list[bool]:
    """For each passage, whether the page marks its main part and this lies outside it."""
    root = page.elements[0]
    marked = {root} if root.attr("role") == "main" else set(root.select("main, [role=main]"))
    inside = list(map(marked.__contains__, page.elements)) if marked else []
    if not any(inside):
        return [False] * len(page.boxes)
    for box, parent in enumerate(page.parents):
        if inside[parent]:
            inside[box] = True
    return [not inside[box] for box in page.boxes]


def in_notice(page: Outline) -> list[bool]:
    """For each passage, whether it is part of a cookie notice, whose full sentences look like main text."""
    notices = {name for name in set(page.names) if ("ookie" in name or "onsent" in name) and _NOTICE.search(name)}
    if not notices:
        return [False] * len(page.boxes)
    return _within(page, [name in notices for name in page.names])


def _within(page: Outline, marked: list[bool]) -> list[bool]:
    # A box around the title is the page itself, whatever it is called: `has-sidebar`, `cookie-banner-open`.
    for box, tag in enumerate(page.tags):
        if tag in ("h1", "main"):
            while box:
                marked[box] = False
                box = page.parents[box]
    for box, parent in enumerate(page.parents):
        marked[box] = marked[box] or marked[parent]
    return [marked[box] for box in page.boxes]
