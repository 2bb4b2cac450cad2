"""`extract` and `learn`: the Python face of reading, for pages that the caller already has."""

import os
import re
from collections.abc import Iterable, Mapping
from typing import Any

from netrake.errors import UsageError
from netrake.page import Page
from netrake.read.document import Document, TooManyTags
from netrake.read.fields import Fields, joined_fields
from netrake.read.links import count_links
from netrake.read.page import Wanted, read_page
from netrake.read.references import is_plain
from netrake.read.tdm import reserved_by, tdm_problem
from netrake.scope.address import parse_typed
from netrake.settings import checked

_ADDRESS = re.compile(r"https?://[^\s<>]++\s*+", re.IGNORECASE)


def extract(
    body: bytes | str,
    url: str | None = None,
    *,
    records: bool = True,
    induce: bool = False,
    markdown: bool = False,
    fields: Fields | Mapping[str, Any] | str | os.PathLike[str] | None = None,
    field: str | Iterable[str] | Mapping[str, str] | None = None,
    respect_tdm: bool = False,
) -> Page:
    """Read one page's HTML. Nothing is fetched; `url` is what relative addresses are resolved against."""
    quick = checked({"field": field})["field"] if field else ()
    wanted = Wanted(records, induce, joined_fields(fields, quick), markdown)
    try:
        document = _document(body, url)
    except TooManyTags as error:
        return Page(False, url, error=error.problem)
    if respect_tdm and (place := reserved_by(False, "", document)):
        return Page(False, url, error=tdm_problem(place))
    return Page(True, url, url, url, **read_page(document, count_links(document), wanted))


def learn(pages: Iterable[bytes | str], want: Mapping[str, str]) -> Fields:
    """Fields that find the wanted values, which one of the pages shows, on all pages like these."""
    from netrake.read.learn import learn_fields

    bodies = [pages] if isinstance(pages, bytes | str) else pages
    try:
        documents = [_document(body, None) for body in bodies]
    except TooManyTags as error:
        raise UsageError(f"Cannot learn from one of the pages: {error}.") from None
    return learn_fields(documents, {name: str(value) for name, value in want.items()})


def _document(body: bytes | str, url: str | None) -> Document:
    if not isinstance(body, bytes | str):
        raise UsageError(f"A page is bytes or str, not {type(body).__name__}. For a file, pass its read_bytes().")
    if isinstance(body, str) and not url and _ADDRESS.fullmatch(body):
        raise UsageError("Pass the page's HTML, not its address. To fetch pages, use netrake.extract_many or crawl.")
    if isinstance(body, str) and not body.isascii():
        body = body.encode(errors="replace").decode()  # a lone surrogate could not be written as JSON
    is_ready = not url or url.startswith("file:") or (url[0] != "/" and is_plain(url))
    try:
        return Document(body, parse_typed(url)[0] if url and not is_ready else url or "")
    except ValueError as error:
        raise UsageError(f"Cannot use the url '{url}': {error}. Give the page's whole address, or none.") from None
