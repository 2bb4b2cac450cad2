"""Finding the elements that repeat, and telling a page's listing from its menus and its layout.

Elements belong together when the same tags and classes lead to them from the body, so the cards of a grid are one group
however many lines they are wrapped in. A group scores by its share of the page's text, times how much it looks like
records: many rows, built alike, each with several parts that differ from row to row.
"""

import math
import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from turbohtml import Element

from netrake.read.document import Document
from netrake.read.fields.content import text_pieces
from netrake.read.rows.markup import HEADINGS, PRICE, kind_of, trailing
from netrake.read.rows.tables import headers_of

_CHROME_TAGS = frozenset({"nav", "footer", "aside", "select", "svg", "template", "dialog", "button", "pre", "thead"})
_CHROME_ROLES = frozenset({"navigation", "contentinfo", "banner", "menu", "menubar", "dialog", "complementary"})
_CHROME_CLASS = re.compile(
    r"(?:^|[-_ ])(?:(?:mega|sub|main|drop)?(?:menu|nav)|navbar|navigation|footer|sidebar|breadcrumbs?|pagination|pager"
    r"|dropdown|drawer|modal|cookies?|facets?|filters?|related|similar|recommend\w*|toc|navbox)(?:$|[-_ ])"
)
_NEVER_ROWS = frozenset(
    {"p", "ul", "ol", "tbody", "b", "i", "em", "strong", "label", "code", "blockquote", "th", "dd", "picture", "h1"}
)
# These begin a row whose other parts are the siblings that follow.
LEADERS = HEADINGS | {"dt"}

_SAMPLE = 6  # rows looked at in each group
_GROUPS = 16  # groups looked at on each page
_LEAST_SCORE = 0.12


class Group(NamedTuple):
    """Elements that repeat."""

    rows: list[Element]
    headers: list[str]  # of a table's columns, or empty
    share: float  # of the text outside menus and footers
    score: float


def main_group(document: Document) -> Group | None:
    """The page's listing, if it has one."""
    best = max(find_groups(document), key=lambda group: group.score, default=None)
    return best if best and best.score >= _LEAST_SCORE else None


def find_groups(document: Document) -> Iterator[Group]:
    """The largest groups outside the page's menus, sidebars and footers."""
    body = document.tree.select_one("body")
    if body is None:
        return
    repeated, chrome, doubtful = _repeated(body)
    code = body.select("script,style")
    whole = _size(body) - sum(map(_size, chrome)) - sum(_size(e) for e in code if not e.closest("nav,footer,aside"))
    sized = []
    for path, rows in repeated.items():
        sample = rows[:: math.ceil(len(rows) / _SAMPLE)]
        weight = 0.15 if path in doubtful else 1.0
        size = sum(_size(part) for row in sample for part in _parts(row)) * len(rows) / len(sample)
        sized.append((size * weight * _plenty(len(rows)), weight, rows, sample))
    sized.sort(key=lambda entry: -entry[0])
    for _, weight, rows, sample in sized[:_GROUPS]:
        texts = [[piece for part in _parts(row) for piece in text_pieces(part)] for row in sample]
        size = sum(len(piece) for pieces in texts for piece in pieces) * len(rows) / len(sample)
        share = min(1.0, size / max(whole, 1))
        headers = headers_of(rows[0]) if rows[0].tag == "tr" else []
        likeness = 1.0 if headers else _likeness(sample, texts)
        yield Group(rows, headers, share, weight * math.sqrt(share) * _plenty(len(rows)) * likeness)


def _repeated(body: Element) -> tuple[dict[int, list[Element]], list[Element], set[int]]:
    """The groups by path; the menus and footers; and the paths under a class that suggests one."""
    paths: dict[tuple[int, str, str | Element], int] = {}
    path_of: dict[object, int] = {body: 0}
    members: dict[int, list[Element]] = {}
    chrome: list[Element] = []
    doubtful: set[int] = set()
    for element in body.select(":has(> *), dt"):
        above = path_of.get(element.parent)
        if above is None:
            continue
        tag, classes = element.tag, element.attr("class")
        if tag in _CHROME_TAGS or element.attr("role") in _CHROME_ROLES or (tag == "header" and above == 0):
            chrome.append(element)
            continue
        kind: str | Element = kind_of(classes)
        if tag == "tbody" and element.select_one(":scope > tr:nth-child(3)"):
            kind = element  # two long tables side by side hold different things
        path = paths.get((above, tag, kind))
        if path is None:
            path = paths[above, tag, kind] = len(paths) + 1
            members[path] = []
            if above in doubtful or _names_chrome(classes) or _names_chrome(element.attr("id")):
                doubtful.add(path)
        path_of[element] = path
        members[path].append(element)
    repeated = {path: rows for path, rows in members.items() if len(rows) > 1 and rows[0].tag not in _NEVER_ROWS}
    return repeated, chrome, doubtful


@lru_cache(maxsize=8192)
def _names_chrome(classes: str | None) -> bool:
    # `has-sidebar` and `with-filters` are on the wrapper of the content.
    names = [name for name in (classes or "").lower().split()[:3] if not re.search("has|with|no-|layout|content", name)]
    return bool(_CHROME_CLASS.search(" ".join(names)))


def _parts(row: Element) -> list[Element]:
    return [row, *trailing(row)] if row.tag in LEADERS else [row]


def _size(element: Element) -> int:
    return sum(map(len, element.stripped_strings))


def _plenty(count: int) -> float:
    """Two of a kind may be layout; a dozen are a listing."""
    return 1 - 1.4 / count


def _likeness(sample: list[Element], texts: list[list[str]]) -> float:
    """From 0 to 1, how much these rows look like records."""
    seen = Counter(piece for pieces in texts for piece in set(pieces))
    varying = sorted(sum(seen[piece] < len(sample) for piece in pieces) for pieces in texts)[(len(sample) - 1) // 2]
    if not varying:
        return 0.0
    shapes = [
        {(e.tag, kind_of(e.attr("class"))) for part in _parts(row) for e in islice(part.iter_elements(None, True), 40)}
        for row in sample
    ]
    common = Counter(step for shape in shapes for step in shape)
    usual = {step for step, count in common.items() if count > 0.6 * len(sample)}
    alike = sum(len(shape & usual) / len(shape) for shape in shapes) / len(shapes)
    tags = {tag for tag, _ in usual}
    priced = sum(any(len(p) < 30 and PRICE.search(p) for p in pieces[:40]) for pieces in texts) > len(sample) / 2
    signs = ("a" in tags) + ("img" in tags) / 2 + ("time" in tags) + priced + bool(tags & HEADINGS) / 2
    parts = min(1.0, (varying + ("img" in tags)) / 3)
    return alike * parts * min(1.0, 0.3 + 0.35 * signs + 0.02 * len(usual))
