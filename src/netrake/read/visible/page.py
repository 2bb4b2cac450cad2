"""What every guess starts from: the heading, the class names and the text beside the heading."""

from collections.abc import Iterable
from itertools import islice

from turbohtml import Element, Node, Text

from netrake.read.classes import classes_of
from netrake.read.document import Document
from netrake.read.regions import Regions
from netrake.read.titles import titles_of
from netrake.read.values import Value
from netrake.read.wording import encodable, place

_UNSEEN = {"script", "style", "noscript", "option", "title", "textarea"}


class Page:
    def __init__(self, document: Document, summary: dict[str, Value]) -> None:
        self.document, self.summary = document, summary
        self.language: str = summary["language"].value if "language" in summary else ""
        self.titles, self.classes = titles_of(document), classes_of(document)
        self.heading = self.titles.heading
        self._regions: Regions | None = None
        self._start: int | None = None

    def is_aside(self, element: Element) -> bool:
        self._regions = self._regions or Regions(self.heading)
        return self._regions.is_aside(element)

    def nearest(self, positions: Iterable[int], limit: int) -> list[tuple[int, Element]]:
        """Elements of the class list with their distance from the heading. What comes before it counts as further."""
        if self._start is None:
            self._start = self._heading_position()
        start = self._start
        distances = sorted((at - start if at >= start else 4 * (start - at), at) for at in positions)
        return [(distance, self.classes.elements[at]) for distance, at in distances[:limit]]

    def _heading_position(self) -> int:
        marked = self.heading and self.heading.closest("[class], h1")
        return self.classes.elements.index(marked) if marked in self.classes.elements else 0

    def texts(self, after: int, before: int = 0) -> tuple[list[Text], list[Text]]:
        """The text nodes among so many nodes after the heading, and before it, the nearest first."""
        if self.heading:
            return _texts(self.heading.following, after), _texts(self.heading.preceding, before)
        body = self.document.tree.select_one("main") or self.document.tree.select_one("body")
        return _texts(body.descendants, after) if body else [], []


def _texts(nodes: Iterable[Node], limit: int) -> list[Text]:
    return [node for node in islice(nodes, limit) if type(node) is Text]


def holder(text: Text) -> Element | None:
    """The element that shows a text, if any does."""
    parent = text.parent
    return parent if isinstance(parent, Element) and parent.tag not in _UNSEEN else None


def guess(value: str, element: Element | None) -> Value:
    return Value(encodable(value), where=place(element))
