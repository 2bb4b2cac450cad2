"""What a page makes a browser load, as further links for a check of them."""

from collections.abc import Iterator

from turbohtml import Element

from netrake.read.document import Document, squash
from netrake.read.finds.css import css_references
from netrake.read.finds.sighting import absolute
from netrake.read.finds.srcset import parse_srcset
from netrake.read.finds.versions import LAZY, is_fetched
from netrake.read.links import LONGEST_TEXT, Links

EMBEDDED_REL = "embedded:"  # followed by the element's name

_ATTRIBUTES = {
    "img": ("src", *LAZY),
    "source": ("src", "data-src"),
    "script": ("src",),
    "link": ("href",),
    "video": ("src", "poster"),
    "audio": ("src",),
    "track": ("src",),
    "embed": ("src",),
    "object": ("data",),
    "input": ("src",),
    "image": ("href", "xlink:href"),
}
_SIZES = ("srcset", "data-srcset", "imagesrcset")
_LOADED_LINKS = frozenset(("stylesheet", "icon", "apple-touch-icon", "manifest", "preload", "modulepreload"))
_LOADING = ",".join([*_ATTRIBUTES, "style", "[style*='(']"])


def with_embedded(links: Links, document: Document) -> Links:
    """The page's links, and after them each address that it embeds, once."""
    found: dict[str, Element] = {}
    for element in document.tree.select(_LOADING):
        for reference in filter(is_fetched, map(str.strip, _references(element))):
            if url := absolute(document.base, reference, document.url.startswith("file:")):
                found.setdefault(url, element)
    texts = [squash((element.attr("alt") or "")[:LONGEST_TEXT]) for element in found.values()]
    rels = [EMBEDDED_REL + element.tag for element in found.values()]
    return Links([*links.urls, *found], links.texts + texts, links.rels + rels)


def _references(element: Element) -> Iterator[str]:
    tag = element.tag
    if tag in _ATTRIBUTES and (
        tag != "link" or _LOADED_LINKS.intersection((element.attr("rel") or "").lower().split())
    ):
        # Scripts keep other things than addresses, such as "true", under the names that lazy loaders use.
        stated = ((name, element.attr(name) or "") for name in _ATTRIBUTES[tag])
        yield from (value for name, value in stated if name not in LAZY or "/" in value or "." in value)
        yield from (size.reference for name in _SIZES for size in parse_srcset(element.attr(name) or ""))
    if css := element.text if tag == "style" else element.attr("style"):
        yield from (reference for reference, _ in css_references(css))
