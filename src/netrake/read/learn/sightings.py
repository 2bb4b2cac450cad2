"""Where a page shows a wanted value. Case and spacing are ignored, since styles change both."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from turbohtml import Element, Node, Text

from netrake.read.document import Document, squash
from netrake.read.fields.content import ADDRESS_ATTRIBUTES, UNSHOWN, attribute_of

_MOST = 24  # sightings on one page
_PLAIN = str.maketrans("‘’“”–—", "''\"\"--")


class Sighting(NamedTuple):
    """A value in an element's text, in one of its text nodes, or in an attribute."""

    element: Element
    node: Text | None = None  # when the value lies in one text node
    attribute: str = ""
    whole: bool = True  # or only a part of that text

    @property
    def weight(self) -> float:
        """How likely it is that the user meant this place."""
        weight = (0.0 if self.whole else -1.2) - (0.8 if self.attribute else 0.0)
        if self.element.closest("nav,footer,aside,select,[hidden]"):
            weight -= 1.5
        if self.element.closest("li:nth-child(n+4) > a, li:nth-last-child(n+3) > a"):
            weight -= 0.6  # one of a row of links, as in a menu of brands
        return weight + (0.4 if self.element.closest("h1") else 0.0)


def folded(text: str) -> str:
    """The form in which texts are compared."""
    return "".join(text.lower().split()).translate(_PLAIN)


def locate(value: str, text: str) -> tuple[int, int] | None:
    """Where the value stands in the text, as whole words and whole numbers."""
    wanted = folded(value)
    places = [index for index, letter in enumerate(text) for _ in letter.lower() if not letter.isspace()]
    haystack = folded(text)
    found = haystack.find(wanted)
    while found >= 0:
        start, end = places[found], places[found + len(wanted) - 1] + 1
        if not _joined(text, start) and not _joined(text, end):
            return start, end
        found = haystack.find(wanted, found + len(wanted))
    return None


def text_nodes(within: Node) -> Iterator[tuple[Text, Element]]:
    """Each text node that shows something, with its parent."""
    for node in within.descendants:
        if isinstance(node, Text) and node.data.strip():
            parent = node.parent
            if isinstance(parent, Element) and parent.tag not in UNSHOWN:
                yield node, parent


def sightings_of(value: str, document: Document) -> list[Sighting]:
    """The likeliest places of the value on this page."""
    found = [*_in_text(value, document), *_in_attributes(value, document)]
    found.sort(key=lambda sighting: not sighting.whole)
    return sorted(found[: 20 * _MOST], key=lambda sighting: -sighting.weight)[:_MOST]


def closest_text(value: str, documents: list[Document]) -> str | None:
    """The text on these pages that is most like the value."""
    from difflib import get_close_matches

    texts = {squash(node.data)[:200] for document in documents for node, _ in text_nodes(document.tree)}
    return next(iter(get_close_matches(value[:200], texts, n=1, cutoff=0)), None)


def _joined(text: str, index: int) -> bool:
    """Whether a cut here would split a word or a number."""
    before, after = text[max(0, index - 2) : index], text[index : index + 2]
    return bool(re.search(r"[^\W\d_]\0[a-zà-ž]|[A-Z]\0[A-Z]|\d\0[.,]?\d|\d[.,]\0\d", f"{before}\0{after}"))


def _in_text(value: str, document: Document) -> Iterator[Sighting]:
    """Searches the page's text as one string, so a value may run across elements."""
    wanted = folded(value)
    nodes = list(text_nodes(document.tree))
    pieces = [folded(node.data) for node, _ in nodes]
    text = "".join(pieces)
    first = offset = 0  # the node in which the search stands, and where that node begins
    found = text.find(wanted)
    while found >= 0:
        while offset + len(pieces[first]) <= found:
            offset += len(pieces[first])
            first += 1
        last, end = first, offset + len(pieces[first])
        while end < found + len(wanted):
            last += 1
            end += len(pieces[last])
        whole = found == offset and end == found + len(wanted)
        if whole or locate(value, " ".join(node.data for node, _ in nodes[first : last + 1])):
            node, parent = nodes[first]
            yield Sighting(parent, node, "", whole) if first == last else _spanning(parent, nodes[last][1], wanted)
        found = text.find(wanted, end)


def _spanning(first: Element, last: Element, wanted: str) -> Sighting:
    above = {first, *first.ancestors}
    common = next(e for e in (last, *last.ancestors) if e in above and isinstance(e, Element))
    return Sighting(common, whole=folded(common.text) == wanted)


def _in_attributes(value: str, document: Document) -> Iterator[Sighting]:
    wanted = folded(value)
    for element in document.tree.iter_elements():
        for name in element.attrs:
            if name == "style" or name.startswith("on"):
                continue
            text = attribute_of(element, name, document) or ""
            if folded(text) == wanted or (name in ADDRESS_ATTRIBUTES and element.attr(name) == value):
                yield Sighting(element, attribute=name)
            elif len(text) < 300 and wanted in folded(text) and locate(value, text):
                yield Sighting(element, attribute=name, whole=False)
