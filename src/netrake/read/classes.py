"""A page's class names, gathered once so that many can be looked for at the cost of one walk of the tree."""

from collections.abc import Container, Iterable
from itertools import compress, count

from netrake.read.document import Document, attribute_of_each
from netrake.read.once import once_a_page


class Classes:
    def __init__(self, document: Document) -> None:
        self.elements = document.tree.select("[class], h1, time")  # the last two, so that they have a position
        self.values = attribute_of_each(self.elements, "class")
        self.distinct = list(set(self.values))
        self.text = "\0".join(self.distinct).lower()  # the parser lets no NUL into an attribute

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

    def positions(self, values: Container[str]) -> list[int]:
        """Where in `elements` those with one of these class attributes are."""
        return list(compress(count(), map(values.__contains__, self.values))) if values else []


classes_of = once_a_page(Classes)
