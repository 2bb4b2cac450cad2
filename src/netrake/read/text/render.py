"""Elements to Markdown.

turbohtml writes it, and falls back on HTML wherever Markdown cannot say exactly the same. People read this text, so
the markup that would cause that, or leave empty bullets and headings behind, is mended first.
"""

import re
from collections.abc import Callable, Iterator
from copy import copy
from itertools import compress
from operator import attrgetter, not_
from typing import cast

from turbohtml import Element, Markdown, NodeFilter, NodeIterator, Text

from netrake.read.document import Document
from netrake.read.raised import raised
from netrake.read.text.tables import fill_tables, open_layout_tables

HEADINGS = frozenset(("h1", "h2", "h3", "h4", "h5", "h6"))
UNREADABLE = "script, style, template, svg"

_ODD_SPACES = "\xa0\u2028\u2029\u202f" + "".join(map(chr, range(0x2000, 0x200B)))
_ODD_SPACE = re.compile(f"[{_ODD_SPACES}]")
_LINE_BREAK = re.compile(r"(?<!\\)<br>|\n")
_FENCE = re.compile(r"[-> \d.]*+(`{3,}+)[^`]*+")
_POINTLESS_IF_EMPTY = HEADINGS | {"li", "blockquote", "table", "pre", "code"}
_CARD_PARTS = "h1, h2, h3, h4, h5, h6, p, ul, ol, table, pre"


def _marked(mark: str) -> Callable[[Element, str], str]:
    """A writer of bold or the like. The marks hug the text of each line, as Markdown requires."""

    def wrap(line: str) -> str:
        text = line.strip()
        if not text or (text.startswith(mark) and text.endswith(mark)):
            return line
        return line.replace(text, f"{mark}{text}{mark}", 1)

    def write(_: Element, inner: str) -> str:
        return "  \n".join(map(wrap, _LINE_BREAK.split(inner))) if "\n" in inner or "<br>" in inner else wrap(inner)

    return write


_STYLE = Markdown(
    tables=Markdown.Tables(cell_blocks="text"),
    converters={
        tag: _marked(mark)
        for mark, tags in (("**", ("b", "strong")), ("*", ("i", "em")), ("~~", ("s", "del", "strike")))
        for tag in tags
    },
)


def element_markdown(element: Element, document: Document) -> str:
    """The whole of one element as Markdown, with absolute addresses."""
    root = Element("div", children=[copy(element)])
    root.remove(UNREADABLE)
    open_layout_tables(root)
    for image in root.select("img"):
        # A picture that loads late has a placeholder in `src`.
        if address := _address(image.attr("data-src") or image.attr("src"), document):
            image.attrs["src"] = address
        else:
            image.decompose()
    return render(root, document)


def render(root: Element, document: Document) -> str:
    """Markdown for what is inside `root`, which must be a copy: it is changed on the way."""
    whole = root.text
    if any(space in whole for space in _ODD_SPACES):
        nodes = list(text_nodes(root))
        for node in compress(nodes, map(not_, map(str.isascii, map(attrgetter("data"), nodes)))):
            if _ODD_SPACE.search(text := node.data):
                node.data = _ODD_SPACE.sub(" ", text)
    for element in list(root.iter_elements(_POINTLESS_IF_EMPTY)):
        if _is_empty(element):
            element.extract()
    fill_tables(root)
    for sup in root.select("sup:not(:has(*))"):
        sup.replace_with(Text(raised(sup.text)))
    for link in root.select("a"):
        _mend_link(link, document)
    return _close_gaps(root.to_markdown(_STYLE))


def text_nodes(root: Element) -> Iterator[Text]:
    return cast("Iterator[Text]", NodeIterator(root, NodeFilter.SHOW_TEXT))


def _is_empty(element: Element) -> bool:
    return not any(element.stripped_strings) and element.select_one("img") is None


def _mend_link(link: Element, document: Document) -> None:
    address = None if _is_empty(link) else _address(link.attr("href"), document)
    if not address:
        link.tag = "span"
    elif title := link.select_one(_CARD_PARTS):
        # A Markdown link is one line, so a card that is all link keeps its blocks and links its title.
        link.tag = "div"
        title.wrap_children(Element("a", {"href": address}))
    else:
        attributes = link.attrs
        attributes["href"] = address
        if "title" in attributes:
            del attributes["title"]


def _address(reference: str | None, document: Document) -> str | None:
    address = document.absolute(reference) if reference else None
    return None if not address or address[:11].lower().startswith(("javascript:", "data:")) else address


def _close_gaps(markdown: str) -> str:
    """Outside code: one blank line for each run of blank lines and bare breaks, and no rule that parts nothing."""
    lines: list[str] = []
    fence = ""
    for line in markdown.split("\n"):
        found = _FENCE.fullmatch(line) if "```" in line else None
        if fence:
            fence = "" if found and found[1] == fence else fence
        elif found:
            fence = found[1]
        elif line.strip() in ("", "\\"):
            if not lines or not lines[-1]:
                continue
            lines[-1], line = lines[-1].rstrip(), ""
        elif line == "---" and (not lines or lines[-2:] == ["---", ""]):
            continue
        lines.append(line)
    return "\n".join(lines).rstrip().removesuffix("\n\n---")
