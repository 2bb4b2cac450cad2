"""The formats that live in meta tags: Open Graph, Twitter cards, Dublin Core and citation tags."""

import re
from functools import lru_cache

from netrake.read.declared.items import Item, Leaf
from netrake.read.document import Document

# The first group is for prefixes that say only which format it is. Field names go without those.
_PREFIX = re.compile(r"(og:|twitter:|dc[.:]|dcterms[.:]|citation_)|(?:article|product|book|profile|music|video):")
_SOURCES = {"tw": "twitter", "dc": "dublincore", "ci": "citation"}


@lru_cache(maxsize=512)
def source_of(name: str) -> str:
    """The format that a meta tag's lower-case name belongs to."""
    return _SOURCES.get(name[:2], "opengraph") if _PREFIX.match(name) else "html"


def read_tags(document: Document) -> list[Item]:
    """One item for each format, with repeated tags in page order."""
    items: dict[str, Item] = {}
    for name, content, element in document.metas:
        if content and (match := _PREFIX.match(name)):
            source = source_of(name)
            if source not in items:
                items[source] = Item(source, {}, element, [])
            items[source].node.setdefault(name.removeprefix(match[1] or ""), []).append(Leaf(element, "content"))
    return list(items.values())
