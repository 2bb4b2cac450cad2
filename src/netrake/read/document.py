"""A page parsed once. Every reader works from this tree and none may change it."""

from itertools import repeat
from typing import cast

import turbohtml
from ada_url import join_url
from turbohtml import Element as Element  # the other packages take the names of a tree's parts from here
from turbohtml import Namespace
from turbohtml import Node as Node
from turbohtml._html import collapse_whitespace

from netrake.read.references import is_plain, root_of
from netrake.reasons import Problem

# A tree takes about 200 bytes for each tag, however short. Few pages have more than 20,000 tags.
MOST_TAGS = 1_000_000


class TooManyTags(Exception):
    """The page's tree would take too much memory."""

    problem = Problem(
        "too_large", f"the page has more than {MOST_TAGS:,} tags, which no setting allows; split it into smaller pages"
    )


# Text on one line, with single spaces: `" ".join(text.split())`, but several times quicker.
squash = collapse_whitespace


def attribute_of_each(elements: list[Element], name: str) -> list[str]:
    """Each of the elements must have the attribute."""
    return cast("list[str]", list(map(Element.attr, elements, repeat(name))))


class Document:
    """The tree, and the few facts about it that several readers need."""

    def __init__(self, body: bytes | str, url: str = "", charset: str | None = None) -> None:
        """`charset` is what the Content-Type header stated, if anything. Raises TooManyTags."""
        # No tag is shorter than three characters, so usual pages need no counting.
        if len(body) > 3 * MOST_TAGS and (body.count("<") if isinstance(body, str) else body.count(b"<")) > MOST_TAGS:
            raise TooManyTags(TooManyTags.problem.message)
        self.url = url
        self.size = len(body)
        self.tree = _parse(body, charset)

        self.base, self.root = url, root_of(url)
        if base := self.tree.select_one("base[href]"):
            stated = self.absolute(base.attr("href") or "")
            if stated and stated.startswith(("http:", "https:", "file:")):
                self.base, self.root = stated, root_of(stated)

        # An inline SVG has title elements of its own.
        self.title_element: Element | None = None
        self.title = ""
        for element in self.tree.select("title"):
            if element.namespace is Namespace.HTML:
                self.title_element, self.title = element, squash(element.text)
                break

        # Every meta tag with a name and content, in page order, as (lower-case name, content, element).
        self.metas: list[tuple[str, str, Element]] = []
        for element in self.tree.select("meta"):
            content = element.attr("content")
            if content is not None:
                name, prop = element.attr("name") or element.attr("http-equiv"), element.attr("property")
                if name:
                    self.metas.append((name.strip().lower(), content.strip(), element))
                if prop and prop != name:
                    self.metas.append((prop.strip().lower(), content.strip(), element))

    def absolute(self, reference: str) -> str | None:
        """The address as a browser would resolve it; as written if the page has no address; None if broken."""
        if self.root and is_plain(reference):
            return self.root + reference if reference[0] == "/" else reference
        try:
            return join_url(self.base or reference, reference)
        except ValueError:
            return None if self.base else reference.strip()


def parse_xml(text: str) -> Node | None:
    try:
        return turbohtml.parse_xml(text.lstrip())
    except turbohtml.HTMLParseError:
        return None


def _parse(body: bytes | str, charset: str | None) -> turbohtml.Document:
    try:
        return turbohtml.parse(body, encoding=charset, detect_encoding=True, positions=False)
    except LookupError:  # the HTML standard passes over a charset that it does not know
        return _parse(body, None)
