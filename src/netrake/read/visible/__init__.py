"""Guesses from what a page shows, for the keys that it does not declare."""

import re

from netrake.read.document import Document
from netrake.read.prices import shows_currency
from netrake.read.titles import titles_of
from netrake.read.values import Value
from netrake.read.visible.author import guess_author
from netrake.read.visible.dates import date_in_address, guess_dates
from netrake.read.visible.page import Page, guess
from netrake.read.visible.product import guess_product, is_product

_DATES = frozenset(("published", "modified"))
_PRODUCT = frozenset(("price", "currency", "sku", "availability"))
_SMALL = 4096
_MARKED = '[class], time, [rel], [href*="/aut"]'
# Each branch opens with a plain character, which lets `re` skip quickly to the places worth trying.
_TEXT_CUES = re.compile(
    r"-(?<=\d-)\d|/(?<=\d/)\d|\.(?<=\d\.)\d|p[ao]r\b|P[ao]r\b|b[yY]\b|B[yY]\b|von\b|Von\b|Aut"
    r"|E[A-Z]{2}|S[A-Z]{2}|U[A-Z]{2}|C[A-Z]{2}|:|：|年|년"
)
_YEAR = re.compile(r" (?:19|20)\d\d(?!\d)")


def guess_visible(document: Document, summary: dict[str, Value]) -> dict[str, Value]:
    found = {}
    if "title" not in summary and (titles := titles_of(document)).heading:
        found["title"] = guess(titles.heading_text, titles.heading)
    if document.size > _SMALL or "type" in summary or "price" in summary or _has_cues(document):
        found |= _guess_details(Page(document, summary))
    if "published" not in summary and "published" not in found and (day := date_in_address(document.url)):
        found["published"] = day
    return found


def _has_cues(document: Document) -> bool:
    """On a small page it is quicker to rule everything out at once than to try each guess."""
    body = document.tree.select_one("body")
    if not body:
        return False
    text = body.text
    return bool(_TEXT_CUES.search(text) or _YEAR.search(text) or shows_currency(text) or body.select_one(_MARKED))


def _guess_details(page: Page) -> dict[str, Value]:
    found: dict[str, Value] = {}
    # The names and dates on a product's page are those of its reviews and deliveries.
    if not is_product(page):
        if wanted := _DATES.difference(page.summary):
            found = guess_dates(page, wanted)
        is_dated = bool(found) or wanted != _DATES
        if "author" not in page.summary and (author := guess_author(page, is_dated)):
            found["author"] = author
    if wanted := _PRODUCT.difference(page.summary):
        found |= guess_product(page, wanted)
    return found
