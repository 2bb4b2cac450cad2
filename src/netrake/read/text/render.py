"""Elements to Markdown. turbohtml writes it; this file first mends the markup that would come out unreadable."""

from copy import copy

from turbohtml import Element, Markdown

from netrake.read.document import Document

_STYLE = Markdown(tables=Markdown.Tables(cell_blocks="text"))


def element_markdown(element: Element, document: Document) -> str:
    """The whole of one element as Markdown, with absolute addresses."""
    return render(Element("div", children=[copy(element)]), document)


def render(root: Element, document: Document) -> str:
    """Markdown for what is inside `root`, which must be a copy: it is changed on the way."""
    root.remove("script, style, template, svg")
    for tag, name in (("a", "href"), ("img", "src")):
        for element in root.select(f"{tag}[{name}]"):
            element.attrs[name] = document.absolute(element.attr(name) or "")
    return root.to_markdown(_STYLE)
