"""The links of a page, resolved as a browser would resolve them."""

import codecs
import re
from functools import lru_cache
from itertools import compress
from urllib.parse import quote

from ada_url import join_url
from msgspec import Struct
from turbohtml import Element

from netrake.read.document import Document, attribute_of_each, squash
from netrake.read.references import doubtful, not_plain
from netrake.scope.address import LONGEST, WEB, origin_of, without_credentials

LONGEST_TEXT = 300

_OTHER_LINKS = ("link:is([rel=next], [rel=prev])", "area", "frame", "iframe")
_NO_PAGE = ("#", "javascript:", "mailto:", "tel:")  # the commonest, which need not go to the URL parser
_REFRESH = re.compile(r"""\s*([\d.]+)(?:[\s;,]+(?:url\s*=\s*)?["']?([^"']*))?""", re.IGNORECASE)


class Links(Struct, array_like=True, gc=False):
    """Three columns of equal length."""

    urls: list[str] = []
    texts: list[str] = []
    rels: list[str] = []


def read_links(document: Document) -> tuple[Links, list[str]]:
    """Each link to a web address (or, from a local page, to a file), and the hrefs as they were written."""
    anchors, others, hrefs = _linking(document)
    root = document.root
    resolved = _resolve_each(not_plain(hrefs) if root else hrefs, document)
    urls = [resolved[href] if href in resolved else root + href if href[0] == "/" else href for href in hrefs]
    texts = [squash(anchor.text)[:LONGEST_TEXT] or _label(anchor) for anchor in anchors]
    rels = [""] * len(anchors)
    if related := document.tree.select("a[rel]"):  # few are, so the others are not asked
        rels = list(map(dict(zip(related, attribute_of_each(related, "rel"), strict=True)).get, anchors, rels))
    for element in others:
        texts.append(_label(element))
        rels.append(element.attr("rel") or "")
    if not all(urls):
        urls, texts, rels, hrefs = [list(compress(column, urls)) for column in (urls, texts, rels, hrefs)]
    return Links(urls, texts, rels), hrefs


def count_links(document: Document) -> int:
    """How many `read_links` would give."""
    hrefs = _linking(document)[2]
    unusual = doubtful(hrefs) if document.root else hrefs
    return len(hrefs) - list(map(_resolve_each(unusual, document).get, unusual)).count("")


def _linking(document: Document) -> tuple[list[Element], list[Element], list[str]]:
    """The anchors, the other elements that lead to a page, and the references of both."""
    anchors = document.tree.select("a[href]")
    # The tree has an index of tags, which only a selector for a single tag can use.
    others = [element for selector in _OTHER_LINKS for element in document.tree.select(selector)]
    hrefs = attribute_of_each(anchors, "href")
    return anchors, others, hrefs + [element.attr("src") or element.attr("href") or "" for element in others]


def _label(element: Element) -> str:
    """What stands for the text of a link that has none."""
    picture = element.select_one("img[alt]") or element
    return (picture.attr("alt") or element.attr("aria-label") or element.attr("title") or "")[:LONGEST_TEXT]


def _resolve_each(hrefs: list[str], document: Document) -> dict[str, str]:
    """The address of each reference; empty if it leads to no page."""
    resolved = dict.fromkeys(hrefs, "")
    if not resolved:
        return resolved
    base, local = document.base, document.url.startswith("file:")
    origin = base and origin_of(base) + "/"  # a page with no address of its own still has its absolute links
    folder = base[: base.partition("?")[0].partition("#")[0].rfind("/") + 1]
    for href in resolved:
        if href and not href.startswith(_NO_PAGE):
            # Giving the cache no more of the base than matters lets a site's menus be resolved once.
            part = origin if href[0] == "/" or href.startswith(WEB) else folder if href[0] > "?" else base
            reference = _query_in_page_encoding(href, document) if not href.isascii() and "?" in href else href
            resolved[href] = _resolve(part, reference, local) or ""
    return resolved


def read_refresh(document: Document) -> tuple[float, str] | None:
    """The seconds and address of a meta refresh to another page. One meant for browsers with no script is left."""
    for name, content, element in document.metas:
        if name == "refresh" and (parts := _REFRESH.match(content)) and parts[2] and not element.closest("noscript"):
            url = _resolve(document.base, parts[2], document.url.startswith("file:"))
            if url and url != document.url:
                return float(parts[1].partition(".")[0] or 0), url
    return None


def resolve(base: str, reference: str) -> str | None:
    """A web address with no fragment, or None."""
    return _resolve.__wrapped__(base, reference, False)


@lru_cache(maxsize=30_000)
def _resolve(base: str, reference: str, local: bool) -> str | None:
    try:
        url = join_url(base or reference, reference).partition("#")[0]
    except ValueError:
        return None
    if len(url) <= LONGEST and (url.startswith(WEB) or (local and url.startswith("file:///"))):
        return without_credentials(url) if "@" in origin_of(url) else url
    return None


def _query_in_page_encoding(href: str, document: Document) -> str:
    """The URL standard encodes a query, unlike a path, in the encoding of the page."""
    try:
        encoding = codecs.lookup(document.tree.encoding or "utf-8").name
    except LookupError:
        return href
    path, _, query = href.partition("?")
    if encoding.startswith("utf"):
        return href
    return f"{path}?" + re.sub(r"[^\0-\x7f]+", lambda run: quote(run[0], "", encoding, "xmlcharrefreplace"), query)
