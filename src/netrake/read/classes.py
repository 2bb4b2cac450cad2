"""A page's class names, gathered once so that many can be looked for at the cost of one walk of the tree."""

from collections.abc import Container, Iterable, Iterator
from functools import cached_property
from itertools import chain, compress, count, islice
from typing import cast

from turbohtml import Element, XPath

from netrake.read.document import Document
from netrake.read.once import once_a_page

_VALUES = XPath("//@class")
_COUNT_BEFORE = XPath("count(preceding::*/@class) + count(ancestor::*/@class)")
_CLOSE_BY = 100  # nodes


class Classes:
    """An element's position is the number of elements with a class attribute that come before it."""

    def __init__(self, document: Document) -> None:
        self._tree = document.tree
        self.values = cast("list[str]", _VALUES(self._tree))
        self.distinct = list(set(self.values))
        self.text = "\0".join(self.distinct).lower()  # the parser lets no NUL into an attribute

    @cached_property
    def elements(self) -> list[Element]:
        """The element of each of the `values`."""
        return self._tree.select("[class]")

    def containing(self, words: Iterable[str]) -> set[str]:
        """The class attributes that hold one of these lower-case words anywhere."""
        found, text = set(), self.text
        for word in words:
            index = start = 0
            while (at := text.find(word, start)) >= 0:
                index += text.count("\0", start, at)
                found.add(self.distinct[index])
                start = at + 1
        return found

    def positions(self, values: Container[str], start: int = 0, end: int | None = None) -> Iterator[int]:
        """Of the elements with one of these class attributes."""
        return compress(count(start), map(values.__contains__, self.values[start:end]))

    def position(self, element: Element) -> int:
        # An element with a class is nearly always close by, and finding it is quicker than counting.
        for node in islice(chain([element], element.descendants, element.following), _CLOSE_BY):
            if type(node) is Element and node.attr("class") is not None:
                return self.elements.index(node)
        return int(cast("float", _COUNT_BEFORE(element)))


classes_of = once_a_page(Classes)
