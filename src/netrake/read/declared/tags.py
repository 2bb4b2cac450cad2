"""The formats that live in meta tags: Open Graph, Twitter cards, Dublin Core and citation tags."""

import re
from collections.abc import Callable
from functools import lru_cache

from turbohtml import Element

from netrake.read.document import Document
from netrake.read.values import Record, Value

# The first group is for prefixes that say only which format it is. Field names go without those.
_PREFIX = re.compile(r"(og:|twitter:|dc[.:]|dcterms[.:]|citation_)|(?:article|product|book|profile|music|video):")
_SOURCES = {"tw": "twitter", "dc": "dublincore", "ci": "citation"}


@lru_cache(maxsize=512)
def _source_and_key(name: str) -> tuple[str, str]:
    match = _PREFIX.match(name)
    return (_SOURCES.get(name[:2], "opengraph"), name.removeprefix(match[1] or "")) if match else ("html", name)


def source_of(name: str) -> str:
    """The format that a meta tag's lower-case name belongs to."""
    return _source_and_key(name)[0]


def tag_sources(document: Document) -> list[str]:
    sources = {_source_and_key(name)[0]: None for name, content, _ in document.metas if content}
    return [source for source in sources if source != "html"]


def tag_records(document: Document, place: Callable[[Element], str]) -> list[Record]:
    """One record for each format. A repeated tag gives a list, in page order."""
    formats: dict[str, dict[str, Value]] = {}
    for name, content, element in document.metas:
        source, key = _source_and_key(name)
        if not content or source == "html":
            continue
        fields = formats.setdefault(source, {})
        if (first := fields.get(key)) is None:
            fields[key] = Value(content, source, "", place(element))
        elif type(first.value) is list:
            first.value.append(content)
        else:
            first.value = [first.value, content]
    return [Record(source, fields) for source, fields in formats.items()]
