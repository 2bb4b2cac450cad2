"""Rows that are bare links, as in a directory of sites or an index of articles.

Such a list is built just like a menu. But it follows the page's heading, and is most of the page.
"""

import re
from collections import defaultdict
from itertools import dropwhile, islice
from statistics import median

from turbohtml import Element, Text

from netrake.read.document import Document
from netrake.read.rows.groups import Group, Outline, size_of
from netrake.read.rows.markup import link_address, shown_text

_FEWEST = 5
_LEAST_SHARE = 0.6  # of the page's text outside its menus
_LONGEST_LABEL = 15  # characters, of a menu's usual entry
_INLINE = frozenset({"b", "strong", "i", "em", "span", "font", "code", "small", "big"})
_OF_LISTS = _INLINE | {"ul", "ol", "li", "dl", "dt", "dd"}
_WORD = re.compile(r"[^\W\d_]")


def read_link_list(document: Document, outline: Outline, best: Group | None) -> list[dict[str, str]]:
    """Nothing if the page is no such list, or if its `best` group reads it better."""
    if best and (best.headers or not any(row.select_one("li a") for row in best.rows[:3])):
        return []
    links = _largest_list(outline)
    if len(links) < _FEWEST or sum(map(size_of, links)) < _LEAST_SHARE * outline.size_outside_menus():
        return []
    # Rows that hold several of the links are the list's sections, and rows with nothing more may include a menu's.
    if best and len(links) < 2 * len(best.rows) and any(map(_has_parts, best.rows)):
        return []
    rows = dict.fromkeys((shown_text(link), link_address(link, document)) for link in links)
    return [{"title": title, "url": url} for title, url in rows if url]


def _has_parts(row: Element) -> bool:
    return len(list(islice(row.stripped_strings, 2))) > 1 or row.select_one("img") is not None


def _largest_list(outline: Outline) -> list[Element]:
    """Of those nearest to the heading, so that a footer which is built alike stays out."""
    heading = outline.body.select_one("main h1") or outline.body.select_one("h1") or outline.body.select_one("h2")
    after = dropwhile(lambda each: heading and each is not heading, outline.body.select("h1,h2,a[href]"))
    lists: dict[int, list[Element]] = defaultdict(list)
    for link in after:
        if link.tag == "a" and outline.is_content(link) and _is_bare(link):
            lists[outline.place_of(link, _OF_LISTS)].append(link)
    links = max(lists.values(), key=lambda each: sum(map(size_of, each)), default=[])
    if heading is None or heading.closest("li"):  # some menus have headings of their own
        return links if links and median(map(size_of, links)) > _LONGEST_LABEL else []
    for around in islice(heading.ancestors, 4) if heading.tag == "h1" else ():
        inside = set(around.select("a[href]"))
        if len(near := [link for link in links if link in inside]) >= _FEWEST:
            return near
    return links


def _is_bare(link: Element) -> bool:
    """Whether it is one piece of text, leads off the page, and stands in no sentence."""
    if (link.attr("href") or "").startswith("#") or link.select_one("div,p,h2,h3,h4") or not size_of(link):
        return False
    whole, beside = link, (link.previous_sibling, link.next_sibling)
    while beside == (None, None) and isinstance(whole.parent, Element) and whole.parent.tag in _INLINE:
        whole = whole.parent
        beside = whole.previous_sibling, whole.next_sibling
    return not any(isinstance(node, Text) and _WORD.search(node.data) for node in beside)
