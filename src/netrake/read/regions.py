"""Telling a page's own content from the comments, teasers and menus around it."""

from turbohtml import Element

from netrake.read.patterns import pattern

_SIDE_TAGS = {"nav", "template", "select", "dialog"}
_SIDE_NAMES = pattern(
    r"comment(?!ary)|kommentar|related|recommend|similar|upsell|up-sell|cross-?sell|also-|recent|popular|trending"
    r"|sidebar|teaser|carousel|testimonial|newsletter|cookie|mini-?_?cart|site-?_?footer|menu|navbar|sponsored"
)


class Regions:
    """A wrapper that also holds the page's heading says nothing about its parts, whatever it is called."""

    def __init__(self, heading: Element | None) -> None:
        self._holders = {heading, *heading.ancestors} if heading else set()
        self._aside: dict[object, bool] = dict.fromkeys(self._holders, False)

    def holds_heading(self, element: Element) -> bool:
        return element in self._holders or element.tag in ("body", "html")

    def is_aside(self, element: Element) -> bool:
        unknown = []
        node: object = element
        while isinstance(node, Element) and node not in self._aside and node.tag not in ("body", "html", "main"):
            unknown.append(node)
            node = node.parent
        aside = self._aside.get(node, False)
        for node in reversed(unknown):
            aside = self._aside[node] = aside or _is_side_box(node)
        return aside


def names_of(element: Element) -> str:
    """An element's id and classes, in lower case."""
    return f"{element.attr('id') or ''} {element.attr('class') or ''}"[:300].lower()


def _is_side_box(element: Element) -> bool:
    return element.tag in _SIDE_TAGS or (element.tag != "article" and bool(_SIDE_NAMES.search(names_of(element))))
