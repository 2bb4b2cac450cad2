"""Work that several readers need from one page, done once and dropped with the page."""

from collections.abc import Callable
from typing import TypeVar

from netrake.read.document import Document

T = TypeVar("T")


def once_a_page(work: Callable[[Document], T]) -> Callable[[Document], T]:
    """Keeps the result on the Document, as `functools.cached_property` would."""
    name = f"_once_{work.__name__}"

    def result(document: Document) -> T:
        found: T | None = getattr(document, name, None)
        if found is None:
            found = work(document)
            setattr(document, name, found)
        return found

    return result
