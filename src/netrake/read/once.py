"""Work that several readers need from one page, done once and dropped with the page."""

from collections.abc import Callable
from typing import TypeVar
from weakref import WeakKeyDictionary

from netrake.read.document import Document

T = TypeVar("T")


def once_a_page(work: Callable[[Document], T]) -> Callable[[Document], T]:
    """The result must not refer to the Document, or neither would ever be freed."""
    known: WeakKeyDictionary[Document, T] = WeakKeyDictionary()

    def result(document: Document) -> T:
        if (found := known.get(document)) is None:
            found = known[document] = work(document)
        return found

    return result
