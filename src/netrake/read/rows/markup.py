"""Small facts about markup that finding rows and reading them both need."""

import re
from copy import copy
from functools import lru_cache
from itertools import islice

from turbohtml import Element, Node, Text

from netrake.read.document import Document, squash
from netrake.read.fields.content import text_of
from netrake.read.raised import raised, with_cents

HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
# These begin a row whose other parts are the siblings that follow.
LEADERS = HEADINGS | {"dt"}

DATE = re.compile(
    r"\d:\d\d|\d[-./]\d\d?[-./]\d\d|\d,? (?:19|20)\d\d\b|\d\.? [^\W\d]{3,10}\.?,? (?:19|20)\d\d\b"
    r"|\d ?\w{1,8} ago\b|\d年"
)
_CURRENCY = r"(?:[A-Z]{0,2}[$€£¥₹₽₩₺]|USD|EUR|GBP|CHF|kr\.?|zł|Kč|Rs\.?|円|元)"
PRICE = re.compile(rf"{_CURRENCY} ?\d[\d., ]{{0,14}}(?:[A-Z]{{3}})?|\d[\d., ]{{0,14}}{_CURRENCY}")

# Classes that tell one row's state or stripe from the next one's, and say nothing of what it is.
_STATE = re.compile(
    r"(?:.*[-_])?(?:odd|even|alt|first|last|active|selected|current|sticky|featured|unread|clearfix|clear)(?:row)?"
    r"|(?:is|has|js)-.*|bg|row[-_]?[ab]|",
    re.IGNORECASE,
)
_BREAKS_TEXT = "br,p,div,li,td,th,dd,dt,h1,h2,h3,h4,h5,h6,blockquote,pre,script,style,template"


@lru_cache(maxsize=8192)
def kind_of(classes: str | None) -> str:
    """The class that like elements share: the first that is no state, without numbers or a `--modifier`."""
    for name in (classes or "").split():
        stem = re.sub(r"\d+", "", name[:80]).partition("--")[0]
        if not _STATE.fullmatch(stem):
            return stem
    return ""


def child_elements(element: Node) -> list[Element]:
    """The children that are elements."""
    return [child for child in element.children if isinstance(child, Element)]


def shown_text(element: Element) -> str:
    """The text as it reads: a bold syllable or a raised decimal does not split its word."""
    if element.select_one("*") is None:
        return squash(element.text)
    text = text_of(element) if element.select_one(_BREAKS_TEXT) else squash(element.text)
    if len(text) < 40 and PRICE.search(text) and (price := with_cents(text, element)) != text:
        return price
    if element.select_one("sup") is None:
        return text
    element = copy(element)
    for sup in element.select("sup"):
        sup.replace_with(Text(raised(sup.text)))
    return shown_text(element)


def link_address(link: Element | None, document: Document) -> str | None:
    """Where a link leads, unless it only runs a script, writes a mail or stays in place."""
    href = (link.attr("href") or "").strip() if link else ""
    if not href or href == "#" or href.lower().startswith(("javascript:", "mailto:")):
        return None
    return document.absolute(href)


def trailing(row: Element) -> list[Element]:
    """The few siblings between this row and the next of its kind, such as the dd of a dt."""
    parts: list[Element] = []
    for node in islice(row.next_siblings, 16):
        if isinstance(node, Element):
            if node.tag == row.tag and kind_of(node.attr("class")) == kind_of(row.attr("class")):
                break
            if node.tag in HEADINGS and row.tag in HEADINGS and node.tag < row.tag:
                break
            parts.append(node)
    return parts


def parts_of(row: Element) -> list[Element]:
    """The elements that make up a row."""
    return [row, *trailing(row)] if row.tag in LEADERS else [row]
