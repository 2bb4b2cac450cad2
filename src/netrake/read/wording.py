"""Cleaning and comparing the short texts that the summary and the guesses are made of."""

import re
from functools import lru_cache

from turbohtml import Element, Text, unescape

from netrake.read.document import squash

_BLOCKS = ("br", "div", "p", "li", "td", "th", "h1", "h2", "h3", "h4")
_UNSHOWN = ("script", "style", "svg")
_PARTING = ", ".join(_BLOCKS + _UNSHOWN)
# Nested elements are each read in turn, so the rest of a huge one gets the quick, rough reading.
_MOST_PIECES, _DEEPEST = 10_000, 100
_NOT_WORD = re.compile(r"[\W_]+")
_ASCII_NOT_WORD = bytes(code for code in range(128) if not chr(code).isalnum())
_ENTITY = re.compile(r"&(?:#\d{1,7}|#[xX][\da-fA-F]{1,6}|[a-zA-Z]\w{1,30});")
_TAG = re.compile(r"</?(?:p|br|b|i|a|em|strong|span|div|ul|li|h[1-6])(?: [^<>]*+)?/?>")


def encodable(text: str) -> str:
    """Without the lone surrogates that a JSON escape can carry, and UTF-8 cannot."""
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
    if not element.select_one(_PARTING):
        return squash(element.text)
    pieces: list[str] = []
    _gather_text(element, pieces, 0)
    return squash("".join(pieces))


def _gather_text(element: Element, pieces: list[str], depth: int) -> None:
    if depth > _DEEPEST or len(pieces) + len(element) > _MOST_PIECES:
        pieces.append(element.text)
        return
    for node in element:
        if type(node) is Text:
            pieces.append(node.data)
        elif type(node) is Element and (tag := node.tag) not in _UNSHOWN:
            gap = " " if tag in _BLOCKS else ""
            pieces.append(gap)
            _gather_text(node, pieces, depth + 1)
            pieces.append(gap)


def fold(text: str) -> str:
    """The letters and digits at the start, for comparing names that differ in case, quotes or spacing."""
    return _fold(text[:400])


@lru_cache(maxsize=64)  # a page repeats its title in many tags
def _fold(text: str) -> str:
    if text.isascii():
        return text.encode().translate(None, _ASCII_NOT_WORD).decode().lower()
    return _NOT_WORD.sub("", text.casefold().replace(" ", ""))


def place(element: Element | None) -> str:
    return element.css_path() if element else ""
