"""The main text of a page: cut a copy into passages, choose among them, remove the rest and render what is left."""

from itertools import pairwise

from turbohtml import Element, Text

from netrake.read.document import Document
from netrake.read.text.choose import choose
from netrake.read.text.model import trained_model
from netrake.read.text.outline import Outline, outline, readable_copy
from netrake.read.text.render import element_markdown, render

_NOT_PROSE = (
    "img, rt, rp, .sr-only, .visually-hidden, .screen-reader-text, a.headerlink, a[class*=jump-link], "
    'span[hidden], span[style*="display:none"], span[style*="display: none"]'
)


def main_markdown(document: Document) -> str:
    """The page's own text as Markdown, without what the site puts around it. Empty only if the page has no text."""
    root = readable_copy(document)
    page = outline(root)
    if page.boxes:
        _remove_others(page, choose(page, trained_model()))
        root.remove(_NOT_PROSE)
        if markdown := render(root, document):
            return markdown
    body = document.tree.select_one("body")
    whole = element_markdown(body, document) if body else ""
    return whole or _from_head(document)


def _from_head(document: Document) -> str:
    """All that a page drawn by scripts has to say."""
    description = next((content for name, content, _ in document.metas if name.endswith("description")), "")
    parts = [Element("p", children=[Text(text)]) for text in (document.title, description)]
    return render(Element("div", children=parts), document)


def _remove_others(page: Outline, kept: list[bool]) -> None:
    needed = [False] * len(page.parents)
    for box, keep in zip(page.boxes, kept, strict=True):
        while keep and not needed[box]:
            needed[box] = True
            box = page.parents[box]
    for box, (start, end), keep in zip(page.boxes, page.spans, kept, strict=True):
        if not keep and needed[box]:
            for node in page.nodes[start:end]:
                node.data = ""
        elif keep and end - start > 1 and page.tags[box] != "pre":
            _separate(page.nodes[start:end])
    for element, parent, need in zip(page.elements, page.parents, needed, strict=True):
        if not need and needed[parent]:
            # An empty box stays, so that the text on each side does not run together.
            element.clear()
            element.tag = "div"


def _separate(nodes: list[Text]) -> None:
    """Put a space in `<span>Colour</span><span>Red</span>`, which only a style sheet sets apart."""
    for before, after in pairwise(nodes):
        text = after.data
        if text[0].isupper() and before.data[-1].islower() and after.closest("code") is None:
            after.data = " " + text
