"""A page cut into passages of text, and the nested boxes that hold them."""

from copy import copy
from typing import NamedTuple

from turbohtml import Element, Text

from netrake.read.document import Document
from netrake.read.text.render import HEADINGS, UNREADABLE, text_nodes
from netrake.read.text.tables import open_layout_tables

HIDDEN = '[hidden], [aria-hidden=true], [style*="display:none"], [style*="display: none"]'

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
    # For each passage:
    boxes: list[int]
    nodes: list[list[Text]]
    # UTF-8, whose length measures content more evenly across scripts than characters or words do.
    texts: list[bytes]
    sizes: list[int]
    linked: list[int]  # how much of the size lies in links


def readable_copy(document: Document) -> Element:
    """A copy of the page's body, less what its markup alone shows not to be main text."""
    root = copy(document.tree.select_one("body") or Element("body"))
    root.remove(f"{UNREADABLE}, {_NEVER_MAIN}")
    open_layout_tables(root)
    return root


def outline(root: Element) -> Outline:
    """Goes up from each piece of text, so that elements with no text in them cost nothing."""
    elements, tags, parents = [root], ["div"], [0]
    boxes, nodes, linked = [], [], []
    # The box that each element met so far lies in, and whether it lies in a link.
    places = {root: (0, False)}
    pieces: list[list[bytes]] = []
    unseen: list[Element] = []
    last = -1
    for node in text_nodes(root):
        text = node.data.strip()
        if not text:
            continue
        element: Element = node.parent  # type: ignore[assignment]  # the root is an element
        while (place := places.get(element)) is None:
            unseen.append(element)
            element = element.parent  # type: ignore[assignment]
        box, in_link = place
        while unseen:
            element = unseen.pop()
            tag = element.tag
            if tag in BOX_TAGS:
                if tags[box] not in _WHOLE_TAGS:
                    parents.append(box)
                    box = len(tags)
                    tags.append(tag)
                    elements.append(element)
            elif tag == "a" and element.attr("href") is not None:
                in_link = True
            places[element] = box, in_link
        piece = text.encode("utf-8", "replace")
        if box != last:
            last = box
            boxes.append(box)
            nodes.append([node])
            pieces.append([piece])
            linked.append(len(piece) if in_link else 0)
        else:
            nodes[-1].append(node)
            pieces[-1].append(piece)
            if in_link:
                linked[-1] += len(piece) + 1
    texts = list(map(b" ".join, pieces))
    return Outline(elements, tags, parents, boxes, nodes, texts, list(map(len, texts)), linked)
