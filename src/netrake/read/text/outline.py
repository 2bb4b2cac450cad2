"""A page cut into passages of text, and the nested boxes that hold them."""

from copy import copy
from itertools import compress, pairwise, repeat
from operator import attrgetter
from typing import NamedTuple

from turbohtml import Element, Text

from netrake.read.document import Document, attribute_of_each
from netrake.read.text.render import HEADINGS, UNREADABLE, text_nodes
from netrake.read.text.tables import open_layout_tables

_HIDDEN = '[hidden], [aria-hidden=true], [style*="display:none"], [style*="display: none"]'
_PERMALINKS = ':is(h1, h2, h3, h4, h5, h6) > a[href^="#"]'

_NEVER_MAIN = "nav, footer, dialog, [role=navigation], [role=dialog], select, textarea, iframe, video, audio, canvas"
BOX_TAGS = HEADINGS | {
    *("article", "aside", "center", "div", "fieldset", "figure", "form", "header", "main", "noscript", "section"),
    *("address", "blockquote", "details", "dl", "figcaption", "ol", "p", "pre", "table", "ul", "button", "label"),
}
# Kept or dropped whole: a table or a program with holes in it would mislead.
_WHOLE_TAGS = ("pre", "table")


class Outline(NamedTuple):
    """Boxes and passages are numbered, and each fact about them is a list, which is quicker than objects.

    A box is a block element with text somewhere in it. Box 0 is the root, and each comes after its parent.
    A passage is a run of text that stays within one box. They are in reading order.
    """

    # For each box:
    elements: list[Element]
    tags: list[str]
    parents: list[int]
    names: list[str]  # its classes or else its id, after the word "unshown" if it is hidden
    # For each passage:
    boxes: list[int]
    spans: list[tuple[int, int]]  # its part of `nodes`
    # UTF-8, whose length measures content more evenly across scripts than characters or words do.
    texts: list[bytes]
    sizes: list[int]
    linked: list[int]  # how much of the size lies in links
    # Every text node that is not blank:
    nodes: list[Text]


def readable_copy(document: Document) -> Element:
    """A copy of the page's body, less what its markup alone shows not to be main text."""
    root = copy(document.tree.select_one("body") or Element("body"))
    root.remove(f"{UNREADABLE}, {_NEVER_MAIN}")
    open_layout_tables(root)
    return root


def outline(root: Element) -> Outline:
    """Goes up from each piece of text, so that elements with no text in them cost nothing."""
    # The body's classes describe the whole page, so they set no part of it apart.
    elements, tags, parents, names = [root], ["div"], [0], [""]
    boxes, starts, linked = [], [], []
    nodes, pieces = _pieces(root)
    hidden = set(root.select(_HIDDEN))
    # An id that a heading links to is made of the heading's words, as in `related-options`, and names no role.
    titled = {href[1:] for href in attribute_of_each(root.select(_PERMALINKS), "href")}
    # The box that each element met so far lies in; its complement, which is negative, if that is within a link.
    places = {root: 0}
    unseen: list[Element] = []
    last = -1
    for number, node in enumerate(nodes):
        element: Element = node.parent  # type: ignore[assignment]  # the root is an element
        while (place := places.get(element)) is None:
            unseen.append(element)
            element = element.parent  # type: ignore[assignment]
        box = place if place >= 0 else ~place
        while unseen:
            element = unseen.pop()
            tag = element.tag
            if tag in BOX_TAGS:
                if tags[box] not in _WHOLE_TAGS:
                    parents.append(box)
                    box = len(tags)
                    place = box if place >= 0 else ~box
                    tags.append(tag)
                    elements.append(element)
                    if not (name := element.attr("class")):
                        name = element.attr("id")
                        name = name if name and name not in titled else ""
                    names.append("unshown " + name if element in hidden else name)
            elif tag == "a" and element.attr("href") is not None:
                place = ~box
            places[element] = place
        if box != last:
            last = box
            boxes.append(box)
            starts.append(number)
            linked.append(0)
        if place < 0:
            linked[-1] += len(pieces[number])
    spans = list(pairwise([*starts, len(nodes)]))
    texts = [b" ".join(pieces[start:end]) for start, end in spans]
    return Outline(elements, tags, parents, names, boxes, spans, texts, list(map(len, texts)), linked, nodes)


def _pieces(root: Element) -> tuple[list[Text], list[bytes]]:
    """The text nodes that are not blank, and their texts. Most are blank, so no Python runs for each."""
    nodes = list(text_nodes(root))
    texts = list(map(str.strip, map(attrgetter("data"), nodes)))
    return list(compress(nodes, texts)), list(map(str.encode, filter(None, texts), repeat("utf-8"), repeat("replace")))
