"""Guesses from what a page shows, for the keys that it does not declare."""

from netrake.read.document import Document
from netrake.read.values import Value
from netrake.read.visible.byline import Byline
from netrake.read.visible.page import Page, guess
from netrake.read.visible.product import guess_product

_DATES = frozenset(("published", "modified"))
_PRODUCT = frozenset(("price", "currency", "sku", "availability"))


def guess_visible(document: Document, summary: dict[str, Value]) -> dict[str, Value]:
    page = Page(document, summary)
    found = {}
    if "title" not in summary and page.heading:
        found["title"] = guess(page.titles.heading_text, page.heading)
    dates = _DATES.difference(summary)
    if dates or "author" not in summary:
        byline = Byline(page)
        if "author" not in summary and (author := byline.author()):
            found["author"] = author
        if dates:
            found |= byline.dates(dates)
    if wanted := _PRODUCT.difference(summary):
        found |= guess_product(page, wanted)
    return found
