"""Elements to Markdown. turbohtml writes it; this file first mends the markup that would come out unreadable."""

from copy import copy

from turbohtml import Element, Markdown

from netrake.read.document import Document

HEADINGS = frozenset(("h1", "h2", "h3", "h4", "h5", "h6"))
UNREADABLE = "script, style, template, svg"

_STYLE = Markdown(tables=Markdown.Tables(cell_blocks="text"))
_LONGEST_CELL = 1000


def element_markdown(element: Element, document: Document) -> str:
    """The whole of one element as Markdown, with absolute addresses."""
    root = Element("div", children=[copy(element)])
    root.remove(UNREADABLE)
    open_layout_tables(root)
    for image in root.select("img"):
        # A picture that loads late has a placeholder in `src`.
        source = image.attr("data-src") or image.attr("src") or ""
        if address := _address(source, document):
            image.attrs["src"] = address
        else:
            image.decompose()
    return render(root, document)


def open_layout_tables(root: Element) -> None:
    """Turn tables that arrange the page into plain boxes, since a Markdown cell holds only one line."""
    for table in root.select("table"):
        if _is_layout(table):
            for group in table.xpath_iter("./* | ./*/tr | ./*/tr/td | ./*/tr/th"):
                if isinstance(group, Element):
                    group.tag = "div"
            table.tag = "div"


def render(root: Element, document: Document) -> str:
    """Markdown for what is inside `root`, which must be a copy: it is changed on the way."""
    for link in root.select("a[href]"):
        address = _address(link.attr("href") or "", document)
        link.attrs.clear()
        if not address or not (link.text.strip() or link.select_one("img")):
            link.tag = "span"
        elif link.select_one("div, p, h1, h2, h3, h4, h5, h6"):
            # A Markdown link is one line, so a card that is all link keeps its blocks and links the title.
            title = next(link.iter_elements(HEADINGS), None)
            if title:
                link.tag = "div"
                title.wrap_children(Element("a", {"href": address}))
            else:
                link.attrs["href"] = address
        else:
            link.attrs["href"] = address
    return root.to_markdown(_STYLE)


def _address(reference: str, document: Document) -> str | None:
    address = document.absolute(reference) if reference else None
    return None if not address or address.lower().startswith(("javascript:", "data:")) else address


def _is_layout(table: Element) -> bool:
    if table.attr("role") == "presentation" or table.select_one("table, pre"):
        return True
    if table.select_one("th"):
        return False
    cells = table.select("td")
    return (
        len(cells) <= len(table.select("tr"))
        or table.select_one("h1, h2, form, blockquote") is not None
        or any(len(cell.text) > _LONGEST_CELL for cell in cells)
    )
