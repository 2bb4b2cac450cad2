"""XPath that finds a value by the label beside or above it, so that it holds when rows move or are missing."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple, TypeGuard

from turbohtml import Element, Node, Text

from netrake.read.document import squash
from netrake.read.fields.content import UNSHOWN
from netrake.read.learn.paths import lineage, marks, place, tag_of

# Siblings are counted without the white space and comments between them.
_SOLID = "node()[self::* or self::text()[normalize-space()]]"
_LABEL_TAGS = "th,dt,label,[class*=label i]"


class Labelled(NamedTuple):
    """A way from a label to the node that holds the value."""

    label: str
    plain: bool  # the markup says that it is a label
    path: str
    target: Node
    weight: float


def labelled(node: Node, top: Node) -> Iterator[Labelled]:
    """The ways to this node, or to an ancestor, from the nearest texts before it and from its column's header."""
    line = [node, *lineage(node.parent, top)] if isinstance(node.parent, Element) and node is not top else []
    for distance, text in enumerate(islice(_texts_before(node, top), 3)):
        if _could_label(text.data) and not text.closest("h1,title"):
            for way in _from_label(text, line, top):
                yield way._replace(weight=way.weight - 1.2 * distance)
            if text.data.strip().endswith(":"):
                break
    cell = next((e for e in line if isinstance(e, Element) and e.tag == "td"), None)
    if cell and not isinstance(top, Element):
        yield from _from_header(cell)


def label_test(label: str, whole: bool = True) -> str:
    """A predicate for the label, in any case, singular or plural, with or without its colon."""
    words = label.rstrip(": \xa0：").split()
    pattern = r"\s+".join(re.sub(r"([\\.^$*+?()\[\]{}|])", r"\\\1", word).replace("'", ".") for word in words)
    if re.search(r"[A-Za-z]{3}$", pattern):
        pattern = pattern.removesuffix("s") + "s?"
    ending = r"[\s:：]*$" if whole else ""
    return rf"[matches(., '^\s*{pattern}{ending}', 'i')]"


def _could_label(text: str) -> bool:
    return len(squash(text)) <= 50 and any(map(str.isalpha, text))


def _has_text(node: Node, pattern: str) -> TypeGuard[Text]:
    return isinstance(node, Text) and re.search(pattern, node.data) is not None


def _texts_before(node: Node, top: Node) -> Iterator[Text]:
    for earlier in islice(node.preceding, 200):
        if _has_text(earlier, r"\w"):
            if not any(above is top for above in earlier.ancestors):
                return
            if isinstance(earlier.parent, Element) and earlier.parent.tag not in UNSHOWN:
                yield earlier


def _from_label(text: Text, line: list[Node], top: Node) -> Iterator[Labelled]:
    """Up from the label to the sibling of one of the value's ancestors, then along to that ancestor."""
    assert isinstance(text.parent, Element)
    climb: list[Node] = [text, *lineage(text.parent, top)]
    by_parent = {node.parent: node for node in line}
    height = next((height for height, node in enumerate(climb) if node.parent in by_parent), None)
    if height is None or height > 5:
        return
    start, target = climb[height], by_parent[climb[height].parent]
    label = squash(text.data)
    # The outermost element that holds only the label is named, so that bold or a link inside it may come and go.
    named = max(h for h in range(height + 1) if h == 0 or squash(climb[h].text).rstrip(": ") == label.rstrip(": "))
    holder = climb[named]
    after = next((node.data.strip() for node in islice(text.following, 8) if _has_text(node, r"\S")), "")
    plain = label.endswith((":", "：")) or after.startswith(":") or text.parent.closest(_LABEL_TAGS) is not None
    origin = (
        (tag_of(holder) if isinstance(holder, Element) else "text()") + label_test(label) + "/.." * (height - named)
    )

    between = []
    for sibling in start.next_siblings:
        if sibling is target:
            break
        between.append(sibling)
    elements = sum(isinstance(sibling, Element) for sibling in between)
    solid = elements + sum(isinstance(s, Text) and bool(s.data.strip(" \t\r\n")) for s in between)
    weight = 3.3 + 0.2 * plain - 0.15 * (height - named)
    if isinstance(target, Element) and target.tag in ("td", "dd", "div", "tr", "p", "ul", "li", "table"):
        step = f"*[{elements + 1}][self::{target.tag}]"
    else:
        # In a run of text the value may be a link on one page and bare on the next. It is never the next label.
        step = f"{_SOLID}[{solid + 1}][not(matches(., ':\\s*$'))]"
    for scope, bonus in _scopes(start, top):
        yield Labelled(label, plain, f"{scope}//{origin}/following-sibling::{step}", target, weight + bonus)


def _scopes(start: Node, top: Node) -> Iterator[tuple[str, float]]:
    """The whole page; or, since the same label may also stand in a search form, one part of it."""
    yield "", 0.0
    above = lineage(start.parent, top) if isinstance(start.parent, Element) else []
    for element in islice((element for element in above if any(marks(element))), 3):
        name = "id" if element.attr("id") else "class"
        if re.fullmatch(r"[\w -]+", value := element.attr(name) or ""):
            yield f"//{tag_of(element)}[@{name}='{value}']", -0.2


def _from_header(cell: Element) -> Iterator[Labelled]:
    row, table = cell.parent, cell.closest("table")
    first = table.select_one("tr") if table else None
    if first is None or table is None or first is row or not isinstance(row, Element):
        return
    column = sum(isinstance(node, Element) for node in cell.previous_siblings)
    heads = first.select(":scope > *")
    if column >= len(heads) or len(heads) < 2 or not _could_label(label := squash(heads[column].text)):
        return
    head = heads[column]
    origin = f"(//{tag_of(head)}{label_test(label)})[1]"
    down = place(row) - (row.parent is first.parent)
    path = (
        f"{origin}/ancestor::table[1]/tbody/tr[{place(row)}]"
        f"/*[count(preceding-sibling::*) = count({origin}/preceding-sibling::*)]"
    )
    plain = all(other.tag == "th" for other in heads)
    yield Labelled(label, plain, path, cell, (3.3 if plain else 2.4) - 0.6 * (down > 1))
