"""One parsed document into the part of a page record that comes from its bytes."""

from typing import Any

from msgspec import Struct

from netrake.read.declared import read_declared
from netrake.read.document import Document
from netrake.read.fields import Fields, read_fields
from netrake.read.meta import read_canonical, read_heading, read_meta
from netrake.read.summary import summarise
from netrake.read.visible import guess_visible


class Wanted(Struct, frozen=True):
    """What to read beyond the default record."""

    records: bool = False
    induce: bool = False
    fields: Fields | None = None
    markdown: bool = False


def read_page(document: Document, links: int, wanted: Wanted) -> dict[str, Any]:
    declared = read_declared(document)
    summary = summarise(document, declared)
    page: dict[str, Any] = {
        "canonical": read_canonical(document),
        "meta": read_meta(document),
        "h1": read_heading(document),
        "summary": summary,
        "visible": guess_visible(document, summary),
        "sources": declared.sources,
        "types": declared.types,
        "links": links,
    }
    if wanted.records:
        page["records"] = declared.records()
    if wanted.induce:
        from netrake.read.rows import induce_rows

        page.setdefault("records", []).extend(induce_rows(document))
    if wanted.fields:
        page["fields"], rows = read_fields(document, wanted.fields)
        if wanted.fields.rows:
            page.setdefault("records", []).extend(rows)
    if wanted.markdown:
        from netrake.read.text import main_markdown

        page["markdown"] = main_markdown(document)
    return page
