"""Cleaning and comparing the short texts that the summary and the guesses are made of."""

import re
from functools import lru_cache
from html import unescape
from itertools import chain

from turbohtml import Element, Text

from netrake.read.document import squash

_SPACE = Text(" ")
_BLOCKS = {"br", "div", "p", "li", "td", "th", "h1", "h2", "h3", "h4"}
_MOST_STEPS = 5000  # nested elements are each read in turn, so a huge one gets the quick, rough reading
_NOT_WORD = re.compile(r"[\W_]+")
_ENTITY = re.compile(r"&(?:#\d{1,7}|#[xX][\da-fA-F]{1,6}|[a-zA-Z]\w{1,30});")
_TAG = re.compile(r"</?(?:p|br|b|i|a|em|strong|span|div|ul|li|h[1-6])(?: [^<>]*+)?/?>")


def encodable(text: str) -> str:
    """Without the lone surrogates that a str body or a JSON escape can carry, and UTF-8 cannot."""
    return text if text.isascii() else text.encode(errors="replace").decode()


def unescaped(text: str) -> str:
    """Only whole entities are replaced, so `?a=1&copy=2` stays as it is."""
    return _ENTITY.sub(lambda match: unescape(match[0]), text) if "&" in text else text


def plain(text: str) -> str:
    """One line, without the markup and second layer of escaping that templates leave in declared values."""
    text = unescaped(text)
    return squash(_TAG.sub(" ", text) if "<" in text else text)


def shown_text(element: Element) -> str:
    """An element's text on one line, without that of scripts, styles and icons."""
    if not element.select_one("br, script, style, svg, div, p, li, td"):
        return squash(element.text)
    pieces, waiting = [], [iter(element)]
    for _ in range(_MOST_STEPS):
        node = next(waiting[-1], None)
        if isinstance(node, Text):
            pieces.append(node.data)
        elif isinstance(node, Element) and node.tag not in ("script", "style", "svg"):
            waiting.append(chain([_SPACE], node, [_SPACE]) if node.tag in _BLOCKS else iter(node))
        elif node is None:
            waiting.pop()
            if not waiting:
                return squash("".join(pieces))
    return squash(element.text)


def fold(text: str) -> str:
    """The letters and digits at the start, for comparing names that differ in case, quotes or spacing."""
    return _fold(text[:400])


@lru_cache(maxsize=64)  # a page repeats its title in many tags
def _fold(text: str) -> str:
    return _NOT_WORD.sub("", text.casefold().replace(" ", ""))


def place(element: Element | None) -> str:
    return encodable(element.css_path()) if element else ""
