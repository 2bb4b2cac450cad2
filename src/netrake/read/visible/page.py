"""What every guess starts from: the heading, the class names and the text beside the heading."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain, islice
from operator import itemgetter
from typing import NamedTuple

from turbohtml import Element, Node, Text

from netrake.read.classes import classes_of
from netrake.read.document import MOST_TAGS, Document
from netrake.read.regions import Regions
from netrake.read.titles import titles_of
from netrake.read.values import Value
from netrake.read.wording import encodable, place

_UNSEEN = {"script", "style", "noscript", "option", "title", "textarea"}
_NODES_AFTER, _NODES_BEFORE = 120, 24
_BEFORE_COUNTS = 4  # what stands before the heading is more often a menu, so it counts as this much further away

Line = tuple[str, Text]  # a text node, with the start of its text


class ClassWords(NamedTuple):
    """Parts of class names. Every page may use the English ones; the others are not sought on English pages."""

    english: tuple[str, ...]
    other: tuple[str, ...] = ()
    reach: int = MOST_TAGS * _BEFORE_COUNTS  # from this distance on, they are not sought


class Page:
    def __init__(self, document: Document, summary: dict[str, Value]) -> None:
        self.document, self.summary = document, summary
        self.language: str = summary["language"].value if "language" in summary else ""
        self.kind: str = summary["type"].value if "type" in summary else ""
        self.classes, self.heading = classes_of(document), titles_of(document).heading
        self.regions = Regions(self.heading)
        self._nearby: tuple[list[Line], list[Line]] | None = None

    def marked(self, words: ClassWords, limit: int, also: Iterable[Element] = ()) -> list[tuple[int, Element]]:
        """The nearest elements with one of these words in a class name, and their distance from the heading."""
        classes = self.classes
        values = classes.containing(words.english if self.language[:2] == "en" else words.english + words.other)
        placed = {element: classes.position(element) for element in also}
        if values:
            first = max(0, self._start - words.reach // _BEFORE_COUNTS)
            placed |= {classes.elements[at]: at for at in classes.positions(values, first, self._start + words.reach)}
        if not placed:
            return []
        start = self._start
        found = [
            (at - start if at >= start else _BEFORE_COUNTS * (start - at), at, element)
            for element, at in placed.items()
        ]
        found.sort(key=itemgetter(0, 1))
        return [(distance, element) for distance, _, element in found[:limit] if distance < words.reach]

    @cached_property
    def _start(self) -> int:
        box = self.heading and self.heading.closest("[class], h1")
        return self.classes.position(box) if box else 0

    def nearby(self) -> tuple[list[Line], list[Line]]:
        """The lines just after the heading and those just before it, each in page order."""
        if self._nearby is None:
            before = list(_lines(self.heading.preceding, _NODES_BEFORE)) if self.heading else []
            self._nearby = list(self.lines_after(_NODES_AFTER if self.heading else 3 * _NODES_AFTER)), before[::-1]
        return self._nearby

    def nearest_lines(self) -> list[Line]:
        after, before = self.nearby()
        return after[:8] + before[:-3:-1] + after[8:16] + before[-3::-1] + after[16:]

    def lines_after(self, nodes: int) -> Iterator[Line]:
        """The lines among so many nodes from the heading on, or from the start of a page that has none."""
        if self.heading:
            return _lines(chain(islice(self.heading.descendants, 1, None), self.heading.following), nodes)
        body = self.document.tree.select_one("main") or self.document.tree.select_one("body")
        return _lines(body.descendants if body else (), nodes)


def _lines(nodes: Iterable[Node], limit: int) -> Iterator[Line]:
    return ((text[:300], node) for node in islice(nodes, limit) if type(node) is Text and (text := node.data.strip()))


def holder(text: Text) -> Element | None:
    """The element that shows a text, if any does."""
    parent = text.parent
    return parent if isinstance(parent, Element) and parent.tag not in _UNSEEN else None


def guess(value: str, element: Element | None) -> Value:
    return Value(encodable(value), where=place(element))
