"""What can be taken from an element: its text, an attribute, its pictures."""

from collections.abc import Iterable

from turbohtml import Element

from netrake.read.document import Document, squash
from netrake.read.finds.versions import LAZY, shown_sizes

UNSHOWN = ("script", "style", "template")
_ANY_UNSHOWN = ",".join(UNSHOWN)
_SHOWN_TEXT = ".//text()[not(parent::script or parent::style or ancestor::template)]"

ADDRESS_ATTRIBUTES = {"href", "src", "action", "poster", "cite", "data", "data-href", "data-url", *LAZY}


def text_pieces(element: Element) -> Iterable[str]:
    """The text nodes, without the scripts, styles and templates inside the element."""
    if element.select_one(_ANY_UNSHOWN) is None:
        return element.stripped_strings
    return filter(None, (str(piece).strip() for piece in element.xpath_iter(_SHOWN_TEXT)))


def text_of(element: Element) -> str:
    """The pieces of text, joined by one space."""
    return squash(" ".join(text_pieces(element)))


def attribute_of(element: Element, name: str, document: Document) -> str | None:
    """The attribute's value, made absolute if it is an address."""
    value = element.attr(name) or element.attr(name.lower()) or ""
    if value and name.lower() in ADDRESS_ATTRIBUTES:
        return document.absolute(value)
    return value.strip() or None


def image_address(image: Element, document: Document) -> str | None:
    """The absolute address of an img element's largest size. A picture written into the page as `data:` has none."""
    sizes = shown_sizes(image)
    return document.absolute(sizes[0]) if sizes else None
