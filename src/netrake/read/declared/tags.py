"""The formats that live in meta tags: Open Graph, Twitter cards, Dublin Core and citation tags."""

import re

from netrake.read.declared.items import Item, Leaf
from netrake.read.document import Document

_PREFIX = re.compile(r"(og|article|product|book|profile|music|video|twitter):|(dc|dcterms)[.:]|(citation)_")
_SOURCES = {"twitter": "twitter", "dc": "dublincore", "dcterms": "dublincore", "citation": "citation"}
_OWN_PREFIXES = {"og", *_SOURCES}  # these say only which format it is, so field names go without them


def source_of(name: str) -> str:
    """The format that a meta tag's lower-case name belongs to."""
    match = _PREFIX.match(name)
    return _SOURCES.get(match[match.lastindex or 0], "opengraph") if match else "html"


def read_tags(document: Document) -> list[Item]:
    """One item for each format, with repeated tags in page order."""
    items: dict[str, Item] = {}
    for name, content, element in document.metas:
        if content and (match := _PREFIX.match(name)):
            prefix = match[match.lastindex or 0]
            source = _SOURCES.get(prefix, "opengraph")
            if source not in items:
                items[source] = Item(source, {}, element, [])
            field = name[match.end() :] if prefix in _OWN_PREFIXES else name
            items[source].node.setdefault(field, []).append(Leaf(element, "content"))
    return list(items.values())
