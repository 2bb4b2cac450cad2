"""The page record, and the reading of a document into it."""

from typing import Any

from netrake.read.document import Document
from netrake.read.meta import read_canonical, read_heading, read_meta


def read_page(document: Document, links: int) -> dict[str, Any]:
    """The part of a page record that comes from the page's own bytes."""
    return {
        "canonical": read_canonical(document),
        "meta": read_meta(document),
        "h1": read_heading(document),
        "links": links,
    }
